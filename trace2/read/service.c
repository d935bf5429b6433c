#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/facts.h"
#include "trace2/read/service.h"

/* A record may be from another machine. This is Linux's number. */
#define SIGNAL_TERM 15

/* The service of that name, in a string that lasts; or NULL. */
static const char *as_service(const char *name)
{
	static const char *const services[] = { "upload-pack", "receive-pack",
						"upload-archive" };

	skip_prefix(name, "git-", &name);
	for (size_t i = 0; i < ARRAY_SIZE(services); i++)
		if (!strcmp(name, services[i]))
			return services[i];
	return NULL;
}

static bool has_argument(const struct tr2_process *process, const char *wanted)
{
	for (const char **arg = process->argv; *arg; arg++)
		if (!strcmp(*arg, wanted))
			return true;
	return false;
}

/* In "git shell", both "git" and the git-shell that it starts have this name. */
static bool is_front(const struct tr2_process *process)
{
	const char *name = process->node.name;

	/* The daemon that listens serves any number of requests. */
	if (!strcmp(name, "daemon"))
		return has_argument(process, "--serve") ||
		       has_argument(process, "--inetd");
	return !strcmp(name, "shell") || !strcmp(name, "http-backend");
}

struct tr2_process *tr2_service_behind(const struct tr2_process *front)
{
	const struct tr2_node *root = &front->node;
	struct tr2_process *found = NULL;

	if (!is_front(front))
		return NULL;
	for (const struct tr2_node *node = root->children; node;
	     node = tr2_node_next(node, root)) {
		if (node->kind != TR2_NODE_PROCESS || node->parent->process != front ||
		    !(as_service(node->name) || is_front(node->process)))
			continue;

		/* Somebody is typing commands into an interactive shell. */
		if (found)
			return NULL;
		found = node->process;
	}
	return found;
}

/* A service that was killed outright may have left no record of its own. */
static const char *service_started_by(const struct tr2_process *front)
{
	const char *name = NULL;

	for (const char **arg = front->exec_argv; arg && *arg && !name; arg++)
		name = as_service(*arg);
	for (const struct tr2_node *node = front->node.children; node && !name;
	     node = node->next)
		if (node->spawn)
			name = as_service(node->name);
	return name;
}

/* An event log names no bare repository, but git-shell passes on its path. */
static const char *repo_in_arguments(const struct tr2_process *service)
{
	const char *last = NULL;

	for (const char **arg = service->argv; *arg; arg++)
		last = *arg;
	if (!last || *last == '-' || !strcmp(last, ".") || as_service(last))
		return NULL;
	return last;
}

/* Whether the service got through the step that ends an answer over HTTP. */
static bool took_last_step(const struct tr2_process *service)
{
	const struct tr2_node *root = &service->node;
	bool found = false;

	for (const struct tr2_node *node = tr2_region_next(root, root); node;
	     node = tr2_region_next(node, root)) {
		if (node->unfinished)
			return false;
		found |= (starts_with(node->name, "serve/") &&
			  strcmp(node->name, "serve/wait")) ||
			 !strcmp(node->name, "upload-pack/send-pack") ||
			 ends_with(node->name, "-pack/advertise");
	}
	return found;
}

static bool has_region(const struct tr2_process *process, const char *name)
{
	const struct tr2_node *root = &process->node;

	for (const struct tr2_node *node = root; node; node = tr2_region_next(node, root))
		if (!strcmp(node->name, name))
			return true;
	return false;
}

static bool was_terminated(const struct tr2_process *process)
{
	return process->end == TR2_END_SIGNAL && process->code == SIGNAL_TERM;
}

static bool service_has_answered(const struct tr2_process *service,
				 const struct tr2_process *backend)
{
	/* The backend passes the signal on, and the service may be still there. */
	if (was_terminated(service))
		return was_terminated(backend) && took_last_step(service);
	if (service->end != TR2_END_EXIT || service->code)
		return false;

	/*
	 * If the backend is killed outright while it waits for the request, the
	 * service sees an empty one, and also exits with 0.
	 */
	return backend->end != TR2_END_DEAD || took_last_step(service) ||
	       has_argument(service, "--http-backend-info-refs") ||
	       has_region(service, "upload-pack/negotiate") ||
	       has_region(service, "receive-pack/report");
}

static bool has_answered(const struct tr2_process *backend)
{
	const struct tr2_process *next = tr2_service_behind(backend);

	/* It sends the files of the dumb protocol itself, and refusals. */
	if (!next)
		return tr2_datum_find(backend->node.data, "http-backend/bytes");
	if (!is_front(next))
		return service_has_answered(next, backend);
	return next->end == TR2_END_EXIT ? !next->code : has_answered(next);
}

/* An event log does not record SIGTERM, and just stops. */
static bool was_stopped(const struct tr2_process *process)
{
	return was_terminated(process) ||
	       (tr2_process_killed(process) && process->end != TR2_END_SIGNAL);
}

static bool is_stopped_backend(const struct tr2_process *process)
{
	return was_stopped(process) && !strcmp(process->node.name, "http-backend");
}

void tr2_service_find(struct tr2_command *command)
{
	struct tr2_process *process = command->root, *next;

	if (!is_front(process))
		return;
	command->put_away = is_stopped_backend(process) && has_answered(process);
	for (;; process = next) {
		process->put_away = command->put_away && was_stopped(process);
		next = tr2_service_behind(process);
		if (!next)
			break;
	}
	command->service = is_front(process) ? service_started_by(process) :
					       as_service(process->node.name);
	command->service_repo = tr2_facts_repo(process);
	if (!command->service_repo && !is_front(process))
		command->service_repo = repo_in_arguments(process);
}

bool tr2_service_was_cut_short(const struct tr2_command *command)
{
	return is_stopped_backend(command->root) && !command->put_away;
}

enum tr2_outcome tr2_service_outcome(const struct tr2_command *command)
{
	const struct tr2_process *process = command->root, *next;

	if (command->put_away)
		return TR2_OUTCOME_OK;
	while (was_stopped(process) && (next = tr2_service_behind(process)))
		process = next;

	/* Otherwise the service has only gone down with its front. */
	if (process->outcome == TR2_OUTCOME_ERROR ||
	    process->outcome == TR2_OUTCOME_CRASHED)
		return process->outcome;
	return command->outcome;
}

const struct tr2_node *tr2_service_refusal(const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;

	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root))
		if (node->spawn && node->spawn->failed &&
		    (!strcmp(node->name, "hook:pre-receive") ||
		     !strcmp(node->name, "hook:update")))
			return node;
	return NULL;
}
