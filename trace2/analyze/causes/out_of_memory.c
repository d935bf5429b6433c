#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/death.h"

/* Git asked for memory, or for a mapping of a file, and was refused. */

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_death_cost(node, TR2_DEATH_MEMORY, false);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	tr2_death_add_evidence(out, node, _("ran out of memory"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_death_advise_memory(out, node);
	tr2_cure_comment(out, strstr(tr2_death_of(node).message, "map") ?
				      _("Or allow it more: ulimit -v and -d, vm.max_map_count.") :
				      _("Or allow it more: ulimit -v and -d, or the memory of the machine."));
}

const struct tr2_cause tr2_cause_out_of_memory = {
	.name = "out-of-memory",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_FATAL,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
