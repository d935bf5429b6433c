#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/unused.h"
#include "trace2/analyze/upkeep.h"
#include "trace2/read/facts.h"

/*
 * Without a reachability bitmap, Git finds the objects of a pack by walking
 * every commit and tree.
 */

/* A repository that is in use always has some objects newer than its bitmap. */
#define MANY_NEW_OBJECTS 4096

/* What is amiss with the bitmap. */
enum fault {
	NO_FAULT,
	MISSING,
	DAMAGED,
	STALE,
	SWITCHED_OFF,
	PATH_WALK,
	FILTER,
};

static bool has_own_bitmap(const struct tr2_node *node)
{
	return tr2_cause_fact_is(node, TRACE2_FACT_OWN_BITMAP, "yes");
}

/* No bitmap can have a fork's own objects, but a lender's new packs can get one. */
static enum fault stale_with(const struct tr2_node *node, int64_t new_objects)
{
	if (new_objects < MANY_NEW_OBJECTS ||
	    (tr2_cause_store_fact(node, TRACE2_FACT_ALTERNATES) &&
	     tr2_cause_lender_packs(node) < 2))
		return NO_FAULT;
	return STALE;
}

static enum fault find_fault(const struct tr2_node *node)
{
	const struct tr2_datum *datum = tr2_cause_datum(node, "bitmap/not-used");
	const char **argv = node->process->argv;
	const char *why = datum && datum->text ? datum->text : "";

	if (!datum && tr2_cause_fact_is(node, TRACE2_FACT_BITMAP, "no"))
		return MISSING;
	if (!datum)
		return stale_with(node, tr2_cause_fact(node, TRACE2_FACT_OBJECTS_OUTSIDE_BITMAP));
	if (!strcmp(why, "haves-not-in-bitmap"))
		return stale_with(node, tr2_cause_number(node, "pack-objects/written"));
	if (!strcmp(why, "no-bitmap"))
		return MISSING;
	if (!strcmp(why, "unreadable"))
		return DAMAGED;

	/* Whoever passes one of these options has a reason. */
	if (!strcmp(why, "disabled") && !tr2_cause_has_argument(argv, "--no-use-bitmap-index"))
		return SWITCHED_OFF;
	if (!strcmp(why, "path-walk") && has_own_bitmap(node) &&
	    tr2_cause_has_argument(argv, "--stdout") &&
	    !tr2_cause_has_argument(argv, "--shallow") &&
	    !tr2_cause_has_argument(argv, "--path-walk"))
		return PATH_WALK;
	return !strcmp(why, "filter") && has_own_bitmap(node) ? FILTER : NO_FAULT;
}

static int64_t find_cost(const struct tr2_node *node)
{
	static const char *const walk[] = { "pack-objects/prepare-walk",
					    "pack-objects/mark-edges",
					    "pack-objects/traverse",
					    "rev-list/prepare-walk",
					    "rev-list/mark-edges",
					    "rev-list/traverse",
					    NULL };
	/* Stock Git has only this region, around all of those. */
	static const char *const coarsely[] = { "pack-objects/enumerate-objects",
						NULL };
	/* Git walks from the tips until it comes to commits with a bitmap. */
	static const char *const filling_in[] = { "pack-objects/bitmap-walk",
						  "rev-list/bitmap", NULL };
	int64_t us;

	if (!find_fault(node) ||
	    tr2_cause_is_pushing(node) || tr2_cause_sees_new_commits(node) ||
	    tr2_cause_fact_is(node, TRACE2_FACT_PARTIAL, "yes") ||
	    tr2_cause_fact_is(node, TRACE2_FACT_SHALLOW, "yes"))
		return 0;
	if (tr2_cause_fact(node, TRACE2_FACT_OBJECTS_OUTSIDE_BITMAP))
		return tr2_cause_work(node, filling_in) -
		       tr2_cause_time(node, TRACE2_FACT_REVERSE_INDEX_US, true);
	us = tr2_cause_work(node, walk);
	return us ? us : tr2_cause_work(node, coarsely);
}

/* No repack helps with a filter, so that is a finding of its own. */
static const char *find_subject(const struct tr2_node *node)
{
	return find_fault(node) == FILTER ? "filter" : NULL;
}

static const char *describe_fault(const struct tr2_node *node)
{
	switch (find_fault(node)) {
	case STALE:
		return _("the bitmap is out of date");
	case SWITCHED_OFF:
		return _("pack.useBitmaps is off");
	case PATH_WALK:
		return _("pack.usePathWalk rules the bitmap out");
	case FILTER:
		return _("the bitmap cannot answer this kind of --filter");
	case DAMAGED:
		return _("the bitmap is damaged");
	default:
		return has_own_bitmap(node) ?
			       _("the bitmap is damaged, or its pack or index is gone") :
			       _("there is no bitmap");
	}
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	int64_t objects = tr2_max(tr2_cause_number(node, "pack-objects/written"),
				  tr2_cause_number(node, "rev-list/objects"));

	if (tr2_cause_fact(node, TRACE2_FACT_OBJECTS_OUTSIDE_BITMAP))
		objects = tr2_cause_fact(node, TRACE2_FACT_OBJECTS_OUTSIDE_BITMAP);
	if (objects)
		strbuf_addf(out, _("walked history to find %" PRId64 " objects"),
			    objects);
	else
		strbuf_addstr(out, _("walked history to find objects"));
	strbuf_addstr(out, "; ");
	if (find_fault(node) != MISSING || !tr2_unused_midx(out, node))
		strbuf_addstr(out, describe_fault(node));
}

/*
 * A bitmap must cover all that its commits reach. A fork has only a part of
 * that, so the bitmap belongs in its lender.
 */
static void add_repack(struct strbuf *out, const struct tr2_node *node)
{
	const struct tr2_process *store = tr2_cause_store(node);

	if (!tr2_facts_has(store, TRACE2_FACT_ALTERNATES)) {
		tr2_upkeep_repack(out, node, TR2_UPKEEP_BITMAP);
		tr2_cure_comment(out, _("If it borrows objects, it gets no bitmap: "
					"run this in the lender."));
	} else if (tr2_facts_number(store, TRACE2_FACT_ALTERNATES)) {
		tr2_upkeep_repack_lender(
			out, node, TR2_UPKEEP_BITMAP,
			tr2_facts_text(store, TRACE2_FACT_LENDER_LARGEST));
	} else {
		tr2_upkeep_repack(out, node, TR2_UPKEEP_BITMAP);
	}
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	switch (find_fault(node)) {
	case SWITCHED_OFF:
		tr2_upkeep_set(out, node, "pack.useBitmaps", "true");
		if (tr2_cause_fact_is(node, TRACE2_FACT_OWN_BITMAP, "no") &&
		    !tr2_cause_store_fact(node, TRACE2_FACT_ALTERNATES))
			add_repack(out, node);
		break;
	case PATH_WALK:
		tr2_upkeep_set(out, node, "pack.usePathWalk", "false");
		break;
	case FILTER:
		tr2_cure_comment(out, _("Have clients filter by blob:none, blob:limit or tree:0."));
		break;
	default:
		tr2_upkeep_allow_midx(out, node);
		add_repack(out, node);
	}
}

const struct tr2_cause tr2_cause_no_bitmap = {
	.name = "no-bitmap",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = find_subject,
};
