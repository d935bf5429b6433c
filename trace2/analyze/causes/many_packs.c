#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/unused.h"
#include "trace2/analyze/upkeep.h"
#include "trace2/read/facts.h"

/*
 * Git looks for an object in one pack after another, unless a multi-pack index
 * covers them. Before that, each process has to list them all, and to open them.
 */

/* If opening fewer was slow, it was for the disk. A slow mount makes a few count. */
#define MANY_TO_OPEN	     32
#define MANY_ON_A_SLOW_MOUNT 8

static int64_t own_packs(const struct tr2_node *node)
{
	return tr2_cause_store_fact(node, TRACE2_FACT_PACKS_OUTSIDE_MIDX);
}

static int64_t unindexed_packs(const struct tr2_node *node)
{
	return own_packs(node) +
	       tr2_cause_store_fact(node, TRACE2_FACT_BORROWED_PACKS);
}

/*
 * A larger repository may have more packs before they are blamed: 2 for up to 5
 * MiB, 7 for 100 MiB, and 15 for 10 GiB.
 */
static int64_t searching_us(const struct tr2_node *node)
{
	int64_t packs;

	if (!tr2_cause_fact(node, TRACE2_FACT_PACK_MISSES_US))
		return 0;
	packs = own_packs(node) + tr2_cause_lender_packs(node);
	if (packs <= 2 ||
	    packs <= tr2_cause_log(tr2_cause_store_fact(node, TRACE2_FACT_PACKS_KIB) / 1024.0, 1.8))
		return 0;
	return tr2_cause_time(node, TRACE2_FACT_PACK_MISSES_US, false);
}

/* To find a bitmap, Git also opens the packs that an index covers. */
static int64_t packs_to_open(const struct tr2_node *node)
{
	return tr2_cause_store_fact(node, TRACE2_FACT_PACKS) +
	       tr2_cause_store_fact(node, TRACE2_FACT_BORROWED_PACKS);
}

static int64_t opening_us(const struct tr2_node *node)
{
	int64_t packs;

	if (!tr2_cause_fact(node, TRACE2_FACT_PACKS_OPEN_US))
		return 0;
	packs = packs_to_open(node);
	if (packs < MANY_ON_A_SLOW_MOUNT ||
	    (packs < MANY_TO_OPEN && !tr2_cause_slept_in(node, TRACE2_FACT_PACKS_OPEN_US)))
		return 0;
	return tr2_cause_time(node, TRACE2_FACT_PACKS_OPEN_US, true);
}

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_sum(searching_us(node), opening_us(node));
}

static bool mostly_opened(const struct tr2_node *node)
{
	return opening_us(node) > searching_us(node);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	size_t len;

	if (mostly_opened(node)) {
		strbuf_addf(out, _("had %" PRId64 " packs to list and open"),
			    packs_to_open(node));
		if (tr2_cause_store_fact(node, TRACE2_FACT_BORROWED_PACKS))
			strbuf_addf(out, _(", %" PRId64 " of them in alternates"),
				    tr2_cause_store_fact(node, TRACE2_FACT_BORROWED_PACKS));
		tr2_cause_add_sleep(out, node, TRACE2_FACT_PACKS_OPEN_US);
	} else {
		strbuf_addf(out,
			    _("searched a pack in vain %" PRId64 " times; %" PRId64
			      " packs are in no multi-pack index"),
			    tr2_cause_fact(node, TRACE2_FACT_PACK_MISSES),
			    unindexed_packs(node));
	}
	len = out->len;
	strbuf_addstr(out, "; ");
	if (!tr2_unused_midx(out, node))
		strbuf_setlen(out, len);
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	const char *lender = tr2_facts_text(tr2_cause_store(node),
					    TRACE2_FACT_LENDER_OF_PACKS);
	int64_t own = mostly_opened(node) ?
			      tr2_cause_store_fact(node, TRACE2_FACT_PACKS) :
			      own_packs(node);
	int64_t lent = tr2_cause_lender_packs(node);

	tr2_upkeep_allow_midx(out, node);
	tr2_upkeep_repack_where_due(out, node, TR2_UPKEEP_SMALL_PACKS, own, lent, lender);
	if (own + lent < packs_to_open(node) / 2 && mostly_opened(node))
		tr2_cure_comment(out, _("The packs are spread over many alternates. Borrow from fewer: gather\n"
					"their objects in one pool before you shorten objects/info/alternates."));
}

const struct tr2_cause tr2_cause_many_packs = {
	.name = "many-packs",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
