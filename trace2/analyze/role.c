#include "git-compat-util.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/peer.h"
#include "trace2/analyze/role.h"
#include "trace2/read/person.h"

/* A program that is over sooner has done little but start. */
#define START_UP_US 5000

static const struct role_of_class {
	const char *class;
	enum tr2_role role;
	enum tr2_role_scope scope;
} classes[] = {
	{ "alternate-refs", TR2_ROLE_ALTERNATE_REFS, TR2_ROLE_ALL },
	{ "archive-filter", TR2_ROLE_ARCHIVE_FILTER, TR2_ROLE_ALL },
	{ "credential", TR2_ROLE_CREDENTIALS, TR2_ROLE_ALL },
	{ "external-diff", TR2_ROLE_EXTERNAL_DIFF, TR2_ROLE_ALL },
	{ "filter", TR2_ROLE_FILTER, TR2_ROLE_ALL },
	{ "fsmonitor", TR2_ROLE_FSMONITOR, TR2_ROLE_ALL },
	{ "fsmonitor-hook", TR2_ROLE_FSMONITOR, TR2_ROLE_ALL },
	{ "merge-driver", TR2_ROLE_MERGE_DRIVER, TR2_ROLE_ALL },
	{ "pack-objects-hook", TR2_ROLE_PACK_HOOK, TR2_ROLE_REST },
	{ "signer", TR2_ROLE_SIGNER, TR2_ROLE_ALL },
	{ "subprocess", TR2_ROLE_FILTER_PROCESS, TR2_ROLE_ALL },
	{ "textconv", TR2_ROLE_TEXTCONV, TR2_ROLE_ALL },
	{ "transport/file", TR2_ROLE_SERVER, TR2_ROLE_TRANSPORT },
	{ "transport/proxy", TR2_ROLE_PROXY, TR2_ROLE_TRANSPORT },
	{ "transport/ssh", TR2_ROLE_SSH, TR2_ROLE_TRANSPORT },
};

static bool has_argument(const struct tr2_node *child, const char *argument)
{
	return tr2_cause_has_argument(child->spawn->argv, argument);
}

static bool has_option(const struct tr2_node *child, const char *prefix)
{
	for (const char **arg = child->spawn->argv; *arg; arg++)
		if (starts_with(*arg, prefix))
			return true;
	return false;
}

/* Git adds the operation to the end of what the configuration names. */
static bool is_credential_helper(const struct tr2_node *child)
{
	const char **argv = child->spawn->argv;

	return *argv && !argv[1] &&
	       (ends_with(*argv, " get") || ends_with(*argv, " store") ||
		ends_with(*argv, " erase"));
}

/*
 * Whether maintenance went into the background with no more than its start being
 * waited for. It may first run some tasks, such as pack-refs, as its children.
 */
static bool has_detached_at_once(const struct tr2_node *child)
{
	if (!has_argument(child, "--detach"))
		return false;
	if (!child->children)
		return child->self_us / tr2_max(child->count, 1) < START_UP_US;
	for (const struct tr2_node *node = child->children; node;
	     node = tr2_node_next(node, child))
		if (node->spawn && node->end_us <= child->end_us)
			return false;
	return true;
}

static const struct tr2_activity *guess_role(const struct tr2_node *child)
{
	if (has_argument(child, "fetch.negotiationAlgorithm=noop"))
		return TR2_ROLE(LAZY_FETCH);
	if (has_argument(child, "--auto") &&
	    (has_argument(child, "maintenance") || has_argument(child, "gc")) &&
	    strcmp(child->process->node.name, "maintenance"))
		return has_detached_at_once(child) ? NULL : TR2_ROLE(MAINTENANCE);
	if (has_argument(child, "for-each-ref") && has_option(child, "--git-dir="))
		return TR2_ROLE(ALTERNATE_REFS);
	if (has_argument(child, "rev-list") && has_argument(child, "--stdin") &&
	    has_argument(child, "--objects") && has_argument(child, "--quiet"))
		return TR2_ROLE(CONNECTIVITY);
	if (has_argument(child, "pack-objects") && tr2_peer_is_client(child) &&
	    has_argument(child, "--stdout"))
		return TR2_ROLE(PUSH);
	if (has_option(child, "--status-fd") ||
	    (has_argument(child, "-Y") && has_argument(child, "git")))
		return TR2_ROLE(SIGNER);
	if (!strcmp(child->parent->name, "fsm_hook/query"))
		return TR2_ROLE(FSMONITOR);
	return is_credential_helper(child) ? TR2_ROLE(CREDENTIALS) : NULL;
}

/* If the child works in a repository within that of its parent, its path there. */
static const char *submodule_path(const struct tr2_node *child)
{
	const struct tr2_process *parent = child->process;
	const char *path;

	if (!parent->repo || !child->children || !child->children->process->repo ||
	    !strcmp(parent->node.name, "worktree") ||
	    !skip_prefix(child->children->process->repo, parent->repo, &path) ||
	    !skip_prefix(path, "/", &path))
		return NULL;
	if (skip_prefix(path, ".git/modules/", &path))
		return path;
	return strcmp(path, ".git") && !starts_with(path, ".git/") ? path : NULL;
}

static const struct tr2_activity *role_of_person(enum tr2_person person)
{
	if (person == TR2_PERSON_EDITOR)
		return TR2_ROLE(EDITOR);
	return person == TR2_PERSON_PAGER ? TR2_ROLE(PAGER) : TR2_ROLE(PROMPT);
}

/* A child with no role: a Git command, a script, or what the user has asked for. */
static const struct tr2_activity *role_of_program(const struct tr2_node *child)
{
	struct tr2_doing doing = { 0 };

	if (child->spawn->transparent ||
	    (child->children && child->children->process->pid == child->spawn->pid) ||
	    child->self_us / tr2_max(child->count, 1) < START_UP_US)
		return TR2_ROLE(START_UP);

	/* The record of a Git command may be missing. */
	if (*child->spawn->argv && !strcmp(*child->spawn->argv, "git"))
		tr2_doing_command(&doing, child->name);
	return doing.why ? doing.why : TR2_ROLE(PROGRAM);
}

struct tr2_child_role tr2_role_of(const struct tr2_node *child)
{
	struct tr2_child_role role = { .scope = TR2_ROLE_ALL,
				       .subject = child->name };
	enum tr2_person person = tr2_person_in(child);
	const char *class = child->spawn->class, *path;

	if (person) {
		role.activity = role_of_person(person);
		role.lingers = person == TR2_PERSON_PAGER;
		return role;
	}
	if (child->spawn->is_hook) {
		role.activity = TR2_ROLE(HOOK);
		skip_prefix(child->name, "hook:", &role.subject);
		return role;
	}
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (strcmp(class, classes[i].class))
			continue;
		role.activity = &tr2_activities_of_roles[classes[i].role];
		role.scope = classes[i].scope;
		role.lingers = role.scope == TR2_ROLE_TRANSPORT ||
			       role.activity == TR2_ROLE(FILTER_PROCESS);
		return role;
	}
	if (starts_with(class, "remote-") || starts_with(class, "git-remote-"))
		return (struct tr2_child_role){ .activity = TR2_ROLE(SERVER),
						.scope = TR2_ROLE_TRANSPORT,
						.lingers = true };

	role.activity = guess_role(child);
	if (role.activity) {
		/* The name of a Git command would only repeat the role. */
		if (child->spawn->transparent)
			role.subject = NULL;
	} else if (child->spawn->transparent && (path = submodule_path(child))) {
		role.activity = TR2_ROLE(SUBMODULE);
		role.subject = path;
	} else {
		role.activity = role_of_program(child);
		role.scope = TR2_ROLE_REST;
	}
	return role;
}
