#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/unused.h"
#include "trace2/analyze/upkeep.h"
#include "trace2/read/facts.h"

/*
 * Without a commit-graph, Git inflates and parses each commit that it visits.
 * It also lacks the generation numbers that tell it when to give up a search
 * for an ancestor.
 */

/* The graph had the commits, but only their levels, which end a search late. */
static bool lacks_generations(const struct tr2_node *node)
{
	return tr2_cause_fact(node, TRACE2_FACT_COMMITS_PARSED) < TR2_CAUSE_MANY_COMMITS &&
	       tr2_cause_fact(node, TRACE2_FACT_ANCESTRY_OVERSHOOT) >= TR2_CAUSE_MANY_COMMITS &&
	       tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "yes") &&
	       tr2_facts_has(node->process, TRACE2_FACT_GENERATIONS_UNUSED);
}

/*
 * A graph saves parsing a commit only if its text is not needed anyway. If
 * 1,000 commits were parsed in 50 ms and 800 of them were printed, it would
 * save 10 ms. Of a search, it saves the steps that overshot the ancestor.
 */
static int64_t find_cost(const struct tr2_node *node)
{
	int64_t parsed = tr2_cause_fact(node, TRACE2_FACT_COMMITS_PARSED);
	int64_t needless = parsed -
			   tr2_cause_fact(node, TRACE2_FACT_COMMIT_TEXTS);
	int64_t overshoot = tr2_cause_fact(node, TRACE2_FACT_ANCESTRY_OVERSHOOT);
	int64_t parsing = 0, searching = 0;

	if ((parsed < TR2_CAUSE_MANY_COMMITS && (!overshoot || !lacks_generations(node))) ||
	    !tr2_cause_could_use_graph(node))
		return 0;
	if (needless > 0)
		parsing = (double)tr2_cause_time(
				  node, TRACE2_FACT_COMMITS_PARSED_US, false) *
			  needless / parsed;
	if (overshoot)
		searching =
			(double)tr2_cause_time(node, TRACE2_FACT_ANCESTRY_US,
					       true) *
			overshoot /
			tr2_max(tr2_cause_fact(node, TRACE2_FACT_ANCESTRY_STEPS),
				overshoot);

	/* A search includes the parsing of the commits that it comes to. */
	return tr2_max(parsing, searching);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	if (lacks_generations(node)) {
		strbuf_addf(out, _("took %" PRId64 " needless steps in search of an ancestor; %s"),
			    tr2_cause_fact(node, TRACE2_FACT_ANCESTRY_OVERSHOOT),
			    tr2_cause_fact_is(node, TRACE2_FACT_GENERATIONS_UNUSED, "disabled") ?
				    _("commitGraph.generationVersion is below 2") :
				    _("the commit-graph has no generation data"));
		return;
	}

	strbuf_addf(out, _("parsed %" PRId64 " commits from objects"),
		    tr2_cause_fact(node, TRACE2_FACT_COMMITS_PARSED));
	if (tr2_cause_fact(node, TRACE2_FACT_ANCESTRY_OVERSHOOT) >
	    2 * tr2_cause_fact(node, TRACE2_FACT_COMMITS_PARSED))
		strbuf_addf(out, _(" and took %" PRId64 " needless steps"),
			    tr2_cause_fact(node, TRACE2_FACT_ANCESTRY_OVERSHOOT));
	strbuf_addstr(out, "; ");
	if (!tr2_unused_graph(out, node))
		strbuf_addstr(out, tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "no") ?
					   _("there is no commit-graph") :
					   _("the commit-graph is out of date"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_upkeep_write_graph(out, node, lacks_generations(node) ? TR2_UPKEEP_GENERATIONS : TR2_UPKEEP_COMMITS);
}

const struct tr2_cause tr2_cause_no_commit_graph = {
	.name = "no-commit-graph",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
