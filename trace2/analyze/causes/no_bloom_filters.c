#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/unused.h"
#include "trace2/analyze/upkeep.h"

/*
 * To follow a path through history, Git compares the trees of each commit and
 * its parent. A Bloom filter in the commit-graph tells it at once that most
 * commits did not touch the path.
 */

/*
 * The writer times every step that takes this long, and samples shorter ones.
 */
#define LONG_STEP_US 20

static int64_t find_cost(const struct tr2_node *node)
{
	int64_t misses = tr2_cause_fact(node, TRACE2_FACT_PATH_MISSES);

	if (misses < TR2_CAUSE_MANY_COMMITS || !tr2_cause_could_use_graph(node))
		return 0;
	return tr2_cause_time(node, TRACE2_FACT_PATH_MISSES_US,
			      tr2_cause_fact(node, TRACE2_FACT_PATH_MISSES_US) /
					      misses >=
				      LONG_STEP_US);
}

static const char *why_no_filters(const struct tr2_node *node)
{
	if (tr2_cause_fact_is(node, TRACE2_FACT_BLOOM_FILTERS_UNUSED, "disabled"))
		return _("commitGraph.readChangedPaths is off");
	if (tr2_cause_fact_is(node, TRACE2_FACT_BLOOM_FILTERS_UNUSED, "version-0"))
		return _("commitGraph.changedPathsVersion is 0");
	if (tr2_cause_fact_is(node, TRACE2_FACT_BLOOM_FILTERS_UNUSED, "other-version"))
		return _("commitGraph.changedPathsVersion is not that of the Bloom filters");
	if (tr2_cause_fact_is(node, TRACE2_FACT_BLOOM_FILTERS, "yes"))
		return _("the Bloom filters are out of date, and cover only other commits");
	return _("they have no Bloom filters");
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out,
		    _("compared the trees of %" PRId64 " commits that did not "
		      "touch the path; "),
		    tr2_cause_fact(node, TRACE2_FACT_PATH_MISSES));
	if (!tr2_unused_graph(out, node))
		strbuf_addstr(out, why_no_filters(node));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_upkeep_write_graph(out, node, TR2_UPKEEP_FILTERS);
}

const struct tr2_cause tr2_cause_no_bloom_filters = {
	.name = "no-bloom-filters",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
