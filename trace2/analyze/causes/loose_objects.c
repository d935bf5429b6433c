#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/upkeep.h"
#include "trace2/read/facts.h"

/* Each loose object is a file that has to be opened, mapped and closed. */

/* If opening fewer was slow, the disk is to blame, and not their number. */
#define MANY_LOOSE_OBJECTS 1024

/* On a slow mount, each file costs a trip to the server. */
#define MANY_ON_A_SLOW_MOUNT 16

static int64_t find_cost(const struct tr2_node *node)
{
	int64_t nr = tr2_cause_fact(node, TRACE2_FACT_OBJECTS_LOOSE);

	if (nr < MANY_ON_A_SLOW_MOUNT ||
	    (nr <= MANY_LOOSE_OBJECTS && !tr2_cause_slept_in(node, TRACE2_FACT_OBJECTS_LOOSE_US)) ||
	    tr2_cause_is_pushing(node))
		return 0;
	return tr2_cause_time(node, TRACE2_FACT_OBJECTS_LOOSE_US, false);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out,
		    _("read %" PRId64 " loose objects, and %" PRId64
		      " from packs"),
		    tr2_cause_fact(node, TRACE2_FACT_OBJECTS_LOOSE),
		    tr2_cause_fact(node, TRACE2_FACT_OBJECTS_PACKED));
	tr2_cause_add_sleep(out, node, TRACE2_FACT_OBJECTS_LOOSE_US);
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	int64_t borrowed = tr2_cause_fact(node,
					  TRACE2_FACT_OBJECTS_LOOSE_BORROWED);

	tr2_upkeep_repack_where_due(
		out, node, TR2_UPKEEP_LOOSE_OBJECTS,
		tr2_cause_fact(node, TRACE2_FACT_OBJECTS_LOOSE) - borrowed,
		borrowed,
		tr2_facts_text(node->process, TRACE2_FACT_LENDER_OF_LOOSE));

	/* Older records do not say whose the objects were. */
	if (tr2_cause_fact(node, TRACE2_FACT_ALTERNATES) &&
	    !tr2_facts_repo_is_checked(node->process))
		tr2_upkeep_repack_lender(out, node, TR2_UPKEEP_LOOSE_OBJECTS,
					 NULL);
}

const struct tr2_cause tr2_cause_loose_objects = {
	.name = "loose-objects",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
