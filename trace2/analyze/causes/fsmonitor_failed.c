#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"

/*
 * A file system monitor tells Git which files may have changed. If it fails, Git
 * says nothing, and looks at all of them as if there were none.
 */

static int64_t find_cost(const struct tr2_node *node)
{
	static const char *const steps[] = { "index/preload", "index/refresh", NULL };
	const struct tr2_datum *answer;

	if (!tr2_cause_datum(node, "fsm_hook/query/failed"))
		return 0;

	/* Git tries the second version of the protocol, and then the first. */
	answer = tr2_cause_datum(node, "fsm_hook/query/response-length");
	return answer ? 0 : tr2_cause_work(node, steps);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out,
		    _("checked %" PRId64 " files one by one; the hook in core.fsmonitor failed"),
		    tr2_sum(tr2_cause_number(node, "index/preload/sum_lstat"),
			    tr2_cause_number(node, "index/refresh/sum_lstat")));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node UNUSED)
{
	tr2_cure_comment(out, _("Run the hook by hand to see why; often its watcher is not running.\n"
				"Or use the daemon of Git, with core.fsmonitor=true."));
}

const struct tr2_cause tr2_cause_fsmonitor_failed = {
	.name = "fsmonitor-failed",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
