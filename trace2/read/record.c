#include "git-compat-util.h"
#include "trace2/read/part.h"
#include "trace2/read/record.h"
#include "trace2/read/request.h"
#include "trace2/read/samples.h"

/* A thread has regions of its own, below those of the main thread. */
#define MAX_DEPTH (2 * TR2_TREE_MAX_DEPTH + 2)

/*
 * The longest list in a record is that of the nodes. One that was written back
 * holds all parts of its process, so it may be several times as long. The
 * widest rows are those of children and of waits.
 */
#define MERGED_PARTS 4
#define MAX_ROWS     (MERGED_PARTS * (size_t)TR2_TREE_MAX_NODES)
#define MAX_COLUMNS  11

/*
 * The order matters. A status has the keys from KEY_DROPPED on inside "all",
 * and those from KEY_NODES to KEY_PARAMS are lists of rows, parsed in turn.
 */
enum key {
	KEY_SID = 1,
	KEY_PART,
	KEY_PID,
	KEY_VER,
	KEY_ARGV,
	KEY_CMD,
	KEY_MODE,
	KEY_ALIAS,
	KEY_REPO,
	KEY_FROM,
	KEY_TP,
	KEY_TS,
	KEY_T,
	KEY_RU,
	KEY_EXIT,
	KEY_SIGNAL,
	KEY_EXEC,
	KEY_DETACH,
	KEY_LIVE,
	KEY_ALL,
	KEY_IDLE,
	KEY_BUSY,
	KEY_ANSWERED,
	KEY_KEPT,
	KEY_PROFILE,
	KEY_FACTS,
	KEY_SETTINGS,
	KEY_CATS,
	KEY_DROPPED,
	KEY_NODES,
	KEY_DATA,
	KEY_TIMERS,
	KEY_COUNTERS,
	KEY_ERRORS,
	KEY_WAITS,
	KEY_PARAMS,
	KEY_NR
};

static const char key_names[KEY_NR][16] = {
	[KEY_SID] = TR2_TREE_KEY_SID,
	[KEY_PART] = TR2_TREE_KEY_PART,
	[KEY_PID] = TR2_TREE_KEY_PID,
	[KEY_VER] = TR2_TREE_KEY_VER,
	[KEY_ARGV] = TR2_TREE_KEY_ARGV,
	[KEY_CMD] = TR2_TREE_KEY_CMD,
	[KEY_MODE] = TR2_TREE_KEY_MODE,
	[KEY_ALIAS] = TR2_TREE_KEY_ALIAS,
	[KEY_REPO] = TR2_TREE_KEY_REPO,
	[KEY_FROM] = TR2_TREE_KEY_FROM,
	[KEY_TP] = TR2_TREE_KEY_TP,
	[KEY_TS] = TR2_TREE_KEY_TS,
	[KEY_T] = TR2_TREE_KEY_T,
	[KEY_RU] = TR2_TREE_KEY_RU,
	[KEY_EXIT] = TR2_TREE_KEY_EXIT,
	[KEY_SIGNAL] = TR2_TREE_KEY_SIGNAL,
	[KEY_EXEC] = TR2_TREE_KEY_EXEC,
	[KEY_DETACH] = TR2_TREE_KEY_DETACH,
	[KEY_LIVE] = TR2_TREE_KEY_LIVE,
	[KEY_ALL] = TR2_TREE_KEY_ALL,
	[KEY_IDLE] = TR2_TREE_KEY_IDLE,
	[KEY_BUSY] = TR2_TREE_KEY_BUSY,
	[KEY_ANSWERED] = TR2_TREE_KEY_ANSWERED,
	[KEY_KEPT] = TR2_TREE_KEY_KEPT,
	[KEY_PROFILE] = TR2_TREE_KEY_PROFILE,
	[KEY_FACTS] = TR2_TREE_KEY_FACTS,
	[KEY_SETTINGS] = TR2_TREE_KEY_SETTINGS,
	[KEY_CATS] = TR2_TREE_KEY_CATS,
	[KEY_DROPPED] = TR2_TREE_KEY_DROPPED,
	[KEY_NODES] = TR2_TREE_KEY_NODES,
	[KEY_DATA] = TR2_TREE_KEY_DATA,
	[KEY_TIMERS] = TR2_TREE_KEY_TIMERS,
	[KEY_COUNTERS] = TR2_TREE_KEY_COUNTERS,
	[KEY_ERRORS] = TR2_TREE_KEY_ERRORS,
	[KEY_WAITS] = TR2_TREE_KEY_WAITS,
	[KEY_PARAMS] = TR2_TREE_KEY_PARAMS,
};

enum extra {
	EXTRA_N = 1,
	EXTRA_MIN,
	EXTRA_MAX,
	EXTRA_END,
	EXTRA_FAILED,
	EXTRA_OPEN,
	EXTRA_CARRIED,
	EXTRA_READY,
	EXTRA_MSG,
	EXTRA_RUNNING,
	EXTRA_SINCE,
	EXTRA_NR
};

static const char extra_names[EXTRA_NR][16] = {
	[EXTRA_N] = TR2_TREE_KEY_N,
	[EXTRA_MIN] = TR2_TREE_KEY_MIN,
	[EXTRA_MAX] = TR2_TREE_KEY_MAX,
	[EXTRA_END] = TR2_TREE_KEY_END,
	[EXTRA_FAILED] = TR2_TREE_KEY_FAILED,
	[EXTRA_OPEN] = TR2_TREE_KEY_OPEN,
	[EXTRA_CARRIED] = TR2_TREE_KEY_CARRIED,
	[EXTRA_READY] = TR2_TREE_KEY_READY,
	[EXTRA_MSG] = TR2_TREE_KEY_MSG,
	[EXTRA_RUNNING] = TR2_TREE_KEY_RUNNING,
	[EXTRA_SINCE] = TR2_TREE_KEY_SINCE,
};

struct parser {
	struct tr2_part *part;
	int64_t origin;
	bool all_running; /* it is a status with only the open nodes */
	const struct tr2_json_token *rows[MAX_ROWS], *row[MAX_COLUMNS];
	size_t nr_categories, nr_nodes, max_parts;
	const struct tr2_json_token
		*categories[MERGED_PARTS * TR2_TREE_MAX_CATEGORIES];

	/* By number. For a node of a kind that we do not know, its parent. */
	struct tr2_node *nodes[MAX_ROWS + 1];
	unsigned char depths[MAX_ROWS + 1];
};

/* Fill `row` with the first `nr` elements, and return how many there were. */
static size_t split(const struct tr2_json_token **row, size_t nr,
		    const struct tr2_json_token *array)
{
	const struct tr2_json_token *item;
	size_t found = 0;

	if (array->type == TR2_JSON_ARRAY)
		for (item = array + 1; found < nr && item < array + array->size;
		     item += item->size)
			row[found++] = item;
	for (size_t i = found; i < nr; i++)
		row[i] = &tr2_json_missing;
	return found;
}

static const char **parse_argv(struct tr2_part *part,
			       const struct tr2_json_token *array)
{
	const char **argv = mem_pool_alloc(&part->pool,
					   array->size * sizeof(*argv));
	const struct tr2_json_token *item;
	size_t nr = 0;

	tr2_json_for_each(item, array)
		if (item->type == TR2_JSON_STRING)
			argv[nr++] = tr2_part_string(part, item);
	argv[nr] = NULL;
	return argv;
}

static const struct tr2_json_token *category_at(struct parser *p, size_t column)
{
	uint64_t index = tr2_part_integer(p->row[column], -1);

	return index < p->nr_categories ? p->categories[index] : NULL;
}

/* The name in `column` and the next, or NULL. */
static const char *name_at(struct parser *p, size_t column)
{
	const struct tr2_json_token *category = category_at(p, column);
	const struct tr2_json_token *label = p->row[column + 1];

	if (label->type == TR2_JSON_NULL)
		label = &tr2_json_missing;
	else if (label->type != TR2_JSON_STRING)
		return NULL;
	return category ? tr2_part_pair(p->part, category, label) : NULL;
}

static void parse_extra(struct parser *p, struct tr2_node *node,
			const struct tr2_json_token *object)
{
	static struct tr2_json_words keys = TR2_JSON_WORDS_INIT(extra_names);
	const struct tr2_json_token *extra[EXTRA_NR];

	tr2_json_members(&keys, object, extra);
	node->count = tr2_part_amount(extra[EXTRA_N], 1);
	node->min_us = tr2_part_amount(extra[EXTRA_MIN], node->wall_us);
	node->max_us = tr2_part_amount(extra[EXTRA_MAX], node->wall_us);
	node->end_us = tr2_max(node->start_us,
			       p->origin + tr2_part_amount(extra[EXTRA_END],
							   node->end_us -
								   p->origin));
	node->unfinished = tr2_part_amount(extra[EXTRA_OPEN], 0);
	node->running = tr2_part_amount(extra[EXTRA_RUNNING],
					p->all_running ? node->unfinished : 0);
	node->running = tr2_min(node->running, TR2_TREE_MAX_RUNNING);
	node->since_us = p->origin +
			 tr2_part_amount(extra[EXTRA_SINCE],
					 node->start_us - p->origin);
	node->carried = tr2_part_amount(extra[EXTRA_CARRIED], 0);
	node->message = tr2_part_string(p->part, extra[EXTRA_MSG]);
	if (node->spawn) {
		node->spawn->failed = tr2_part_amount(extra[EXTRA_FAILED],
						      node->spawn->failed);
		node->spawn->ready = tr2_part_string(p->part,
						     extra[EXTRA_READY]);
	}
}

static bool parse_node(struct parser *p)
{
	const struct tr2_json_token **row = p->row, *extra = row[7];
	uint64_t parent = tr2_part_integer(row[1], -1);
	size_t index = p->nr_nodes++;
	enum tr2_node_kind kind;
	struct tr2_node *node;

	if (row[0]->type != TR2_JSON_STRING)
		return false;
	switch (row[0]->len == 1 ? *row[0]->text : 0) {
	case TR2_TREE_REGION:
		kind = TR2_NODE_REGION;
		break;
	case TR2_TREE_CHILD:
		kind = TR2_NODE_CHILD;
		break;
	case TR2_TREE_THREAD:
		kind = TR2_NODE_THREAD;
		break;
	default:
		p->nodes[index] = p->nodes[parent < index ? parent : 0];
		p->depths[index] = p->depths[parent < index ? parent : 0];
		return true;
	}
	if (parent >= index || p->depths[parent] == MAX_DEPTH ||
	    row[2]->type > TR2_JSON_INTEGER || row[3]->type > TR2_JSON_INTEGER)
		return false;

	node = tr2_part_add_node(p->part, p->nodes[parent], kind,
				 p->origin + tr2_part_amount(row[2], 0));
	p->nodes[index] = node;
	p->depths[index] = p->depths[parent] + 1;
	node->count = 1;
	node->wall_us = node->min_us = node->max_us = tr2_part_amount(row[3],
								      0);
	node->end_us += node->wall_us;
	node->cpu_us = tr2_part_amount(row[4], TR2_UNKNOWN);

	if (kind == TR2_NODE_REGION) {
		node->name = name_at(p, 5);
		if (node->name)
			node->category_len = category_at(p, 5)->len;
	} else if (kind == TR2_NODE_THREAD) {
		node->name = tr2_part_string(p->part, row[5]);
		node->tid = tr2_part_amount(row[6], 0);
	} else {
		node->spawn->class = tr2_part_string(p->part, row[5]);
		node->spawn->argv = parse_argv(p->part, row[6]);
		node->spawn->id = tr2_part_amount(row[7], 0);
		node->spawn->pid = tr2_part_integer(row[8], 0);
		node->spawn->code = tr2_part_integer(row[9], 0);
		node->spawn->failed = !!node->spawn->code;
		tr2_part_name_child(p->part, node);
		extra = row[10];
	}
	if (extra->type == TR2_JSON_OBJECT)
		parse_extra(p, node, extra);
	return node->name;
}

static bool parse_datum(struct parser *p, struct tr2_node *node)
{
	struct tr2_datum *datum = tr2_part_alloc(p->part, sizeof(*datum));
	const struct tr2_json_token **row = p->row;

	datum->time_us = p->origin + tr2_part_amount(row[1], 0);
	datum->name = name_at(p, 2);
	datum->count = tr2_part_amount(row[5], 1);
	if (row[4]->type == TR2_JSON_INTEGER) {
		datum->sum = datum->number = row[4]->number;
		datum->has_sum = datum->count == 1;
	} else {
		datum->text = tr2_part_string(p->part, row[4]);
		if (!datum->text)
			datum->text = "";
	}
	if (row[6]->type == TR2_JSON_INTEGER) {
		datum->sum = row[6]->number;
		datum->has_sum = true;
	}
	datum->next = node->data;
	node->data = datum;
	return datum->name;
}

static bool parse_meter(struct parser *p, struct tr2_meter **list)
{
	struct tr2_meter *meter = tr2_part_alloc(p->part, sizeof(*meter));

	meter->name = name_at(p, 1);
	meter->count = tr2_part_amount(p->row[3], 0);
	meter->total_us = tr2_part_amount(p->row[4], 0);
	meter->min_us = tr2_part_amount(p->row[5], 0);
	meter->max_us = tr2_part_amount(p->row[6], 0);
	meter->running = tr2_part_amount(p->row[7], 0);
	meter->next = *list;
	*list = meter;
	return meter->name;
}

static bool parse_error(struct parser *p, struct tr2_node *node)
{
	struct tr2_error *error = tr2_part_alloc(p->part, sizeof(*error));

	error->time_us = p->origin + tr2_part_amount(p->row[1], 0);
	error->message = tr2_part_string(p->part, p->row[2]);
	error->next = node->errors;
	node->errors = error;
	return error->message;
}

static bool parse_waits(struct parser *p, struct tr2_node *node)
{
	if (!node->waits)
		node->waits = tr2_part_alloc(p->part,
					     TR2_WAIT_NR *
						     sizeof(*node->waits));
	for (size_t i = 0; i < TR2_WAIT_NR; i++)
		node->waits[i] = tr2_sum(node->waits[i],
					 tr2_part_amount(p->row[1 + i], 0));
	return true;
}

static bool parse_param(struct parser *p)
{
	struct tr2_param *param = tr2_part_alloc(p->part, sizeof(*param));

	param->scope = tr2_part_string(p->part, p->row[0]);
	param->key = tr2_part_string(p->part, p->row[1]);
	param->value = tr2_part_string(p->part, p->row[2]);
	param->next = p->part->process.params;
	p->part->process.params = param;
	return param->key;
}

static bool parse_row(struct parser *p, enum key list)
{
	uint64_t index = tr2_part_integer(p->row[0], -1);
	struct tr2_node *node;

	if (list == KEY_NODES)
		return parse_node(p);
	if (list == KEY_PARAMS)
		return parse_param(p);
	if (index >= p->nr_nodes)
		return false;
	node = p->nodes[index];
	if (list == KEY_DATA)
		return parse_datum(p, node);
	if (list == KEY_ERRORS)
		return parse_error(p, node);
	if (list == KEY_WAITS)
		return parse_waits(p, node);
	return parse_meter(p, list == KEY_TIMERS ? &node->timers :
						   &node->counters);
}

static bool parse_lists(struct parser *p, const struct tr2_json_token **value)
{
	const struct tr2_json_token *item;

	p->nodes[0] = &p->part->process.node;
	p->depths[0] = 0;
	p->nr_nodes = 1;
	p->nr_categories = 0;
	tr2_json_for_each(item, value[KEY_CATS]) {
		if (item->type != TR2_JSON_STRING ||
		    p->nr_categories == p->max_parts * TR2_TREE_MAX_CATEGORIES)
			return false;
		p->categories[p->nr_categories++] = item;
	}
	for (enum key list = KEY_NODES; list <= KEY_PARAMS; list++) {
		size_t nr = 0;

		tr2_json_for_each(item, value[list]) {
			if (nr == p->max_parts * TR2_TREE_MAX_NODES)
				return false;
			p->rows[nr++] = item;
		}
		/* Values are added at the front, so take those backwards. */
		for (size_t i = 0; i < nr; i++)
			if (!split(p->row, MAX_COLUMNS,
				   p->rows[list == KEY_NODES ? i : nr - 1 - i]) ||
			    !parse_row(p, list))
				return false;
	}
	p->part->process.has_waits = value[KEY_WAITS]->type == TR2_JSON_ARRAY;
	return value[KEY_PROFILE]->type != TR2_JSON_OBJECT ||
	       tr2_samples_parse(p->part, value[KEY_PROFILE], p->nodes,
				 p->nr_nodes);
}

static void parse_end(struct tr2_part *part,
		      const struct tr2_json_token **value)
{
	struct tr2_process *process = &part->process;

	if (value[KEY_EXIT]->type == TR2_JSON_INTEGER) {
		process->end = TR2_END_EXIT;
		process->code = value[KEY_EXIT]->number;
	} else if (value[KEY_SIGNAL]->type == TR2_JSON_INTEGER) {
		process->end = TR2_END_SIGNAL;
		process->code = value[KEY_SIGNAL]->number;
	} else if (value[KEY_EXEC]->type == TR2_JSON_ARRAY) {
		process->end = TR2_END_EXEC;
		if (value[KEY_EXEC]->size > 1)
			process->exec_argv = parse_argv(part, value[KEY_EXEC]);
	} else if (value[KEY_DETACH]->type == TR2_JSON_INTEGER) {
		process->end = TR2_END_DETACH;
		process->background_pid = tr2_part_amount(value[KEY_DETACH], 0);
	} else if (value[KEY_LIVE]->type == TR2_JSON_INTEGER) {
		process->end = TR2_END_DEAD;
		process->at_least = true;
		process->idle = tr2_part_amount(value[KEY_IDLE], 0);
		process->answered = tr2_part_amount(value[KEY_ANSWERED], 0);
		process->busy_since_us = process->node.start_us +
					 tr2_part_amount(value[KEY_BUSY], 0);
	}
}

/* What a reader knew when it wrote the record back. */
static void parse_kept(struct tr2_part *part, const struct tr2_json_token *kept)
{
	const struct tr2_json_token *link =
		tr2_json_get(kept, TR2_TREE_KEY_LINK);
	struct tr2_process *process = &part->process;

	if (tr2_part_amount(tr2_json_get(kept, TR2_TREE_KEY_SEEN), 0))
		process->at_least = false;
	if (tr2_part_amount(tr2_json_get(kept, TR2_TREE_KEY_UNKNOWN), 0))
		process->end = TR2_END_UNKNOWN;
	process->estimated =
		tr2_part_amount(tr2_json_get(kept, TR2_TREE_KEY_ESTIMATED), 0);
	process->inferred =
		tr2_part_amount(tr2_json_get(kept, TR2_TREE_KEY_INFERRED), 0);
	process->background_pid =
		tr2_part_amount(tr2_json_get(kept, TR2_TREE_KEY_BACKGROUND),
				process->background_pid);

	process->request =
		tr2_request_parse(part, tr2_json_get(kept, TR2_TREE_KEY_REQUEST));

	part->place.levels =
		tr2_part_amount(tr2_json_get(kept, TR2_TREE_KEY_UP), 0);
	part->place.spawn_id = tr2_part_amount(
		tr2_json_get(kept, TR2_TREE_KEY_SPAWN), TR2_UNKNOWN);
	if (tr2_json_is(link, TR2_TREE_LINK_INFERRED))
		part->place.link = TR2_LINK_INFERRED;
	else if (tr2_json_is(link, TR2_TREE_LINK_AMBIGUOUS))
		part->place.link = TR2_LINK_AMBIGUOUS;
	part->place.asker =
		tr2_part_string(part, tr2_json_get(kept, TR2_TREE_KEY_ASKER));

	/* The rivals for a pack-objects may not all have been kept. */
	if (!part->place.levels && part->place.link == TR2_LINK_AMBIGUOUS)
		process->link = TR2_LINK_AMBIGUOUS;
}

static void parse_facts(struct tr2_part *part,
			const struct tr2_json_token *object)
{
	struct tr2_fact **tail = &part->process.facts;
	const struct tr2_json_token *key;
	size_t nr = 0;

	tr2_json_for_each_key(key, object) {
		if (key[1].type != TR2_JSON_STRING &&
		    tr2_part_integer(key + 1, -1) < 0)
			continue;
		if (nr++ == TR2_TREE_MAX_FACTS)
			break;
		*tail = tr2_part_alloc(part, sizeof(**tail));
		(*tail)->name = tr2_part_string(part, key);
		(*tail)->mark = tr2_fact_mark((*tail)->name, strlen((*tail)->name));
		part->process.fact_marks |= (*tail)->mark;
		(*tail)->text = tr2_part_string(part, key + 1);
		(*tail)->number = tr2_part_amount(key + 1, 0);
		tail = &(*tail)->next;
	}
}

static void parse_settings(struct tr2_part *part,
			   const struct tr2_json_token *object)
{
	struct tr2_param **tail = &part->process.settings;
	const struct tr2_json_token *key;
	size_t nr = 0;

	tr2_json_for_each_key(key, object) {
		if (key[1].type != TR2_JSON_STRING ||
		    key->len > TR2_TREE_MAX_STRING ||
		    key[1].len > TR2_TREE_MAX_STRING)
			continue;
		if (nr++ == TR2_TREE_MAX_SETTINGS)
			break;
		*tail = tr2_part_alloc(part, sizeof(**tail));
		(*tail)->key = tr2_part_string(part, key);
		(*tail)->value = tr2_part_string(part, key + 1);
		tail = &(*tail)->next;
	}
}

static void parse_process(struct parser *p, const struct tr2_json_token **value)
{
	struct tr2_part *part = p->part;
	struct tr2_process *process = &part->process;
	const char *traceparent = tr2_part_string(part, value[KEY_TP]);
	size_t nr;

	process->first_part = part->number = tr2_part_amount(value[KEY_PART],
							     0);
	process->pid = tr2_part_amount(value[KEY_PID], 0);
	process->argv = parse_argv(part, value[KEY_ARGV]);
	process->version = tr2_part_string(part, value[KEY_VER]);
	process->cmd_name = tr2_part_string(part, value[KEY_CMD]);
	process->mode = tr2_part_string(part, value[KEY_MODE]);
	process->repo = tr2_part_string(part, value[KEY_REPO]);
	if (value[KEY_ALIAS]->size > 1)
		process->alias = parse_argv(part, value[KEY_ALIAS]);
	if (traceparent) {
		struct tr2_traceparent *context =
			tr2_part_alloc(part, sizeof(*context));

		if (!tr2_traceparent_parse(context, traceparent)) {
			process->traceparent = context;
			process->tracestate = tr2_part_string(part,
							      value[KEY_TS]);
		}
	}
	nr = split(p->row, 2, value[KEY_FROM]);
	if (nr)
		process->from_id = tr2_part_amount(p->row[nr - 1], TR2_UNKNOWN);

	if (split(p->row, TR2_TREE_USAGE_NR, value[KEY_RU])) {
		for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
			process->usage[i] = tr2_part_amount(p->row[i], 0);
		process->has_usage = true;
		process->node.cpu_us = process->usage[TR2_TREE_USER_US] +
				       process->usage[TR2_TREE_SYS_US];
	}
	for (size_t i = 0; value[KEY_DROPPED]->size > 1 && i < TR2_DROPPED_NR;
	     i++)
		process->dropped[i] =
			tr2_part_amount(tr2_json_get(value[KEY_DROPPED],
						     tr2_dropped_names[i]),
					0);
	if (value[KEY_FACTS]->type == TR2_JSON_OBJECT)
		parse_facts(part, value[KEY_FACTS]);
	if (value[KEY_SETTINGS]->type == TR2_JSON_OBJECT)
		parse_settings(part, value[KEY_SETTINGS]);
	parse_end(part, value);
	part->written_back = value[KEY_KEPT] != &tr2_json_missing;
	if (value[KEY_KEPT]->size > 1)
		parse_kept(part, value[KEY_KEPT]);
}

struct tr2_part *tr2_record_parse(const struct tr2_json_token *record)
{
	static struct tr2_json_words keys = TR2_JSON_WORDS_INIT(key_names);
	const struct tr2_json_token *value[KEY_NR];
	struct tr2_node *node;
	struct parser p;

	tr2_json_members(&keys, record, value);
	p.all_running = value[KEY_LIVE] != &tr2_json_missing &&
			value[KEY_ALL] == &tr2_json_missing &&
			value[KEY_KEPT] == &tr2_json_missing;
	p.max_parts = value[KEY_KEPT] == &tr2_json_missing ? 1 : MERGED_PARTS;
	if (value[KEY_ALL]->type == TR2_JSON_OBJECT) {
		const struct tr2_json_token *all[KEY_NR];

		tr2_json_members(&keys, value[KEY_ALL], all);
		COPY_ARRAY(value + KEY_DROPPED, all + KEY_DROPPED,
			   KEY_NR - KEY_DROPPED);
	}
	split(p.row, 3, value[KEY_T]);
	p.origin = tr2_part_amount(p.row[0], TR2_UNKNOWN);
	if (value[KEY_SID]->type != TR2_JSON_STRING || p.origin < 0)
		return NULL;

	/* Nearly always enough for one block to hold it all. */
	p.part = tr2_part_new(value[KEY_SID], 2 * sizeof(*p.part) +
						      record->len +
						      20 * record->size);
	node = &p.part->process.node;
	node->start_us = p.origin;
	node->end_us = p.origin + tr2_part_amount(p.row[2], 0);
	p.part->process.monotonic_us = tr2_part_amount(p.row[1], 0);
	parse_process(&p, value);
	if (parse_lists(&p, value))
		return p.part;
	tr2_part_free(p.part);
	return NULL;
}
