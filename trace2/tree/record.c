#include "git-compat-util.h"
#include "trace2/tree/facts.h"
#include "trace2/tree/record.h"

/* No node takes more, even with a category that is new. */
#define MAX_NODE_LEN (4 * TR2_TREE_MAX_STRING)

void tr2_record_set(struct tr2_record *record, enum tr2_record_member member,
		    const struct tr2_text *json)
{
	size_t old_len = record->member_len[member];
	char *at = record->members;

	if (json->overflow ||
	    record->members_len - old_len + json->len > sizeof(record->members))
		return;
	for (size_t i = 0; i < (size_t)member; i++)
		at += record->member_len[i];
	memmove(at + json->len, at + old_len,
		record->members + record->members_len - at - old_len);
	memcpy(at, json->buf, json->len);
	record->member_len[member] = json->len;
	record->members_len += json->len - old_len;
}

void tr2_record_set_string(struct tr2_record *record,
			   enum tr2_record_member member, const char *value)
{
	char buf[TR2_TREE_MAX_STRING];
	struct tr2_text json = TR2_TEXT_INIT(buf);

	tr2_text_add_string(&json, NULL, value);
	tr2_record_set(record, member, &json);
}

void tr2_record_set_argv(struct tr2_record *record,
			 enum tr2_record_member member, const char *first,
			 const char **argv)
{
	char buf[TR2_TREE_MAX_ARGV];
	struct tr2_text json = TR2_TEXT_INIT(buf);

	tr2_text_add_argv(&json, first, argv, sizeof(buf));
	tr2_record_set(record, member, &json);
}

void tr2_record_set_sid(struct tr2_record *record, const char *sid)
{
	char buf[TR2_TREE_MAX_SID];
	struct tr2_text json = TR2_TEXT_INIT(buf);
	size_t room = sizeof(buf) - strlen("\"" TR2_TREE_ELLIPSIS "\"");
	bool cut = false;

	/* The last parts tie a process to its parent, so give up the first. */
	for (;;) {
		tr2_text_reset(&json);
		tr2_text_add_raw(&json, cut ? "\"" TR2_TREE_ELLIPSIS : "\"");
		if (!sid[tr2_text_add_escaped(&json, sid, strlen(sid), room)])
			break;
		sid = strchrnul(sid + strlen(sid) / 2, '/');
		cut = true;
	}
	tr2_text_add_raw(&json, "\"");
	tr2_record_set(record, TR2_RECORD_SID, &json);
}

/* Write a comma, unless this is the first in its array or object. */
static void next(struct tr2_text *out)
{
	char last = out->buf[out->len - 1];

	if (last != '[' && last != '{' && last != ':')
		tr2_text_add(out, ",", 1);
}

static void put(struct tr2_text *out, const char *json)
{
	next(out);
	tr2_text_add_raw(out, json);
}

static void put_key(struct tr2_text *out, const char *key)
{
	put(out, "\"");
	tr2_text_add_raw(out, key);
	tr2_text_add(out, "\":", 2);
}

static void put_int(struct tr2_text *out, int64_t value)
{
	next(out);
	tr2_text_add_int(out, value);
}

static void put_int_if(struct tr2_text *out, bool known, int64_t value)
{
	if (known)
		put_int(out, value);
	else
		put(out, "null");
}

static void put_member(struct tr2_text *out, const char *key, int64_t value)
{
	put_key(out, key);
	tr2_text_add_int(out, value);
}

static void put_string(struct tr2_text *out, const struct tr2_tree *tree,
		       struct tr2_tree_string string)
{
	next(out);
	tr2_text_add(out, tree->text + string.offset, string.len);
}

/*
 * Open a member or an element that close_unless_empty() takes back if nothing
 * is put into it.
 */
static size_t open_optional(struct tr2_text *out, const char *opening)
{
	size_t mark = out->len;

	put(out, opening);
	return mark;
}

static void close_unless_empty(struct tr2_text *out, size_t mark,
			       const char *closing)
{
	char last = out->buf[out->len - 1];

	if (last == '[' || last == '{')
		out->len = mark;
	else
		tr2_text_add_raw(out, closing);
}

/* A thread reads the clock before it gets the lock, maybe in the last part. */
static uint64_t since_start(const struct tr2_record *record, uint64_t time)
{
	return time > record->start ? time - record->start : 0;
}

static void write_process(struct tr2_text *out, const struct tr2_record *record)
{
	static const char member_keys[TR2_RECORD_MEMBER_NR][6] = {
		[TR2_RECORD_SID] = "sid",
		[TR2_RECORD_VERSION] = "ver",
		[TR2_RECORD_FROM] = "from",
		[TR2_RECORD_TRACEPARENT] = "tp",
		[TR2_RECORD_TRACESTATE] = "ts",
		[TR2_RECORD_ARGV] = "argv",
		[TR2_RECORD_COMMAND] = "cmd",
		[TR2_RECORD_MODE] = "mode",
		[TR2_RECORD_ALIAS] = "alias",
		[TR2_RECORD_REPOSITORY] = "repo",
	};
	static const char end_keys[][7] = {
		[TR2_RECORD_EXIT] = "exit",
		[TR2_RECORD_SIGNAL] = "signal",
		[TR2_RECORD_DETACH] = "detach",
		[TR2_RECORD_EXEC] = "exec",
		[TR2_RECORD_LIVE] = "live",
	};
	const char *member = record->members;

	tr2_text_add_raw(out, TR2_TREE_MAGIC);
	put_int(out, TR2_TREE_VERSION);
	for (size_t i = 0; i < TR2_RECORD_MEMBER_NR;
	     member += record->member_len[i++]) {
		if (!record->member_len[i])
			continue;
		put_key(out, member_keys[i]);
		tr2_text_add(out, member, record->member_len[i]);
	}
	put_member(out, "pid", record->pid);
	if (record->part)
		put_member(out, "part", record->part);

	put(out, "\"t\":[");
	put_int(out, record->unix_origin + record->start);
	put_int(out, record->monotonic_origin ?
			     record->monotonic_origin + record->start :
			     0);
	put_int(out, since_start(record, record->end));
	tr2_text_add_raw(out, "]");

	put_key(out, end_keys[record->how]);
	if (record->how == TR2_RECORD_EXEC)
		tr2_text_add_argv(out, NULL, record->exec_argv,
				  TR2_TREE_MAX_ARGV);
	else
		put_int(out, record->how == TR2_RECORD_LIVE ? 1 : record->code);

	put(out, "\"ru\":[");
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		put_int(out, record->usage[i]);
	tr2_text_add_raw(out, "]");
}

static void write_extra(struct tr2_text *out, const struct tr2_record *record,
			const struct tr2_tree *tree,
			const struct tr2_tree_node *node)
{
	size_t mark = open_optional(out, "{");

	if (node->count != 1 || node->carried) {
		put_member(out, "n", node->count);
		put_member(out, "min", node->min);
		put_member(out, "max", node->max);
		put_member(out, "end", since_start(record, node->end));
		if (node->failed)
			put_member(out, "failed", node->failed);
	}
	if (node->unfinished)
		put_member(out, "open", node->unfinished);
	if (node->running) {
		put_member(out, "running", node->running);
		if (node->count != 1)
			put_member(out, "since",
				   since_start(record, node->latest_start));
	}
	if (node->carried)
		put_member(out, "carried", 1);
	if (node->ready) {
		put_key(out, "ready");
		tr2_text_add_string(out, NULL, node->ready);
	}
	if (node->kind == TR2_TREE_REGION && node->detail.len) {
		put_key(out, "msg");
		put_string(out, tree, node->detail);
	}
	close_unless_empty(out, mark, "}");
}

static void write_node(struct tr2_text *out, const struct tr2_record *record,
		       const struct tr2_tree *tree,
		       const struct tr2_tree_node *node)
{
	char opening[] = "[\"?\"";

	opening[2] = node->kind;
	put(out, opening);
	put_int(out, node->parent);
	put_int(out, since_start(record, node->start));
	put_int(out, node->wall);
	put_int_if(out, node->cpu >= 0, node->cpu / 1000);
	if (node->kind == TR2_TREE_REGION)
		put_int(out, node->category);
	put_string(out, tree, node->name);

	if (node->kind == TR2_TREE_CHILD) {
		int pid = record->how == TR2_RECORD_LIVE && node->unfinished ?
				  node->latest_pid :
				  node->pid;

		put_string(out, tree, node->detail);
		put_int(out, node->id);
		put_int_if(out, pid, pid);
		put_int_if(out, node->count > node->unfinished && !node->ready,
			   node->code);
	} else if (node->kind == TR2_TREE_THREAD) {
		put_int_if(out, node->pid, node->pid);
	}
	write_extra(out, record, tree, node);
	tr2_text_add_raw(out, "]");
}

static void write_categories(struct tr2_text *out, const struct tr2_tree *tree)
{
	size_t mark = open_optional(out, "\"cats\":[");

	for (size_t i = 0; i < tree->nr_categories; i++)
		put_string(out, tree, tree->categories[i].name);
	close_unless_empty(out, mark, "]");
}

static void write_data(struct tr2_text *out, const struct tr2_record *record,
		       const struct tr2_tree *tree,
		       const struct tr2_values *values)
{
	size_t mark = open_optional(out, "\"data\":[");

	for (size_t i = 1; i <= values->nr_data; i++) {
		const struct tr2_values_datum *datum = &values->data[i];

		put(out, "[");
		put_int(out, datum->node);
		put_int(out, since_start(record, datum->time));
		put_int(out, datum->category);
		put_string(out, tree, datum->name);
		if (datum->is_number)
			put_int(out, datum->number);
		else
			put_string(out, tree, datum->text);
		if (datum->count > 1)
			put_int(out, datum->count);
		if (datum->count > 1 && datum->has_sum)
			put_int(out, datum->sum);
		tr2_text_add_raw(out, "]");
	}
	close_unless_empty(out, mark, "]");
}

static uint64_t to_microseconds(uint64_t ns)
{
	return (ns + 500) / 1000;
}

static void write_meters(struct tr2_text *out, const struct tr2_values *values,
			 bool timers, bool is_status)
{
	size_t mark = open_optional(out,
				    timers ? "\"timers\":[" : "\"counters\":[");

	for (size_t i = 0; i < values->nr_meters; i++) {
		const struct tr2_values_meter *meter = &values->meters[i];

		if (meter->is_timer != timers ||
		    meter->count <= meter->count_before)
			continue;
		put(out, "[");
		put_int(out, meter->node);
		put_int(out, meter->category_index);
		next(out);
		tr2_text_add_string(out, NULL, meter->name);
		put_int(out, meter->count - meter->count_before);
		if (timers) {
			put_int(out, to_microseconds(meter->total_ns -
						     meter->total_ns_before));
			put_int(out, to_microseconds(meter->min_ns));
			put_int(out, to_microseconds(meter->max_ns));
			if (meter->running && is_status)
				put_int(out, 1);
		}
		tr2_text_add_raw(out, "]");
	}
	close_unless_empty(out, mark, "]");
}

static void write_errors(struct tr2_text *out, const struct tr2_record *record,
			 const struct tr2_values *values)
{
	size_t mark = open_optional(out, "\"errors\":[");

	for (size_t i = 0; i < values->nr_errors; i++) {
		const struct tr2_values_error *error = &values->errors[i];

		put(out, "[");
		put_int(out, error->node);
		put_int(out, since_start(record, error->time));
		next(out);
		tr2_text_add(out, error->text, error->len);
		tr2_text_add_raw(out, "]");
	}
	close_unless_empty(out, mark, "]");
}

static void write_dropped(struct tr2_text *out, const struct tr2_tree *tree)
{
	static const char keys[TR2_DROPPED_NR][9] = {
		[TR2_DROPPED_REGIONS] = "regions",
		[TR2_DROPPED_CHILDREN] = "children",
		[TR2_DROPPED_THREADS] = "threads",
		[TR2_DROPPED_DATA] = "data",
		[TR2_DROPPED_ERRORS] = "errors",
		[TR2_DROPPED_PARAMS] = "params",
	};
	size_t mark = open_optional(out, "\"dropped\":{");

	for (size_t i = 0; i < TR2_DROPPED_NR; i++)
		if (tree->dropped[i])
			put_member(out, keys[i], tree->dropped[i]);
	close_unless_empty(out, mark, "}");
}

static void write_tree(struct tr2_text *out, const struct tr2_record *record,
		       const struct tr2_tree *tree,
		       const struct tr2_values *values)
{
	struct tr2_tree_time now = { .wall = record->end, .cpu = record->cpu };
	size_t mark = open_optional(out, "\"nodes\":[");

	for (size_t i = 1; i <= tree->nr_nodes && !out->overflow; i++) {
		struct tr2_tree_node node = tr2_tree_peek(tree, i, now);

		write_node(out, record, tree, &node);
	}
	close_unless_empty(out, mark, "]");

	write_data(out, record, tree, values);
	write_meters(out, values, true, record->how == TR2_RECORD_LIVE);
	write_meters(out, values, false, false);
	write_errors(out, record, values);

	mark = open_optional(out, "\"params\":[");
	for (size_t i = 0; i < values->nr_params; i++)
		put_string(out, tree, values->params[i]);
	close_unless_empty(out, mark, "]");

	write_dropped(out, tree);
}

void tr2_record_write(struct tr2_text *out, const struct tr2_record *record,
		      const struct tr2_tree *tree,
		      const struct tr2_values *values)
{
	write_process(out, record);
	write_categories(out, tree);
	write_tree(out, record, tree, values);
}

static void write_open_nodes(struct tr2_text *out,
			     const struct tr2_record *record,
			     const struct tr2_tree *tree)
{
	/*
	 * The new number of each node, or of its nearest ancestor that has one.
	 * The lock guards it, and a signal handler's stack is spared.
	 */
	static uint16_t renumbered[1 + TR2_TREE_MAX_NODES];
	size_t mark = open_optional(out, "\"nodes\":[");
	uint16_t nr = 0;

	for (size_t i = 1; i <= tree->nr_nodes; i++) {
		const struct tr2_tree_node *node = &tree->nodes[i];

		renumbered[i] = renumbered[node->parent];
		if (node->running && out->size - out->len > MAX_NODE_LEN) {
			struct tr2_tree_node now = *node;

			now.parent = renumbered[i];
			now.count = now.unfinished = 1;
			now.running = 0;
			now.start = node->latest_start;
			now.wall = record->end > now.start ?
					   record->end - now.start :
					   0;
			now.cpu = -1;
			now.carried = false;
			write_node(out, record, tree, &now);
			renumbered[i] = ++nr;
		}
	}
	close_unless_empty(out, mark, "]");
}

void tr2_record_write_status(struct tr2_text *out,
			     const struct tr2_record *record,
			     const struct tr2_tree *tree,
			     const struct tr2_values *values)
{
	size_t mark;

	write_process(out, record);
	if (record->idle)
		put_member(out, "idle", 1);
	else if (record->busy_since > record->start)
		put_member(out, "busy",
			   since_start(record, record->busy_since));
	write_categories(out, tree);
	tr2_facts_write(out);
	write_open_nodes(out, record, tree);

	mark = open_optional(out, "\"all\":{");
	write_tree(out, record, tree, values);
	close_unless_empty(out, mark, "}");
	tr2_text_add_raw(out, "}");
	if (out->overflow) {
		out->len = mark;
		out->overflow = false;
		tr2_text_add_raw(out, "}");
	}
}
