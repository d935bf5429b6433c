#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/facts.h"
#include "trace2/view/trim.h"

struct candidate {
	size_t index, parent;
	int64_t weight; /* never more than that of its parent */
	int level;
	bool has_line;
};

struct gathering {
	const struct tr2_trim *trim;
	struct candidate *all;
	size_t nr, alloc, current;
};

static bool has_line(const struct tr2_node *node, const struct tr2_trim *trim)
{
	/* A spawn that only leads to its process. */
	if (node->spawn)
		return !node->spawn->transparent || node->count != 1 ||
		       node->spawn->ready;
	return !trim->lines || node->errors ||
	       !starts_with(node->name, "progress/");
}

static bool is_failure(const struct tr2_node *node)
{
	if (node->kind == TR2_NODE_PROCESS)
		return node->process->outcome > TR2_OUTCOME_NEGATIVE &&
		       !node->process->put_away;
	return node->errors ||
	       (node->spawn && node->spawn->is_hook && node->spawn->failed);
}

static void enter(const struct tr2_node *node, void *data)
{
	struct gathering *g = data;
	struct candidate new = {
		.index = g->nr,
		.parent = g->current,
		.weight = node->wall_us,
		.has_line = has_line(node, g->trim),
	};

	if (g->trim->lines && is_failure(node))
		new.weight = INT64_MAX;
	new.level = (g->nr ? g->all[g->current].level : 0) + new.has_line;
	ALLOC_GROW(g->all, g->nr + 1, g->alloc);
	g->current = g->nr;
	g->all[g->nr++] = new;
}

static void leave(const struct tr2_node *node UNUSED, void *data)
{
	struct gathering *g = data;
	const struct candidate *done = &g->all[g->current];
	struct candidate *parent = &g->all[done->parent];

	parent->weight = tr2_max(parent->weight, done->weight);
	g->current = done->parent;
}

/* So a parent comes before its children. */
static int heaviest_first(const void *one, const void *two)
{
	const struct candidate *a = one, *b = two;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (a->index > b->index) - (a->index < b->index);
}

bool *tr2_trim(const struct tr2_node *root, const struct tr2_trim *trim)
{
	struct gathering g = { .trim = trim };
	size_t room = trim->lines ? trim->lines : SIZE_MAX;
	bool *kept;

	tr2_walk(root, enter, leave, &g);
	if (g.nr > room)
		QSORT(g.all, g.nr, heaviest_first);

	CALLOC_ARRAY(kept, g.nr);
	for (const struct candidate *c = g.all; c < g.all + g.nr && room; c++) {
		if (!c->has_line || (trim->levels && c->level > trim->levels) ||
		    (c->index && c->weight < trim->min_us))
			continue;
		kept[c->index] = true;
		room--;
	}
	free(g.all);
	return kept;
}

const char **tr2_trim_arguments(const struct tr2_process *process)
{
	const char **all = process->argv + !!*process->argv, **rest = all;
	const char *slash;

	while (*rest && **rest == '-')
		rest += rest[1] && tr2_facts_option_takes_value(*rest) ? 2 : 1;
	if (!*rest)
		return all;

	/* In "git-upload-pack --strict <path>", the option is its own. */
	slash = find_last_dir_sep(*process->argv);
	return !strcmp(*rest, process->node.name) ||
			       !strcmp(slash ? slash + 1 : *process->argv, "git") ?
		       rest :
		       all;
}
