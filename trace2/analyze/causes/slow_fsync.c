#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"

/* Git waited for the disk to confirm that what it wrote is safe. */

/* One each for the pack, its index and its reverse index. */
#define FSYNCS_FOR_A_PACK 3

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_cause_waited(node, TR2_STATE_FSYNC, "wait/fsync");
}

static int64_t fsync_calls(const struct tr2_node *node)
{
	return tr2_cause_timer(node, "wait/fsync")->count;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cause_add_wait(out, _("for fsync"), find_cost(node), node);
	if (fsync_calls(node))
		strbuf_addf(out, _("; calls: %" PRId64), fsync_calls(node));
}

/*
 * core.fsyncMethod=batch is not offered. It covers only loose objects, and Git
 * vouches for its safety only on macOS and Windows.
 */
static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cure_comment(
		out, _("The disk is slow to flush. See what else writes to it."));
	if (!strcmp(node->name, "unpack-objects") &&
	    fsync_calls(node) > FSYNCS_FOR_A_PACK)
		tr2_cure_comment(
			out,
			_("Each object was flushed on its own. A lower transfer.unpackLimit\n"
			  "keeps them in one pack, but leaves more packs to be merged."));
}

const struct tr2_cause tr2_cause_slow_fsync = {
	.name = "slow-fsync",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_WAIT,
	.adds_up = true,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
