#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/unused.h"
#include "trace2/read/facts.h"

static bool is_incompatible(const struct tr2_node *node)
{
	return tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "incompatible");
}

bool tr2_unused_graph(struct strbuf *out, const struct tr2_node *node)
{
	const char *replaced = tr2_facts_text(node->process, TRACE2_FACT_REPLACED);

	if (tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "disabled")) {
		strbuf_addstr(out, _("core.commitGraph is off"));
	} else if (tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH_UNUSED, "damaged")) {
		strbuf_addstr(out, _("the commit-graph is damaged"));
	} else if (!is_incompatible(node)) {
		return false;
	} else if (replaced) {
		strbuf_addstr(out, _("Git uses no commit-graph because of "));
		tr2_cause_add_traced(out, "refs/replace/", replaced);
	} else if (tr2_cause_fact_is(node, TRACE2_FACT_GRAFTS, "yes")) {
		strbuf_addstr(out, _("Git uses no commit-graph because of info/grafts"));
	} else {
		strbuf_addstr(out, _("Git uses no commit-graph in a shallow repository"));
	}
	return true;
}

bool tr2_unused_midx(struct strbuf *out, const struct tr2_node *node)
{
	if (tr2_cause_fact_is(node, TRACE2_FACT_MIDX_UNUSED, "disabled"))
		strbuf_addstr(out, _("core.multiPackIndex is off"));
	else if (tr2_cause_fact_is(node, TRACE2_FACT_MIDX_UNUSED, "damaged"))
		strbuf_addstr(out, _("the multi-pack index is damaged"));
	else
		return false;
	return true;
}

bool tr2_unused_advise_history(struct strbuf *out, const struct tr2_node *node)
{
	if (!is_incompatible(node))
		return false;

	if (tr2_facts_has(node->process, TRACE2_FACT_REPLACED)) {
		tr2_cure_comment(out, _("Delete all replace refs (replace -l, -d), or ignore them as below.\n"
					"Either way, history then shows as it was before the replacement:"));
		tr2_cure_advice(out, node);
		strbuf_addstr(out, "config core.useReplaceRefs false");
	} else if (tr2_cause_fact_is(node, TRACE2_FACT_GRAFTS, "yes")) {
		tr2_cure_comment(out, _("Remove info/grafts, if history may show its true parents again.\n"
					"But gc then drops what only the grafts reach."));
	} else {
		tr2_cure_comment(out, _("After fetch --unshallow it can have one, but that downloads all history."));
	}
	return true;
}
