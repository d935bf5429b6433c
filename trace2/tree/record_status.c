#include "git-compat-util.h"
#include "trace2/tree/facts.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/record.h"

/* No node takes more, even with a category that is new. */
#define MAX_NODE_LEN (4 * TR2_TREE_MAX_STRING)

/* Lists of open nodes that are switched off must not crowd out the tree. */
#define MAX_SPARE_LISTS_LEN (TR2_TREE_MAX_STATUS / 4)

/*
 * Notes on each node while a list is written. The lock guards them, and a
 * signal handler's stack is spared.
 */
static struct note {
	uint16_t number; /* in the list, or that of its nearest ancestor there */
	bool is_main_region, is_on_path;
} * notes, all_notes[1 + TR2_TREE_MAX_NODES];
static size_t notes_alloc;

static void mark_path(const struct tr2_tree *tree, uint16_t innermost, bool on)
{
	for (uint16_t at = innermost; at; at = tree->nodes[at].parent)
		notes[at].is_on_path = on;
}

static void write_open_node(struct tr2_text *out,
			    const struct tr2_record *record,
			    const struct tr2_tree *tree, size_t at)
{
	struct tr2_tree_node repeat = tree->nodes[at];

	repeat.parent = notes[repeat.parent].number;
	repeat.start = repeat.running ? repeat.latest_start : record->end;
	repeat.wall = record->end > repeat.start ? record->end - repeat.start :
						   0;
	repeat.count = repeat.unfinished = 1;
	repeat.running = 0;
	repeat.cpu = -1;
	repeat.carried = false;
	tr2_record_write_node(out, record, tree, &repeat, NULL);
}

/*
 * Write the nodes that would be open if the innermost region of the main thread
 * were `innermost`. Return false, and write nothing, if there are none.
 */
static bool write_open_nodes(struct tr2_text *out,
			     const struct tr2_record *record,
			     const struct tr2_tree *tree, uint16_t innermost)
{
	size_t mark = tr2_text_open(out, NULL, '[');
	uint16_t nr = 0;

	TR2_POOL_GROW(notes, tree->nr_nodes + 1, notes_alloc, all_notes);
	mark_path(tree, innermost, true);
	notes[0].is_main_region = true;
	for (size_t i = 1; i <= tree->nr_nodes; i++) {
		const struct tr2_tree_node *node = &tree->nodes[i];
		struct note *note = &notes[i];

		note->is_main_region = node->kind == TR2_TREE_REGION &&
				       notes[node->parent].is_main_region;
		note->number = notes[node->parent].number;
		if ((note->is_main_region ? note->is_on_path : node->running) &&
		    out->size - out->len > MAX_NODE_LEN) {
			write_open_node(out, record, tree, i);
			note->number = ++nr;
		}
	}
	mark_path(tree, innermost, false);
	tr2_text_close_unless_empty(out, mark, ']');
	return nr;
}

static void write_place(struct tr2_text *out, const struct tr2_record *record,
			const struct tr2_tree *tree, struct tr2_spots *spots,
			struct tr2_place *place)
{
	size_t mark = out->len;

	tr2_spots_put_place_key(out, spots, place);
	if (!write_open_nodes(out, record, tree, place->node)) {
		out->len = mark;
		place->key_at = 0;
	}
	place->in_text = true;
	place->is_old = place->node && tree->nodes[place->node].running &&
			tree->nodes[place->node].latest_start + TR2_SPOTS_FRESH_US < record->end;
}

static void write_places(struct tr2_text *out, const struct tr2_record *record,
			 const struct tr2_tree *tree, struct tr2_spots *spots)
{
	struct tr2_place passing = { .node = tr2_tree_current(&tree->main) };
	struct tr2_place *current = tr2_spots_find_place(spots, passing.node);
	size_t limit;

	spots->current = passing.node;
	write_place(out, record, tree, spots, current ? current : &passing);

	limit = out->len + MAX_SPARE_LISTS_LEN;
	for (size_t i = 0; current && i < spots->nr_places; i++)
		if (&spots->places[i] != current && out->len < limit &&
		    out->size - out->len > TR2_TREE_MAX_STATUS / 2)
			write_place(out, record, tree, spots,
				    &spots->places[i]);
}

static void write_idle(struct tr2_text *out, const struct tr2_record *record,
		       struct tr2_spots *spots)
{
	bool waiting = record->idle == TR2_IDLE_WAITING;
	uint64_t busy_since = waiting ? record->end : record->busy_since;

	if (record->idle == TR2_IDLE_NEVER)
		return;
	spots->idle_key_at = tr2_spot_put_key(out, TR2_TREE_KEY_IDLE, waiting);
	tr2_text_put_int(out, 1);

	if (busy_since > record->start) {
		spots->busy_key_at =
			tr2_spot_put_key(out, TR2_TREE_KEY_BUSY, !waiting);
		tr2_text_put_int(out, busy_since - record->start);
	}
	if (record->end < busy_since + TR2_IDLE_ANSWER_US) {
		spots->answered_key_at =
			tr2_spot_put_key(out, TR2_TREE_KEY_ANSWERED,
					 record->idle == TR2_IDLE_ANSWERED);
		tr2_text_put_int(out, 1);
	}
}

void tr2_record_write_status(struct tr2_text *out,
			     const struct tr2_record *record,
			     const struct tr2_tree *tree,
			     const struct tr2_values *values,
			     struct tr2_spots *spots)
{
	size_t mark;

	tr2_spots_clear(spots);
	tr2_record_write_process(out, record);
	write_idle(out, record, spots);
	tr2_record_write_categories(out, tree);
	tr2_facts_write(out);
	write_places(out, record, tree, spots);
	if (out->overflow)
		return;

	mark = tr2_text_open(out, TR2_TREE_KEY_ALL, '{');
	tr2_record_write_tree(out, record, tree, values, spots);
	tr2_text_close_unless_empty(out, mark, '}');
	tr2_text_add_raw(out, "}");
	if (out->overflow) {
		spots->only_places = true;
		out->len = mark;
		out->overflow = false;
		tr2_text_add_raw(out, "}");
	}
	spots->valid = !out->overflow;
}
