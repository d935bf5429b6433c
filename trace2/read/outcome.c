#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/outcome.h"

/* A record may be from another machine. These are Linux's numbers. */
enum signal_number {
	SIGNAL_HUP = 1,
	SIGNAL_INT = 2,
	SIGNAL_QUIT = 3,
	SIGNAL_KILL = 9,
	SIGNAL_PIPE = 13,
	SIGNAL_ALRM = 14,
	SIGNAL_TERM = 15,
	SIGNAL_XCPU = 24,
	SIGNAL_XFSZ = 25,
};

/* From here on, exit codes are those of the shell and of die(). */
#define FIRST_FATAL_CODE 126

static const char *const names[TR2_OUTCOME_NR] = {
	[TR2_OUTCOME_OK] = "ok",
	[TR2_OUTCOME_NEGATIVE] = "negative",
	[TR2_OUTCOME_ERROR] = "error",
	[TR2_OUTCOME_HANGUP] = "hangup",
	[TR2_OUTCOME_CANCELLED] = "cancelled",
	[TR2_OUTCOME_KILLED] = "killed",
	[TR2_OUTCOME_CRASHED] = "crashed",
};

static enum tr2_outcome of_signal(int64_t signo)
{
	switch (signo) {
	case SIGNAL_PIPE:
		return TR2_OUTCOME_HANGUP;
	case SIGNAL_HUP:
	case SIGNAL_INT:
	case SIGNAL_QUIT:
	case SIGNAL_ALRM:
	case SIGNAL_TERM:
		return TR2_OUTCOME_CANCELLED;
	case SIGNAL_KILL:
	case SIGNAL_XCPU:
	case SIGNAL_XFSZ:
		return TR2_OUTCOME_KILLED;
	default:
		return TR2_OUTCOME_CRASHED;
	}
}

/* To a client, the same words say that its server has failed. */
static bool serves_a_client(const struct tr2_process *process)
{
	for (const struct tr2_node *node = &process->node; node;
	     node = node->process->node.parent) {
		const char *name = node->process->node.name;

		if (!strcmp(name, "upload-pack") ||
		    !strcmp(name, "receive-pack") ||
		    !strcmp(name, "upload-archive") ||
		    !strcmp(name, "http-backend") || !strcmp(name, "daemon"))
			return true;
	}
	return false;
}

static enum tr2_outcome of_message(const struct tr2_process *process,
				   const char *message)
{
	static const char *const client_left[] = {
		"the remote end hung up unexpectedly",
		"unexpected disconnect",
		"early EOF",
		"Connection reset by peer",
		"bytes of length header were received",
		"bytes of body are still expected",
	};

	if (ends_with(message, "Broken pipe"))
		return TR2_OUTCOME_HANGUP;
	for (size_t i = 0; i < ARRAY_SIZE(client_left); i++)
		if (strstr(message, client_left[i]) && serves_a_client(process))
			return TR2_OUTCOME_HANGUP;

	/* This is how "show-ref --verify" says no, unless it is --quiet. */
	if (!strcmp(process->node.name, "show-ref") &&
	    ends_with(message, " - not a valid ref"))
		return TR2_OUTCOME_NEGATIVE;
	return TR2_OUTCOME_ERROR;
}

struct evidence {
	const struct tr2_error *first_error;
	bool child_failed;
	const struct tr2_process *wrapped;
};

static void gather(struct evidence *found, const struct tr2_node *parent)
{
	const struct tr2_error *error = parent->errors;

	if (error && (!found->first_error ||
		      error->time_us < found->first_error->time_us))
		found->first_error = error;
	if (parent->spawn && parent->spawn->failed &&
	    (parent->spawn->is_hook || !parent->children))
		found->child_failed = true;

	for (const struct tr2_node *node = parent->children; node;
	     node = node->next) {
		if (node->kind != TR2_NODE_PROCESS) {
			gather(found, node);
			continue;
		}
		found->wrapped = node->process;
		if (node->process->outcome > TR2_OUTCOME_NEGATIVE)
			found->child_failed = true;
	}
}

static enum tr2_outcome of_exit(const struct tr2_process *process)
{
	struct evidence found = { 0 };

	if (!process->code)
		return TR2_OUTCOME_OK;
	gather(&found, &process->node);

	/* An alias or a dashed command ends as the command that it ran. */
	if (found.wrapped && found.wrapped->outcome > TR2_OUTCOME_OK &&
	    process->cmd_name && starts_with(process->cmd_name, "_run_"))
		return found.wrapped->outcome;

	/* Later errors tend to follow from the first. */
	if (found.first_error)
		return of_message(process, found.first_error->message);
	if (process->code == 128 + SIGNAL_PIPE)
		return TR2_OUTCOME_HANGUP;
	if (process->code >= FIRST_FATAL_CODE || process->code < 0 ||
	    found.child_failed)
		return TR2_OUTCOME_ERROR;
	return TR2_OUTCOME_NEGATIVE;
}

/* Its parent may have seen which signal it was: an overrun stack, for one. */
static enum tr2_outcome of_silence(const struct tr2_process *process)
{
	const struct tr2_node *parent = process->node.parent;

	if (parent && parent->spawn && parent->spawn->pid == process->pid &&
	    parent->count == 1 && parent->spawn->code > 128 &&
	    parent->spawn->code != 128 + SIGNAL_KILL)
		return of_signal(parent->spawn->code - 128);
	return process->idle || process->answered ? TR2_OUTCOME_CANCELLED : TR2_OUTCOME_KILLED;
}

/*
 * Whether its server has killed it, having no more use for it. A server kills
 * the process that it has started, and perhaps those below at the same stroke.
 * If a parent lived to see its child die, that was somebody else's doing.
 */
static bool was_dismissed(const struct tr2_process *process)
{
	const struct tr2_request *request = tr2_node_request(&process->node);
	const struct tr2_node *parent;

	if (!request || !request->dismissed)
		return false;
	for (; (parent = process->node.parent); process = parent->process) {
		const struct tr2_process *above = parent->process;

		if (!starts_with(process->sid, above->sid) ||
		    (parent->spawn && !parent->unfinished) ||
		    (above->end != TR2_END_EXEC && !tr2_process_killed(above)))
			return false;
	}
	return true;
}

enum tr2_outcome tr2_outcome_judge(const struct tr2_process *process)
{
	enum tr2_outcome outcome;

	if (tr2_process_is_excerpt(process))
		return TR2_OUTCOME_NONE;
	switch (process->end) {
	case TR2_END_EXIT:
		return of_exit(process);
	case TR2_END_SIGNAL:
		return of_signal(process->code);
	case TR2_END_DEAD:
	case TR2_END_UNKNOWN:
		outcome = of_silence(process);
		return outcome == TR2_OUTCOME_KILLED && was_dismissed(process) ?
			       TR2_OUTCOME_CANCELLED :
			       outcome;
	case TR2_END_RUNNING:
		return TR2_OUTCOME_NONE;
	default:
		return TR2_OUTCOME_OK;
	}
}

const char *tr2_outcome_name(enum tr2_outcome outcome)
{
	return names[outcome];
}

int tr2_outcome_parse(const char *list, unsigned int *set)
{
	do {
		size_t len = strcspn(list, ","), i = TR2_OUTCOME_OK;

		while (i < TR2_OUTCOME_NR && xstrncmpz(names[i], list, len))
			i++;
		if (i == TR2_OUTCOME_NR)
			return -1;
		*set |= 1u << i;
		list += len;
	} while (*list++);
	return 0;
}

bool tr2_outcome_matches(unsigned int set, const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;
	unsigned int anywhere = set & (1u << TR2_OUTCOME_KILLED |
				       1u << TR2_OUTCOME_CRASHED);

	for (const struct tr2_node *node = root; anywhere && node;
	     node = tr2_node_next(node, root))
		if (anywhere & 1u << node->process->outcome)
			return true;
	return set & 1u << command->outcome;
}
