#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/analyze/upkeep.h"
#include "trace2/read/facts.h"

/*
 * To use a bitmap, to send stored objects or to tell their size on disk, Git
 * needs the objects of a pack in their order there. Without the pack's .rev
 * file, every process sorts them anew.
 */

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_cause_time(node, TRACE2_FACT_REVERSE_INDEX_US, true);
}

static bool is(const struct tr2_node *node, const char *state)
{
	return tr2_cause_fact_is(node, TRACE2_FACT_REVERSE_INDEX_UNUSED, state);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out, _("sorted the %" PRId64 " objects of its packs; %s"),
		    tr2_cause_fact(node, TRACE2_FACT_OBJECTS_SORTED),
		    is(node, "disabled") ? _("pack.readReverseIndex is off") :
		    is(node, "damaged")	 ? _("a reverse index (.rev) is damaged") :
					   _("a reverse index (.rev) is missing"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	int64_t borrowed = tr2_cause_fact(node, TRACE2_FACT_OBJECTS_SORTED_BORROWED);
	int64_t own = tr2_cause_fact(node, TRACE2_FACT_OBJECTS_SORTED) - borrowed;

	if (is(node, "disabled")) {
		tr2_upkeep_set(out, node, "pack.readReverseIndex", "true");
		return;
	}
	if (own >= borrowed && !tr2_gitaly_owns(node, tr2_cure_repo(node)))
		tr2_upkeep_set(out, node, "pack.writeReverseIndex", "true");
	tr2_upkeep_repack_where_due(
		out, node, TR2_UPKEEP_ALL_PACKS, own, borrowed,
		tr2_facts_text(tr2_cause_store(node), TRACE2_FACT_LENDER_LARGEST));
}

const struct tr2_cause tr2_cause_no_reverse_index = {
	.name = "no-reverse-index",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
