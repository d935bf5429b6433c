#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/death.h"

/* Git, or a program that it ran, died of a fault of its own. */

/* On Linux. A mapped file that is cut short, or cannot be read, causes it. */
#define SIGNAL_BUS 7

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_death_cost(node, TR2_DEATH_CRASH, false);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	tr2_death_add_evidence(out, node, _("crashed"));
}

/* A filter, a hook or the like, rather than a Git command that left no record. */
static bool is_foreign(const struct tr2_node *victim)
{
	const char *program = victim->spawn ? victim->spawn->argv[0] : NULL;

	return program && strcmp(program, "git") && !victim->spawn->transparent;
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	struct tr2_death death = tr2_death_of(node);

	if (is_foreign(death.victim))
		tr2_cure_comment(out, _("Git only ran that program. Run it by hand to see why it crashes."));
	else if (death.signo == SIGNAL_BUS)
		tr2_cure_comment(out, _("A file was cut short or could not be read. Check the disk, and run fsck."));
	else
		tr2_cure_comment(out, _("Rule out a small stack (ulimit -s) and damage (fsck), then report the bug."));
}

const struct tr2_cause tr2_cause_crashed = {
	.name = "crashed",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_FATAL,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
