#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/death.h"

/* Somebody sent SIGKILL. A process cannot tell who, so name the usual ones. */

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_death_cost(node, TR2_DEATH_KILL, false);
}

static int64_t find_minor_cost(const struct tr2_node *node)
{
	return tr2_death_cost(node, TR2_DEATH_KILL, true);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	tr2_death_add_evidence(out, node, _("was killed"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cure_comment(out, _("The kernel logs a kill for want of memory; see dmesg. If it has none,\n"
				"look for a time-out in the caller, or a hard limit on CPU time."));
	tr2_death_advise_memory(out, node);
}

const struct tr2_cause tr2_cause_killed = {
	.name = "killed",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_FATAL,
	.cost = find_cost,
	.minor_cost = find_minor_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
