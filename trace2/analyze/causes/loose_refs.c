#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/upkeep.h"

/*
 * Each loose ref is a file that has to be read, while packed refs all come from
 * one.
 */

/*
 * Packing rewrites all of packed-refs, so the larger that is, the more loose
 * refs it takes to be worth it: 16 at least, 65 for 1 MB, and 98 for 100 MB.
 * On a slow mount, 16 are always enough.
 */
static int64_t find_cost(const struct tr2_node *node)
{
	int64_t nr = tr2_cause_fact(node, TRACE2_FACT_REFS_LOOSE);

	if (nr < 16 ||
	    (nr < tr2_cause_log(tr2_cause_fact(node, TRACE2_FACT_PACKED_REFS_BYTES) / 100.0, 1.15) &&
	     !tr2_cause_slept_in(node, TRACE2_FACT_REFS_LOOSE_US)))
		return 0;
	return tr2_cause_time(node, TRACE2_FACT_REFS_LOOSE_US, false);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out,
		    _("read %" PRId64 " loose refs, and %" PRId64 " packed ones"),
		    tr2_cause_fact(node, TRACE2_FACT_REFS_LOOSE),
		    tr2_cause_fact(node, TRACE2_FACT_REFS_PACKED));
	tr2_cause_add_sleep(out, node, TRACE2_FACT_REFS_LOOSE_US);
}

const struct tr2_cause tr2_cause_loose_refs = {
	.name = "loose-refs",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = tr2_upkeep_pack_refs,
};
