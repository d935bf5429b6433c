#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/analyze/upkeep.h"

/*
 * Git can look a ref up in packed-refs without reading the rest. But it sorts
 * the whole file first if that does not say it is sorted, and it writes the
 * whole file anew to delete one ref.
 */

/* If rewriting a smaller one was slow, it was not for its size. */
#define LARGE_BYTES (1024 * 1024)

static int64_t sorting_us(const struct tr2_node *node)
{
	return tr2_cause_time(node, TRACE2_FACT_PACKED_REFS_SORT_US, true);
}

static int64_t rewriting_us(const struct tr2_node *node)
{
	int64_t us = tr2_cause_time(node, TRACE2_FACT_PACKED_REFS_WRITE_US, true);

	if (!us || tr2_cause_fact(node, TRACE2_FACT_PACKED_REFS_BYTES) < LARGE_BYTES)
		return 0;
	return us;
}

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_max(sorting_us(node), rewriting_us(node));
}

static bool mostly_sorted(const struct tr2_node *node)
{
	return sorting_us(node) >= rewriting_us(node);
}

static const char *find_subject(const struct tr2_node *node)
{
	return mostly_sorted(node) ? "sort" : "write";
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out,
		    mostly_sorted(node) ?
			    _("went through all %" PRId64 " KiB of packed-refs, which is not marked as sorted") :
			    _("wrote all %" PRId64 " KiB of packed-refs anew, as it must to delete a ref"),
		    tr2_cause_fact(node, TRACE2_FACT_PACKED_REFS_BYTES) / 1024);
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	if (mostly_sorted(node)) {
		tr2_upkeep_pack_refs(out, node);
		return;
	}
	tr2_cure_comment(out, _("Delete refs in batches, as with update-ref --stdin."));
	if (!tr2_gitaly_owns(node, tr2_cure_repo(node)))
		tr2_cure_comment(out, _("Or use refs migrate --ref-format=reftable, while nothing else writes.\n"
					"Git before 2.45 and some other programs then cannot read the repository."));
}

const struct tr2_cause tr2_cause_packed_refs = {
	.name = "packed-refs",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = find_subject,
};
