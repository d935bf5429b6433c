#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/backfill.h"
#include "trace2/analyze/causes/causes.h"

/*
 * A partial clone fetches an object when it first needs it. Some commands thus
 * connect to the server once for every version of a file.
 */

/* Many commands fetch once for trees and once for blobs, which is fine. */
#define MANY_FETCHES 3

/* Git gives such a fetch a setting that others have no use for. */
static int64_t count_lazy_fetches(const struct tr2_node *process, int64_t *us)
{
	int64_t nr = 0;

	for (const struct tr2_node *region = process; region;
	     region = tr2_region_next(region, process))
		for (const struct tr2_node *node = region->children; node;
		     node = node->next) {
			if (!node->spawn ||
			    !tr2_cause_has_argument(
				    node->spawn->argv,
				    "fetch.negotiationAlgorithm=noop"))
				continue;
			nr = tr2_sum(nr, node->count);
			*us = tr2_sum(*us, node->wall_us);
		}
	return nr;
}

/* The cure takes one fetch too, so it saves the time of all but one. */
static int64_t find_cost(const struct tr2_node *node)
{
	int64_t us = 0, nr = count_lazy_fetches(node, &us);

	return nr < MANY_FETCHES || tr2_cause_is_named(node, "backfill") ?
		       0 :
		       us - us / nr;
}

/* A script that runs Git once for each file has one fetch in each process. */
static int64_t find_minor_cost(const struct tr2_node *node)
{
	int64_t us = 0;

	if (!count_lazy_fetches(node, &us) || tr2_cause_is_named(node, "backfill") ||
	    tr2_cause_is_named(node, "clone"))
		return 0;
	return us;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	int64_t us = 0, nr = count_lazy_fetches(node, &us);

	if (nr < MANY_FETCHES)
		strbuf_addstr(out, _("fetched objects that this partial clone lacks, as did many other processes"));
	else
		strbuf_addf(out,
			    _("ran %" PRId64 " fetches for objects that this partial "
			      "clone lacks"),
			    nr);
}

const struct tr2_cause tr2_cause_lazy_fetch = {
	.name = "lazy-fetch",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.minor_cost = find_minor_cost,
	.evidence = add_evidence,
	.cure = tr2_backfill_cure,
};
