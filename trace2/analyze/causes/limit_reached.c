#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/death.h"

/* Git ended at a limit that somebody has set, or at the end of the disk. */

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_death_cost(node, TR2_DEATH_LIMIT, false);
}

static int64_t find_minor_cost(const struct tr2_node *node)
{
	return tr2_death_cost(node, TR2_DEATH_LIMIT, true);
}

static const char *find_subject(const struct tr2_node *node)
{
	return tr2_death_of(node).limit;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	char *fate = xstrfmt(_("was stopped by %s"), _(find_subject(node)));

	tr2_death_add_evidence(out, node, fate);
	free(fate);
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cure_comment(out, "%s", _(tr2_death_of(node).advice));
}

const struct tr2_cause tr2_cause_limit_reached = {
	.name = "limit-reached",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_FATAL,
	.cost = find_cost,
	.minor_cost = find_minor_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = find_subject,
};
