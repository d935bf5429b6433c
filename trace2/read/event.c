#include "git-compat-util.h"
#include "date.h"
#include "hex-ll.h"
#include "parse.h"
#include "trace2/read/event.h"
#include "trace2/read/part.h"
#include "trace2/read/redact.h"

enum key {
	KEY_EVENT = 1, KEY_SID, KEY_THREAD, KEY_TIME, KEY_T_ABS, KEY_T_REL,
	KEY_NESTING, KEY_CATEGORY, KEY_LABEL, KEY_MSG, KEY_KEY, KEY_VALUE,
	KEY_NAME, KEY_ARGV, KEY_CODE, KEY_CHILD_ID, KEY_PID, KEY_NR
};

/* Only the keys of frequent events; the others are looked up when needed. */
static const char key_names[KEY_NR][16] = {
	"", "event", "sid", "thread", "time", "t_abs", "t_rel",
	"nesting", "category", "label", "msg", "key", "value",
	"name", "argv", "code", "child_id", "pid"
};

#define POOL_BLOCK 2000

/* Where the event itself is kept, among its members. */
#define WHOLE KEY_NR

enum type {
	VERSION = 1, START, EXIT, ATEXIT, SIGNAL, EXEC, EXEC_RESULT, CMD_NAME,
	CMD_MODE, ALIAS, DEF_PARAM, DEF_REPO, CHILD_EXIT, CHILD_READY, TIMER,
	COUNTER,

	/* These happen on a thread. */
	CHILD_START, REGION_ENTER, REGION_LEAVE, DATA, DATA_JSON, PRINTF,
	ERROR_MESSAGE, THREAD_START, THREAD_EXIT, TH_TIMER, TH_COUNTER, TYPE_NR
};

static const char type_names[TYPE_NR][16] = {
	"", "version", "start", "exit", "atexit", "signal", "exec", "exec_result",
	"cmd_name", "cmd_mode", "alias", "def_param", "def_repo", "child_exit",
	"child_ready", "timer", "counter",
	"child_start", "region_enter", "region_leave", "data", "data_json", "printf",
	"error", "thread_start", "thread_exit", "th_timer", "th_counter"
};

/* One repeat of a region, child or thread that has not ended yet. */
struct span {
	struct span *next;
	struct tr2_node *node;
	int64_t start;
	int64_t id; /* a child's id, or a region's nesting */
};

struct thread {
	struct thread *next;
	struct span self, *regions;
	int64_t now;
	unsigned depth;
	uint64_t hidden; /* open regions that were dropped */
	bool announced; /* by thread_start, so thread_exit is due */
	size_t name_len;
	char name[32];
};

/* Text that is replaced again and again, without taking more memory. */
struct cell {
	char *buf;
	size_t alloc;
};

struct datum {
	struct tr2_datum datum;
	struct cell cell;
};

struct tr2_folder {
	struct thread main, *spare_threads;
	struct span *children, *spare_spans;
	struct tr2_error **last_error;
	struct cell last_message;
	bool has_origin;
	unsigned nr_nodes, nr_threads, nr_children, nr_data, nr_meters;
	unsigned nr_errors, nr_params;
};

void tr2_event_init(struct tr2_event *event)
{
	memset(event, 0, sizeof(*event));
	strbuf_init(&event->text, 0);
	event->redact = git_env_bool("GIT_TRACE2_REDACT", 1);
}

void tr2_event_release(struct tr2_event *event)
{
	strbuf_release(&event->text);
}

bool tr2_event_parse(struct tr2_event *event, const struct tr2_json_token *object)
{
	static struct tr2_json_words keys = TR2_JSON_WORDS_INIT(key_names);
	static struct tr2_json_words types = TR2_JSON_WORDS_INIT(type_names);

	tr2_json_members(&keys, object, event->value);
	event->value[WHOLE + BUILD_ASSERT_OR_ZERO(WHOLE < TR2_EVENT_KEYS)] = object;
	event->sid = event->value[KEY_SID];
	event->type = tr2_json_word(&types, event->value[KEY_EVENT]);
	event->is_first = event->type == VERSION;
	return event->sid->type == TR2_JSON_STRING &&
	       event->value[KEY_EVENT]->type == TR2_JSON_STRING;
}

static const struct tr2_json_token *member(const struct tr2_event *event, const char *key)
{
	return tr2_json_get(event->value[WHOLE], key);
}

/* A member that must be a string; empty if it is not. */
static const struct tr2_json_token *string(const struct tr2_event *event, enum key key)
{
	const struct tr2_json_token *token = event->value[key];

	return token->type == TR2_JSON_STRING ? token : &tr2_json_missing;
}

static int64_t seconds(const struct tr2_json_token *token)
{
	if (token->type == TR2_JSON_REAL && token->number <= TR2_MAX_AMOUNT)
		return tr2_max(token->number, 0);
	if (token->type == TR2_JSON_INTEGER &&
	    (uint64_t)token->number <= TR2_MAX_AMOUNT / 1000000)
		return token->number * 1000000;
	return TR2_UNKNOWN;
}

/* The value of `nr` digits, or -1. */
static int digits(const char *p, int nr)
{
	int value = 0;

	while (nr--) {
		unsigned digit = (unsigned char)*p++ - '0';

		if (digit > 9)
			return -1;
		value = value * 10 + digit;
	}
	return value;
}

/* "2019-04-08T19:16:10.507018Z", of which the minute rarely changes. */
static int64_t parse_time(struct tr2_event *event)
{
	const struct tr2_json_token *time = string(event, KEY_TIME);
	const char *p = time->text;
	int second, micro = 0;

	if (time->len < strlen("2019-04-08T19:16:10"))
		return TR2_UNKNOWN;
	if (memcmp(event->minute, p, sizeof(event->minute))) {
		struct tm tm = {
			.tm_year = digits(p, 4) - 1900,
			.tm_mon = digits(p + 5, 2) - 1,
			.tm_mday = digits(p + 8, 2),
			.tm_hour = digits(p + 11, 2),
			.tm_min = digits(p + 14, 2),
		};

		memcpy(event->minute, p, sizeof(event->minute));
		event->minute_us = (int64_t)tm_to_time_t(&tm) * 1000000;
	}
	second = digits(p + 17, 2);
	if (time->len > 26)
		micro = digits(p + 20, 6);
	if (second < 0 || micro < 0 || event->minute_us < 0)
		return TR2_UNKNOWN;
	return event->minute_us + second * 1000000 + micro;
}

int64_t tr2_sid_pid(const char *sid, const char *end)
{
	int64_t pid = 0;

	if (end - sid < 10 || end[-10] != '-' || end[-9] != 'P')
		return 0;
	for (const char *p = end - 8; p < end; p++) {
		if (hexval(*p) > 15)
			return 0;
		pid = pid << 4 | hexval(*p);
	}
	return pid;
}

struct tr2_part *tr2_event_new_part(const struct tr2_event *event)
{
	struct tr2_part *part = tr2_part_new(event->sid, POOL_BLOCK);
	struct tr2_process *process = &part->process;

	part->folder = tr2_part_alloc(part, sizeof(*part->folder));
	part->folder->main.self.node = &process->node;
	process->from_events = true;
	process->argv = tr2_part_alloc(part, sizeof(*process->argv));
	process->pid = tr2_sid_pid(process->sid, process->sid + part->sid_len);
	return part;
}

static void clean(struct tr2_event *event, const struct tr2_json_token *token)
{
	tr2_redact_text(&event->text, token, event->redact);
}

/* A redacted copy of a string; NULL for anything else. */
static const char *keep(struct tr2_event *event, struct tr2_part *part,
			const struct tr2_json_token *token)
{
	if (token->type != TR2_JSON_STRING)
		return NULL;
	clean(event, token);
	return mem_pool_strdup(&part->pool, event->text.buf);
}

static const char *keep_in(struct tr2_event *event, struct tr2_part *part,
			   const struct tr2_json_token *token, struct cell *cell)
{
	clean(event, token);
	if (event->text.len >= cell->alloc) {
		cell->alloc = tr2_max(event->text.len + 1, 2 * cell->alloc);
		cell->buf = mem_pool_alloc(&part->pool, cell->alloc);
	}
	return memcpy(cell->buf, event->text.buf, event->text.len + 1);
}

/* The command line of the event, after `first` unless that is NULL. */
static const char **keep_argv(struct tr2_event *event, struct tr2_part *part,
			      const char *first, size_t limit)
{
	struct strbuf *text = &event->text;
	size_t nr = tr2_redact_argv(text, event->value[KEY_ARGV], limit, event->redact);
	const char **argv = tr2_part_alloc(part, (nr + 2) * sizeof(*argv) + text->len);
	const char *arg = memcpy(argv + nr + 2, text->buf, text->len);

	argv[0] = first;
	for (size_t i = 0; i < nr; i++, arg += strlen(arg) + 1)
		argv[i + !!first] = arg;
	return argv;
}

static bool is_pair(const char *name, const struct tr2_json_token *first,
		    const struct tr2_json_token *second)
{
	if (*name != *first->text && first->len)
		return false;
	if (strncmp(name, first->text, first->len) || name[first->len] != '/')
		return false;
	name += first->len + 1;
	return !strncmp(name, second->text, second->len) && !name[second->len];
}

/* NULL if the process has all the nodes that it may have. */
static struct tr2_node *add_node(struct tr2_part *part, struct tr2_node *parent,
				 enum tr2_node_kind kind, int64_t now)
{
	if (part->folder->nr_nodes == TR2_TREE_MAX_NODES)
		return NULL;
	part->folder->nr_nodes++;
	return tr2_part_add_node(part, parent, kind, now);
}

static struct tr2_node *innermost(const struct thread *thread)
{
	return thread->regions ? thread->regions->node : thread->self.node;
}

static void push_span(struct tr2_part *part, struct span **list,
		      struct tr2_node *node, int64_t now, int64_t id)
{
	struct span *span = part->folder->spare_spans;

	if (span)
		part->folder->spare_spans = span->next;
	else
		span = tr2_part_alloc(part, sizeof(*span));
	*span = (struct span){ *list, node, now, id };
	*list = span;
}

/*
 * End a repeat that Git says took `wall`, or TR2_UNKNOWN; return its end.
 *
 * An event is stamped a little after Git has read its own clock. Taking the
 * earlier of the two starts that this gives makes all spans nest. In a brief
 * log `now` is only the latest time that we know of, so take the later one.
 */
static int64_t end_span(struct tr2_part *part, const struct span *span,
			int64_t now, int64_t wall)
{
	struct tr2_node *node = span->node;
	int64_t start = span->start;

	if (wall < 0)
		wall = tr2_max(now - start, 0);
	else if (part->process.estimated)
		start = tr2_max(start, now - wall);
	else if (now - wall >= node->parent->start_us)
		start = tr2_min(start, now - wall);
	start = tr2_min(start, TR2_MAX_AMOUNT);

	if (!node->count++) {
		node->start_us = node->end_us = start;
		node->min_us = wall;
	}
	node->end_us = tr2_max(node->end_us, start + wall);
	node->wall_us = tr2_sum(node->wall_us, wall);
	node->min_us = tr2_min(node->min_us, wall);
	node->max_us = tr2_max(node->max_us, wall);
	return tr2_max(now, start + wall);
}

static int64_t pop_span(struct tr2_part *part, struct span **list, int64_t now,
			int64_t wall)
{
	struct span *span = *list;

	*list = span->next;
	span->next = part->folder->spare_spans;
	part->folder->spare_spans = span;
	return end_span(part, span, now, wall);
}

/* Close the spans that come before `stop`, whose ends were never reported. */
static unsigned abandon(struct tr2_part *part, struct span **list,
			const struct span *stop, int64_t now)
{
	unsigned nr = 0;

	for (; *list != stop; nr++) {
		(*list)->node->unfinished++;
		pop_span(part, list, now, TR2_UNKNOWN);
	}
	return nr;
}

static void enter_region(struct tr2_event *event, struct tr2_part *part,
			 struct thread *thread)
{
	const struct tr2_json_token *category = string(event, KEY_CATEGORY);
	const struct tr2_json_token *label = event->value[KEY_LABEL];
	struct tr2_node *parent = innermost(thread), *node = NULL;
	struct tr2_json_token message;

	/* A region with no label has its message as one. */
	if (label->type != TR2_JSON_STRING) {
		clean(event, string(event, KEY_MSG));
		message.text = event->text.buf;
		message.len = event->text.len;
		label = &message;
	}
	if (thread->hidden || thread->depth == TR2_TREE_MAX_DEPTH)
		goto drop;
	for (node = parent->children; node; node = node->next)
		if (node->category_len == category->len && node->kind == TR2_NODE_REGION &&
		    is_pair(node->name, category, label))
			break;
	if (!node) {
		node = add_node(part, parent, TR2_NODE_REGION, thread->now);
		if (!node)
			goto drop;
		node->name = tr2_part_pair(part, category, label);
		node->category_len = category->len;
		if (label != &message && event->value[KEY_MSG]->len)
			node->message = keep(event, part, event->value[KEY_MSG]);
	}
	thread->depth++;
	push_span(part, &thread->regions, node, thread->now,
		  tr2_integer(event->value[KEY_NESTING], 0));
	return;

drop:
	thread->hidden++;
	part->process.dropped[TR2_DROPPED_REGIONS]++;
}

/*
 * Git leaves whatever is on top of its stack, so after a leaked region the
 * name in the event is right but t_rel belongs to a region further in.
 */
static void leave_region(struct tr2_event *event, struct tr2_part *part,
			 struct thread *thread)
{
	const struct tr2_json_token *label = string(event, KEY_LABEL);
	int64_t wall = seconds(event->value[KEY_T_REL]);
	struct span *span = thread->regions;
	unsigned leaked;

	if (thread->hidden) {
		thread->hidden--;
		return;
	}
	while (span && !is_pair(span->node->name, string(event, KEY_CATEGORY), label))
		span = span->next;
	if (!span && !(span = thread->regions))
		return;

	leaked = abandon(part, &thread->regions, span, thread->now);
	if (leaked || span->id != tr2_integer(event->value[KEY_NESTING], 0))
		wall = part->process.estimated ?
			       tr2_max(wall, thread->now - span->start) :
			       TR2_UNKNOWN;
	thread->depth -= leaked + 1;
	thread->now = pop_span(part, &thread->regions, thread->now, wall);
}

/* The node that one more equal sibling of `like` folds into, or NULL. */
static struct tr2_node *fold_target(const struct tr2_node *like, unsigned apart)
{
	struct tr2_node *latest = NULL;
	unsigned nr = 0;

	for (struct tr2_node *node = like->parent->children; node; node = node->next) {
		if (node->kind != like->kind || strcmp(node->name, like->name) ||
		    (node->spawn && strcmp(node->spawn->class, like->spawn->class)))
			continue;
		if (!nr++)
			latest = node;
		if (nr > apart)
			return latest;
	}
	return NULL;
}

static void describe_child(struct tr2_event *event, struct tr2_part *part,
			   struct tr2_node *node)
{
	const char *hook = tr2_part_string(part, member(event, "hook_name"));

	node->spawn->class = hook ? mem_pool_strfmt(&part->pool, "hook:%s", hook) :
				    tr2_part_string(part, member(event, "child_class"));
	node->spawn->argv = keep_argv(event, part, NULL, TR2_TREE_MAX_CHILD_ARGV);
	tr2_part_name_child(part, node);
}

static struct tr2_node *child_node(struct tr2_event *event, struct tr2_part *part,
				   struct thread *thread, int64_t id)
{
	struct tr2_node *parent = innermost(thread), *node = NULL;

	/* Millions may fold into one node, and must leave nothing behind. */
	if (part->folder->nr_nodes > TR2_TREE_CHILDREN_APART) {
		struct tr2_part *draft = tr2_part_new(&tr2_json_missing, POOL_BLOCK);

		node = tr2_part_add_node(draft, &draft->process.node, TR2_NODE_CHILD, 0);
		node->parent = parent;
		describe_child(event, draft, node);
		node = fold_target(node, TR2_TREE_CHILDREN_APART);
		tr2_part_free(draft);
	}
	if (!node && (node = add_node(part, parent, TR2_NODE_CHILD, thread->now))) {
		node->spawn->id = id;
		describe_child(event, part, node);
	}
	return node;
}

static void start_child(struct tr2_event *event, struct tr2_part *part,
			struct thread *thread)
{
	struct tr2_folder *folder = part->folder;
	int64_t id = tr2_integer(event->value[KEY_CHILD_ID], 0);
	struct tr2_node *node = NULL;

	if (folder->nr_children < TR2_TREE_MAX_RUNNING)
		node = child_node(event, part, thread, id);
	if (!node) {
		part->process.dropped[TR2_DROPPED_CHILDREN]++;
		return;
	}
	folder->nr_children++;
	push_span(part, &folder->children, node, thread->now, id);
}

static void end_child(struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_folder *folder = part->folder;
	int64_t id = tr2_integer(event->value[KEY_CHILD_ID], 0);
	int64_t code = tr2_integer(event->value[KEY_CODE], 0);
	struct span **span = &folder->children;
	struct tr2_spawn *spawn;

	while (*span && (*span)->id != id)
		span = &(*span)->next;
	if (!*span)
		return;
	spawn = (*span)->node->spawn;
	if (spawn->id == id) {
		spawn->pid = tr2_integer(event->value[KEY_PID], 0);
		if (event->type == CHILD_READY)
			spawn->ready = keep(event, part, member(event, "ready"));
	}
	if (code) {
		spawn->code = code;
		spawn->failed++;
	}
	folder->nr_children--;
	folder->main.now = pop_span(part, span, folder->main.now,
				    seconds(event->value[KEY_T_REL]));
}

int64_t tr2_event_running_child(const struct tr2_part *part)
{
	const struct span *span = part->folder ? part->folder->children : NULL;

	return span && !span->next && !part->done ? span->node->spawn->id : TR2_UNKNOWN;
}

/* Find the thread of the event; any event may be its first. */
static struct thread *find_thread(struct tr2_event *event, struct tr2_part *part)
{
	const struct tr2_json_token *name = string(event, KEY_THREAD);
	struct tr2_folder *folder = part->folder;
	struct tr2_node like = { .kind = TR2_NODE_THREAD }, *node = NULL;
	struct thread *thread;
	size_t len = tr2_min(name->len, sizeof(thread->name));

	if (!len || (len == 4 && !memcmp(name->text, "main", 4)))
		return &folder->main;
	for (thread = folder->main.next; thread; thread = thread->next)
		if (thread->name_len == len && !memcmp(thread->name, name->text, len))
			return thread;

	clean(event, name);
	like.name = strchr(event->text.buf, ':');
	like.name = like.name ? like.name + 1 : event->text.buf;
	like.parent = innermost(&folder->main);
	if (folder->nr_threads < TR2_TREE_MAX_RUNNING &&
	    !(node = fold_target(&like, TR2_TREE_THREADS_APART)) &&
	    (node = add_node(part, like.parent, TR2_NODE_THREAD, folder->main.now)))
		node->name = mem_pool_strdup(&part->pool, like.name);
	if (!node) {
		part->process.dropped[TR2_DROPPED_THREADS] += event->type == THREAD_START;
		part->process.dropped[TR2_DROPPED_REGIONS] += event->type == REGION_ENTER;
		part->process.dropped[TR2_DROPPED_CHILDREN] += event->type == CHILD_START;
		return NULL;
	}

	thread = folder->spare_threads;
	if (thread)
		folder->spare_threads = thread->next;
	else
		thread = tr2_part_alloc(part, sizeof(*thread));
	*thread = (struct thread){
		.next = folder->main.next,
		.self = { .node = node, .start = folder->main.now },
		.now = folder->main.now,
		.announced = event->type == THREAD_START,
		.name_len = len,
	};
	memcpy(thread->name, name->text, len);
	folder->main.next = thread;
	folder->nr_threads++;
	return thread;
}

static void end_thread(struct tr2_part *part, struct thread *thread, int64_t wall)
{
	struct tr2_folder *folder = part->folder;
	struct thread **link = &folder->main.next;

	abandon(part, &thread->regions, NULL, thread->now);
	end_span(part, &thread->self, thread->now, wall);
	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	thread->next = folder->spare_threads;
	folder->spare_threads = thread;
	folder->nr_threads--;
}

/* Whether the text is an integer as printf() would write it. */
static bool parse_integer(const struct tr2_json_token *token, int64_t *value)
{
	const char *p = token->text, *end = p + token->len;
	bool negative = p < end && *p == '-';

	p += negative;
	if (p == end || end - p > TR2_TREE_MAX_DIGITS ||
	    (*p == '0' && token->len > 1))
		return false;
	for (*value = 0; p < end; p++) {
		if (!isdigit(*p))
			return false;
		*value = *value * 10 + (negative ? '0' - *p : *p - '0');
	}
	return true;
}

static void add_datum(struct tr2_event *event, struct tr2_part *part,
		      struct thread *thread)
{
	static const struct tr2_json_token printf_name[] = {
		{ .text = "printf", .len = 6 }, { .text = "msg", .len = 3 }
	};
	bool is_printf = event->type == PRINTF;
	const struct tr2_json_token *category = is_printf ? printf_name : string(event, KEY_CATEGORY);
	const struct tr2_json_token *key = is_printf ? printf_name + 1 : string(event, KEY_KEY);
	const struct tr2_json_token *value = event->value[is_printf ? KEY_MSG : KEY_VALUE];
	struct tr2_datum **link = &innermost(thread)->data, *datum;

	while (*link && !is_pair((*link)->name, category, key))
		link = &(*link)->next;
	datum = *link;
	if (!datum) {
		if (part->folder->nr_data == TR2_TREE_MAX_DATA) {
			part->process.dropped[TR2_DROPPED_DATA]++;
			return;
		}
		part->folder->nr_data++;
		*link = datum = tr2_part_alloc(part, sizeof(struct datum));
		datum->name = tr2_part_pair(part, category, key);
		datum->time_us = thread->now;
		datum->has_sum = true;
	}
	datum->count++;
	if (parse_integer(value, &datum->number)) {
		datum->text = NULL;
		datum->sum = tr2_sum(datum->sum, datum->number);
		return;
	}
	datum->number = 0;
	datum->has_sum = false;
	datum->text = keep_in(event, part, value,
			      &container_of(datum, struct datum, datum)->cell);
}

static void add_meter(struct tr2_event *event, struct tr2_part *part, struct tr2_node *node)
{
	const struct tr2_json_token *category = string(event, KEY_CATEGORY);
	bool is_timer = event->type == TIMER || event->type == TH_TIMER;
	struct tr2_meter **link = is_timer ? &node->timers : &node->counters;
	struct tr2_meter meter = {
		.count = tr2_amount(member(event, is_timer ? "intervals" : "count"), 0),
		.total_us = tr2_max(seconds(member(event, "t_total")), 0),
		.min_us = tr2_max(seconds(member(event, "t_min")), 0),
		.max_us = tr2_max(seconds(member(event, "t_max")), 0),
	};

	while (*link && !is_pair((*link)->name, category, string(event, KEY_NAME)))
		link = &(*link)->next;
	if (!*link) {
		if (part->folder->nr_meters == TR2_TREE_MAX_DATA)
			return;
		part->folder->nr_meters++;
		*link = tr2_part_alloc(part, sizeof(meter));
		(*link)->name = tr2_part_pair(part, category, string(event, KEY_NAME));
	}
	/* What a process reports after a fork includes what it did before. */
	if (node->kind == TR2_NODE_PROCESS)
		(*link)->count = (*link)->total_us = 0;
	tr2_meter_add(*link, &meter);
}

static void add_error(struct tr2_event *event, struct tr2_part *part,
		      struct thread *thread)
{
	struct tr2_folder *folder = part->folder;
	struct tr2_error **link = &innermost(thread)->errors, *error;

	/* The last one is often the cause of death: it takes the last place. */
	if (folder->nr_errors < TR2_TREE_MAX_ERRORS) {
		error = tr2_part_alloc(part, sizeof(*error));
		folder->last_message.alloc = 0;
		folder->nr_errors++;
	} else {
		error = *folder->last_error;
		*folder->last_error = NULL;
		part->process.dropped[TR2_DROPPED_ERRORS]++;
	}
	while (*link)
		link = &(*link)->next;
	*link = error;
	folder->last_error = link;
	error->time_us = thread->now;
	error->message = keep_in(event, part, string(event, KEY_MSG), &folder->last_message);
}

static void add_param(struct tr2_event *event, struct tr2_part *part)
{
	const struct tr2_json_token *key = member(event, "param");
	struct tr2_param **link = &part->process.params;

	if (key->type != TR2_JSON_STRING)
		return;
	if (part->folder->nr_params == TR2_TREE_MAX_PARAMS) {
		part->process.dropped[TR2_DROPPED_PARAMS]++;
		return;
	}
	part->folder->nr_params++;
	while (*link)
		link = &(*link)->next;
	*link = tr2_part_alloc(part, sizeof(**link));
	(*link)->scope = keep(event, part, member(event, "scope"));
	(*link)->key = keep(event, part, key);
	(*link)->value = keep(event, part, event->value[KEY_VALUE]);
	if ((*link)->value && event->redact && tr2_secret_is_key(key->text, key->len))
		(*link)->value = TR2_REDACTED;
}

static void apply_to_thread(struct tr2_event *event, struct tr2_part *part)
{
	struct thread *main_thread = &part->folder->main, *thread = find_thread(event, part);

	if (!thread)
		return;
	if (!part->process.estimated || event->value[KEY_T_ABS]->len)
		thread->now = tr2_max(thread->now, main_thread->now);

	/* Work after atexit is that of a fork, which has the same sid. */
	if (part->done && thread == main_thread && part->process.end == TR2_END_EXIT) {
		part->done = false;
		part->process.end = TR2_END_DETACH;
	}

	switch (event->type) {
	case REGION_ENTER:
		enter_region(event, part, thread);
		break;
	case REGION_LEAVE:
		leave_region(event, part, thread);
		break;
	case CHILD_START:
		start_child(event, part, thread);
		break;
	case DATA:
	case DATA_JSON:
	case PRINTF:
		add_datum(event, part, thread);
		break;
	case ERROR_MESSAGE:
		add_error(event, part, thread);
		break;
	case THREAD_EXIT:
		if (thread != main_thread)
			end_thread(part, thread, seconds(event->value[KEY_T_REL]));
		break;
	case TH_TIMER:
	case TH_COUNTER:
		if (thread != main_thread)
			add_meter(event, part, thread->self.node);
		break;
	}
}

static void apply_to_process(struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_process *process = &part->process;
	const struct tr2_json_token **value = event->value;

	switch (event->type) {
	case VERSION:
		process->version = tr2_part_string(part, member(event, "exe"));
		break;
	case START:
		process->argv = keep_argv(event, part, NULL, TR2_TREE_MAX_ARGV);
		break;
	case EXIT:
	case ATEXIT:
		process->end = TR2_END_EXIT;
		process->code = tr2_integer(value[KEY_CODE], 0);
		part->done = event->type == ATEXIT;
		break;
	case SIGNAL:
		process->end = TR2_END_SIGNAL;
		process->code = tr2_integer(member(event, "signo"), 0);
		part->done = true;
		break;
	case EXEC:
		process->end = TR2_END_EXEC;
		process->exec_argv = keep_argv(event, part, NULL, TR2_TREE_MAX_ARGV);
		break;
	case EXEC_RESULT:
		process->end = TR2_END_UNKNOWN;
		process->exec_argv = NULL;
		break;
	case CMD_NAME:
		process->cmd_name = tr2_part_string(part, value[KEY_NAME]);
		break;
	case CMD_MODE:
		process->mode = tr2_part_string(part, value[KEY_NAME]);
		break;
	case ALIAS:
		process->alias = keep_argv(event, part,
					   keep(event, part, member(event, "alias")),
					   TR2_TREE_MAX_ARGV);
		break;
	case DEF_PARAM:
		add_param(event, part);
		break;
	case DEF_REPO:
		if (!process->repo)
			process->repo = keep(event, part, member(event, "worktree"));
		break;
	case CHILD_EXIT:
	case CHILD_READY:
		end_child(event, part);
		break;
	case TIMER:
	case COUNTER:
		add_meter(event, part, &process->node);
		break;
	}
}

/* Move the clock of the process, which is that of its main thread. */
static void advance(struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_folder *folder = part->folder;
	struct tr2_node *node = &part->process.node;
	int64_t now = parse_time(event), t_abs = seconds(event->value[KEY_T_ABS]);

	if (now < 0)
		part->process.estimated = true;
	if (!folder->has_origin && !folder->nr_nodes && (now >= 0 || t_abs >= 0)) {
		if (now < 0)
			now = folder->main.now;
		if (t_abs >= 0 || !node->start_us)
			node->start_us = tr2_max(now - tr2_max(t_abs, 0), 0);
		folder->has_origin = t_abs >= 0;
	}
	if (t_abs >= 0 && (now < 0 || event->type == ATEXIT || event->type == SIGNAL))
		now = node->start_us + t_abs;
	if (now >= 0)
		folder->main.now = now;
}

void tr2_event_apply(struct tr2_event *event, struct tr2_part *part)
{
	advance(event, part);
	if (event->type >= CHILD_START)
		apply_to_thread(event, part);
	else
		apply_to_process(event, part);
	part->process.node.end_us = tr2_max(part->folder->main.now,
					    part->process.node.start_us);
}

void tr2_event_finish(struct tr2_part *part)
{
	struct thread *main_thread = &part->folder->main;
	struct tr2_node *node = &part->process.node;

	while (main_thread->next) {
		struct thread *thread = main_thread->next;

		/* Most workers never say that they start or that they end. */
		if (thread->announced || thread->regions) {
			thread->self.node->unfinished++;
			thread->now = node->end_us;
		}
		end_thread(part, thread, TR2_UNKNOWN);
	}
	abandon(part, &main_thread->regions, NULL, node->end_us);
	abandon(part, &part->folder->children, NULL, node->end_us);
}
