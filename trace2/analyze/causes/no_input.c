#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"

/*
 * Some commands fall back on their standard input when an argument is missing.
 * In a CI job that is often an open pipe, and they wait until the job is ended.
 * To the writer this looks like a helper that waits for its first request.
 */

/* Whoever gives up sooner had another reason. */
#define PATIENCE_US 1000000

static bool was_told_to_read(const char **argv)
{
	for (; *argv; argv++)
		if (starts_with(*argv, "--") &&
		    (strstr(*argv, "stdin") || starts_with(*argv, "--batch")))
			return true;
	return false;
}

static int64_t find_cost(const struct tr2_node *node)
{
	const struct tr2_meter *idle = tr2_cause_timer(node, "wait/idle");

	if (node->parent || node->process->end != TR2_END_SIGNAL ||
	    idle->count != 1 || tr2_cause_timer(node, "wait/input")->count != 1 ||
	    idle->total_us < tr2_max(PATIENCE_US, node->wall_us / 10 * 9) ||
	    was_told_to_read(node->process->argv) || tr2_gitaly_runs(node))
		return 0;
	return idle->total_us;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out,
		    _("waited %" PRId64 " ms for a first line on its standard input, "
		      "until it was ended by signal %d"),
		    find_cost(node) / 1000, (int)node->process->code);
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	if (tr2_cause_is_named(node, "shortlog"))
		tr2_cure_comment(out, _("Name a revision, such as HEAD. With none it reads a log from there."));
	else
		tr2_cure_comment(out, _("Look at whoever was to write to it, or for a missing argument."));
}

const struct tr2_cause tr2_cause_no_input = {
	.name = "no-input",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_FATAL,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
