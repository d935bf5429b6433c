#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/upkeep.h"

/*
 * With a bitmap, Git can copy stretches of a pack as they are. Otherwise it
 * lists, looks up and orders each object in them.
 */

/* Of fewer objects, none of these steps takes long for their number. */
#define MANY_OBJECTS 10000

static bool is_switched_off(const struct tr2_node *node)
{
	const struct tr2_datum *why = tr2_cause_datum(node, "pack-objects/no-reuse");

	return why && why->text && !strcmp(why->text, "disabled");
}

/* The bitmap has the objects, but most are not in the one pack that is reused. */
static bool is_held_to_one_pack(const struct tr2_node *node)
{
	const char *setting = tr2_cause_setting(node, "pack.allowPackReuse");
	int64_t written = tr2_cause_number(node, "pack-objects/written");

	return setting && strcasecmp(setting, "multi") &&
	       written >= MANY_OBJECTS &&
	       tr2_cause_datum(node, "load_midx_revindex/source") &&
	       tr2_cause_fact(node, TRACE2_FACT_PACKS) > 1 &&
	       tr2_cause_fact(node, TRACE2_FACT_OBJECTS_OUTSIDE_BITMAP) +
			       tr2_cause_number(node, "pack-objects/pack-reused") <
		       written / 2;
}

static int64_t find_cost(const struct tr2_node *node)
{
	static const char *const steps[] = { "pack-objects/bitmap-traverse",
					     "pack-objects/object-details",
					     "pack-objects/break-chains",
					     "pack-objects/write-order", NULL };

	if (!tr2_cause_is_named(node, "pack-objects") ||
	    !tr2_cause_has_argument(node->process->argv, "--stdout") ||
	    tr2_cause_is_pushing(node) ||
	    (!is_switched_off(node) && !is_held_to_one_pack(node)))
		return 0;
	return tr2_cause_work(node, steps);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addstr(out, _("went through objects one by one that it could have copied in bulk; "));
	strbuf_addstr(out, is_switched_off(node) ?
				   _("pack.allowPackReuse is off") :
				   _("pack.allowPackReuse allows only one pack"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_upkeep_set(out, node, "pack.allowPackReuse",
		       is_switched_off(node) ? "true" : "multi");
}

const struct tr2_cause tr2_cause_no_pack_reuse = {
	.name = "no-pack-reuse",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
