#include "git-compat-util.h"
#include "json-writer.h"
#include "string-list.h"
#include "strmap.h"
#include "trace2/export/formats.h"
#include "trace2/export/jw.h"

/*
 * Writes commands back as records of the tree target. Unlike a copy of the
 * input, this is compact and redacted even if that was an event log.
 */

enum list {
	NODES,
	DATA,
	TIMERS,
	COUNTERS,
	ERRORS,
	WAITS,
	LIST_NR
};

static const char *const list_keys[LIST_NR] = {
	[NODES] = TR2_TREE_KEY_NODES,
	[DATA] = TR2_TREE_KEY_DATA,
	[TIMERS] = TR2_TREE_KEY_TIMERS,
	[COUNTERS] = TR2_TREE_KEY_COUNTERS,
	[ERRORS] = TR2_TREE_KEY_ERRORS,
	[WAITS] = TR2_TREE_KEY_WAITS,
};

struct record {
	const struct tr2_process *process;
	struct json_writer lists[LIST_NR];
	struct string_list categories;
	struct json_writer calls, functions, subjects;
	struct strintmap function_indexes;
	int64_t nr_calls;
	/* The numbers of the nodes that the walk is in. */
	int64_t *path, last_number;
	size_t depth, path_alloc;
};

static struct json_writer *begin_item(struct record *r, enum list list)
{
	struct json_writer *jw = &r->lists[list];

	if (!jw->json.len)
		jw_array_begin(jw, 0);
	jw_array_inline_begin_array(jw);
	return jw;
}

static int64_t offset_of(const struct record *r, int64_t us)
{
	return tr2_max(us - r->process->node.start_us, 0);
}

static void add_time(struct record *r, struct json_writer *jw, int64_t us)
{
	jw_array_intmax(jw, offset_of(r, us));
}

static void add_if(struct json_writer *jw, bool known, int64_t value)
{
	if (known)
		jw_array_intmax(jw, value);
	else
		jw_array_null(jw);
}

/* Add "<category>/<rest>" as the index of the category, and the rest. */
static void add_name(struct record *r, struct json_writer *jw, const char *name,
		     size_t len)
{
	char *category = xmemdupz(name, len);
	struct string_list_item *item =
		unsorted_string_list_lookup(&r->categories, category);

	if (!item)
		item = string_list_append(&r->categories, category);
	jw_array_intmax(jw, item - r->categories.items);
	jw_array_string(jw, name + len + !!name[len]);
	free(category);
}

static void add_values(struct record *r, const struct tr2_node *node,
		       int64_t number)
{
	struct json_writer *jw;

	for (const struct tr2_datum *d = node->data; d; d = d->next) {
		jw_array_intmax(jw = begin_item(r, DATA), number);
		add_time(r, jw, d->time_us);
		add_name(r, jw, d->name, strcspn(d->name, "/"));
		if (d->text)
			jw_array_string(jw, d->text);
		else
			jw_array_intmax(jw, d->number);
		if (d->count > 1)
			jw_array_intmax(jw, d->count);
		if (d->count > 1 && d->has_sum)
			jw_array_intmax(jw, d->sum);
		jw_end(jw);
	}
	for (const struct tr2_meter *m = node->timers; m; m = m->next) {
		jw_array_intmax(jw = begin_item(r, TIMERS), number);
		add_name(r, jw, m->name, strcspn(m->name, "/"));
		jw_array_intmax(jw, m->count);
		jw_array_intmax(jw, m->total_us);
		jw_array_intmax(jw, m->min_us);
		jw_array_intmax(jw, m->max_us);
		if (m->running)
			jw_array_intmax(jw, 1);
		jw_end(jw);
	}
	for (const struct tr2_meter *m = node->counters; m; m = m->next) {
		jw_array_intmax(jw = begin_item(r, COUNTERS), number);
		add_name(r, jw, m->name, strcspn(m->name, "/"));
		jw_array_intmax(jw, m->count);
		jw_end(jw);
	}
	for (const struct tr2_error *e = node->errors; e; e = e->next) {
		jw_array_intmax(jw = begin_item(r, ERRORS), number);
		add_time(r, jw, e->time_us);
		jw_array_string(jw, e->message);
		jw_end(jw);
	}
}

static void add_waits(struct record *r, const int64_t *waits, int64_t number)
{
	struct json_writer *jw = begin_item(r, WAITS);

	jw_array_intmax(jw, number);
	for (size_t i = 0; i < TR2_WAIT_NR; i++)
		jw_array_intmax(jw, waits[i]);
	jw_end(jw);
}

static void add_subjects(struct json_writer *jw,
			 const struct tr2_subject *subject, int64_t call)
{
	for (; subject; subject = subject->next) {
		if (!jw->json.len)
			jw_array_begin(jw, 0);
		jw_array_inline_begin_array(jw);
		jw_array_intmax(jw, call);
		jw_array_string(jw, subject->kind);
		jw_array_string(jw, subject->text);
		jw_array_intmax(jw, subject->samples);
		jw_end(jw);
	}
}

static void add_calls(struct record *r, const struct tr2_call *call, int64_t up)
{
	for (; call; call = call->next) {
		int index = strintmap_get(&r->function_indexes, call->name);

		if (index < 0) {
			index = strintmap_get_size(&r->function_indexes);
			strintmap_set(&r->function_indexes, call->name, index);
			jw_array_string(&r->functions, call->name);
		}
		jw_array_inline_begin_array(&r->calls);
		jw_array_intmax(&r->calls, up);
		jw_array_intmax(&r->calls, index);
		jw_array_intmax(&r->calls, call->samples);
		jw_end(&r->calls);
		add_subjects(&r->subjects, call->subjects, ++r->nr_calls);
		add_calls(r, call->callees, r->nr_calls);
	}
}

static void add_profile(struct json_writer *jw, struct record *r)
{
	jw_object_inline_begin_object(jw, TR2_TREE_KEY_PROFILE);
	jw_object_intmax(jw, TR2_TREE_KEY_PERIOD, r->process->sample_period_us);
	jw_object_intmax(jw, TR2_TREE_KEY_BEFORE, r->process->unsampled_us);
	if (r->nr_calls) {
		jw_end(&r->calls);
		jw_end(&r->functions);
		jw_object_sub_jw(jw, TR2_TREE_KEY_CALLS, &r->calls);
		jw_object_sub_jw(jw, TR2_TREE_KEY_FUNCTIONS, &r->functions);
		jw_object_inline_begin_array(jw, TR2_TREE_KEY_BUILDS);
		for (const struct tr2_build *b = r->process->builds; b;
		     b = b->next) {
			jw_array_inline_begin_array(jw);
			jw_array_string(jw, b->module);
			jw_array_string(jw, b->id);
			jw_end(jw);
		}
		jw_end(jw);
	}
	if (r->subjects.json.len) {
		jw_end(&r->subjects);
		jw_object_sub_jw(jw, TR2_TREE_KEY_SUBJECTS, &r->subjects);
	}
	jw_end(jw);
}

static void add_numbers(struct json_writer *jw, const char *key,
			const int64_t *numbers, size_t nr)
{
	jw_object_inline_begin_array(jw, key);
	for (size_t i = 0; i < nr; i++)
		jw_array_intmax(jw, numbers[i]);
	jw_end(jw);
}

static void add_extra(struct record *r, struct json_writer *jw,
		      const struct tr2_node *node)
{
	struct json_writer extra = JSON_WRITER_INIT;

	jw_object_begin(&extra, 0);
	if (node->count != 1 || node->carried ||
	    node->end_us - node->start_us != node->wall_us) {
		jw_object_intmax(&extra, TR2_TREE_KEY_N, node->count);
		jw_object_intmax(&extra, TR2_TREE_KEY_MIN, node->min_us);
		jw_object_intmax(&extra, TR2_TREE_KEY_MAX, node->max_us);
		jw_object_intmax(&extra, TR2_TREE_KEY_END,
				 offset_of(r, node->end_us));
		if (node->spawn)
			jw_object_intmax(&extra, TR2_TREE_KEY_FAILED,
					 node->spawn->failed);
	}
	if (node->unfinished)
		jw_object_intmax(&extra, TR2_TREE_KEY_OPEN, node->unfinished);
	if (node->running) {
		jw_object_intmax(&extra, TR2_TREE_KEY_RUNNING, node->running);
		jw_object_intmax(&extra, TR2_TREE_KEY_SINCE,
				 offset_of(r, node->since_us));
	}
	if (node->carried)
		jw_object_intmax(&extra, TR2_TREE_KEY_CARRIED, 1);
	tr2_jw_string(&extra, TR2_TREE_KEY_READY,
		      node->spawn ? node->spawn->ready : NULL);
	tr2_jw_string(&extra, TR2_TREE_KEY_MSG, node->message);
	jw_end(&extra);
	if (strcmp(extra.json.buf, "{}"))
		jw_array_sub_jw(jw, &extra);
	jw_release(&extra);
}

static void add_node(struct record *r, const struct tr2_node *node)
{
	struct json_writer *jw = begin_item(r, NODES);
	const struct tr2_spawn *spawn = node->spawn;
	bool is_region = node->kind == TR2_NODE_REGION;
	char kind[2] = { is_region ? TR2_TREE_REGION : TR2_TREE_THREAD };

	if (spawn)
		*kind = TR2_TREE_CHILD;
	jw_array_string(jw, kind);
	jw_array_intmax(jw, r->path[r->depth - 1]);
	add_time(r, jw, node->start_us);
	jw_array_intmax(jw, node->wall_us);
	add_if(jw, node->cpu_us != TR2_UNKNOWN, node->cpu_us);

	if (is_region) {
		add_name(r, jw, node->name, node->category_len);
	} else if (spawn) {
		jw_array_string(jw, spawn->class);
		jw_array_inline_begin_array(jw);
		jw_array_argv(jw, spawn->argv);
		jw_end(jw);
		jw_array_intmax(jw, spawn->id);
		add_if(jw, spawn->pid, spawn->pid);
		add_if(jw, node->count > node->unfinished && !spawn->ready,
		       spawn->code);
	} else {
		jw_array_string(jw, node->name);
		add_if(jw, node->tid, node->tid);
	}
	add_extra(r, jw, node);
	jw_end(jw);
}

static void enter_node(const struct tr2_node *node, void *data)
{
	struct record *r = data;

	if (node->process != r->process)
		return;
	if (r->depth) {
		add_node(r, node);
		r->last_number++;
	}
	ALLOC_GROW(r->path, r->depth + 1, r->path_alloc);
	r->path[r->depth++] = r->last_number;
	add_values(r, node, r->last_number);
	if (node->waits && r->process->has_waits)
		add_waits(r, node->waits, r->last_number);
	add_calls(r, node->calls, -r->last_number);
}

static void leave_node(const struct tr2_node *node, void *data)
{
	struct record *r = data;

	r->depth -= node->process == r->process;
}

static void add_end(struct json_writer *jw, const struct tr2_process *process)
{
	static const char *unknown[] = { NULL };

	switch (process->end) {
	case TR2_END_EXIT:
		jw_object_intmax(jw, TR2_TREE_KEY_EXIT, process->code);
		break;
	case TR2_END_SIGNAL:
		jw_object_intmax(jw, TR2_TREE_KEY_SIGNAL, process->code);
		break;
	case TR2_END_EXEC:
		tr2_jw_argv(jw, TR2_TREE_KEY_EXEC,
			    process->exec_argv ? process->exec_argv : unknown);
		break;
	case TR2_END_DETACH:
		jw_object_intmax(jw, TR2_TREE_KEY_DETACH,
				 process->background_pid);
		break;
	case TR2_END_UNKNOWN:
	case TR2_END_RUNNING:
	case TR2_END_DEAD:
		jw_object_intmax(jw, TR2_TREE_KEY_LIVE, 1);
		if (process->idle)
			jw_object_intmax(jw, TR2_TREE_KEY_IDLE, 1);
		if (process->answered)
			jw_object_intmax(jw, TR2_TREE_KEY_ANSWERED, 1);
		break;
	}
}

/* How many parts its sid has beyond that of the process above it, or 0. */
static int levels_up(const struct tr2_process *process)
{
	const struct tr2_node *parent = process->node.parent;
	int levels = 0;

	if (parent && !process->handed_off)
		for (const char *p =
			     process->sid + strlen(parent->process->sid);
		     *p; p++)
			levels += *p == '/';
	return levels;
}

/* Say where the process hangs, unless "from" does. */
static void add_place(struct json_writer *kept,
		      const struct tr2_process *process)
{
	const struct tr2_node *parent = process->node.parent;
	int levels = levels_up(process);

	if (!process->link &&
	    (!levels || (levels == 1 &&
			 (parent->spawn || process->from_id != TR2_UNKNOWN))))
		return;
	if (levels)
		jw_object_intmax(kept, TR2_TREE_KEY_UP, levels);
	if (process->handed_off)
		jw_object_string(kept, TR2_TREE_KEY_ASKER,
				 tr2_sid_last_part(parent->process->sid));
	if (parent && parent->spawn)
		jw_object_intmax(kept, TR2_TREE_KEY_SPAWN, parent->spawn->id);
	if (process->link)
		jw_object_string(kept, TR2_TREE_KEY_LINK,
				 process->link == TR2_LINK_INFERRED ?
					 TR2_TREE_LINK_INFERRED :
					 TR2_TREE_LINK_AMBIGUOUS);
}

/* What the reader has worked out, and the target's own keys cannot say. */
static void add_kept(struct json_writer *jw, const struct tr2_process *process)
{
	jw_object_inline_begin_object(jw, TR2_TREE_KEY_KEPT);
	add_place(jw, process);
	if (process->end == TR2_END_UNKNOWN || process->end == TR2_END_RUNNING)
		jw_object_intmax(jw, TR2_TREE_KEY_UNKNOWN, 1);
	if (process->end == TR2_END_DEAD && !process->at_least)
		jw_object_intmax(jw, TR2_TREE_KEY_SEEN, 1);
	if (process->estimated)
		jw_object_intmax(jw, TR2_TREE_KEY_ESTIMATED, 1);
	if (process->inferred)
		jw_object_intmax(jw, TR2_TREE_KEY_INFERRED, 1);
	if (process->background_pid && process->end != TR2_END_DETACH)
		jw_object_intmax(jw, TR2_TREE_KEY_BACKGROUND,
				 process->background_pid);
	tr2_jw_request(jw, TR2_TREE_KEY_REQUEST, process->request);
	jw_end(jw);
}

static void add_process(struct json_writer *jw,
			const struct tr2_process *process)
{
	const struct tr2_node *node = &process->node;
	const int64_t times[] = { node->start_us, process->monotonic_us,
				  node->wall_us };

	jw_object_intmax(jw, TR2_TREE_KEY_TREE, TR2_TREE_VERSION);
	jw_object_string(jw, TR2_TREE_KEY_SID, process->sid);
	if (process->first_part)
		jw_object_intmax(jw, TR2_TREE_KEY_PART, process->first_part);
	jw_object_intmax(jw, TR2_TREE_KEY_PID, process->pid);
	tr2_jw_string(jw, TR2_TREE_KEY_VER, process->version);
	tr2_jw_argv(jw, TR2_TREE_KEY_ARGV, process->argv);
	tr2_jw_string(jw, TR2_TREE_KEY_CMD, process->cmd_name);
	tr2_jw_string(jw, TR2_TREE_KEY_MODE, process->mode);
	tr2_jw_argv(jw, TR2_TREE_KEY_ALIAS, process->alias);
	tr2_jw_string(jw, TR2_TREE_KEY_REPO, process->repo);
	if (process->from_id != TR2_UNKNOWN)
		add_numbers(jw, TR2_TREE_KEY_FROM, &process->from_id, 1);
	else if (levels_up(process) == 1 && node->parent->spawn)
		add_numbers(jw, TR2_TREE_KEY_FROM, &node->parent->spawn->id, 1);
	tr2_jw_traceparent(jw, TR2_TREE_KEY_TP, process->traceparent);
	tr2_jw_string(jw, TR2_TREE_KEY_TS, process->tracestate);
	add_numbers(jw, TR2_TREE_KEY_T, times, ARRAY_SIZE(times));
	add_end(jw, process);
	add_kept(jw, process);
	if (process->has_usage)
		add_numbers(jw, TR2_TREE_KEY_RU, process->usage,
			    TR2_TREE_USAGE_NR);

	if (process->facts) {
		jw_object_inline_begin_object(jw, TR2_TREE_KEY_FACTS);
		for (const struct tr2_fact *f = process->facts; f; f = f->next)
			tr2_jw_fact(f, jw);
		jw_end(jw);
	}
	if (process->settings) {
		jw_object_inline_begin_object(jw, TR2_TREE_KEY_SETTINGS);
		for (const struct tr2_param *s = process->settings; s; s = s->next)
			jw_object_string(jw, s->key, s->value);
		jw_end(jw);
	}
	if (process->params) {
		jw_object_inline_begin_array(jw, TR2_TREE_KEY_PARAMS);
		for (const struct tr2_param *p = process->params; p;
		     p = p->next) {
			jw_array_inline_begin_array(jw);
			jw_array_string(jw, p->scope ? p->scope : "");
			jw_array_string(jw, p->key);
			if (p->value)
				jw_array_string(jw, p->value);
			else
				jw_array_null(jw);
			jw_end(jw);
		}
		jw_end(jw);
	}
	tr2_jw_dropped(jw, process);
}

static void write_record(const struct tr2_node *node, void *data)
{
	struct record r = { .process = node->process,
			    .categories = STRING_LIST_INIT_DUP,
			    .calls = JSON_WRITER_INIT,
			    .functions = JSON_WRITER_INIT,
			    .subjects = JSON_WRITER_INIT };
	struct json_writer jw = JSON_WRITER_INIT;
	struct strbuf *out = data;

	if (node->kind != TR2_NODE_PROCESS)
		return;
	for (size_t i = 0; i < LIST_NR; i++)
		jw_init(&r.lists[i]);
	if (node->process->has_waits)
		jw_array_begin(&r.lists[WAITS], 0);
	strintmap_init(&r.function_indexes, -1);
	jw_array_begin(&r.calls, 0);
	jw_array_begin(&r.functions, 0);
	tr2_walk(node, enter_node, leave_node, &r);

	jw_object_begin(&jw, 0);
	add_process(&jw, node->process);
	if (r.categories.nr) {
		jw_object_inline_begin_array(&jw, TR2_TREE_KEY_CATS);
		for (size_t i = 0; i < r.categories.nr; i++)
			jw_array_string(&jw, r.categories.items[i].string);
		jw_end(&jw);
	}
	for (size_t i = 0; i < LIST_NR; i++) {
		if (r.lists[i].json.len) {
			jw_end(&r.lists[i]);
			jw_object_sub_jw(&jw, list_keys[i], &r.lists[i]);
		}
		jw_release(&r.lists[i]);
	}
	if (node->process->sample_period_us)
		add_profile(&jw, &r);
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);

	string_list_clear(&r.categories, 0);
	strintmap_clear(&r.function_indexes);
	jw_release(&r.calls);
	jw_release(&r.functions);
	jw_release(&r.subjects);
	free(r.path);
}

static void add_command(struct tr2_export *export,
			const struct tr2_command *command)
{
	/* Children first, as the target writes them. */
	tr2_walk(&command->root->node, NULL, write_record, &export->out);
}

const struct tr2_format tr2_format_tree = {
	.name = "tree",
	.command = add_command,
};
