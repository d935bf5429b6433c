#include "git-compat-util.h"
#include "trace2/tr2_context.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/record.h"

/* Timers and counters come last in the text, and change most often. */
#define SPOTS_FOR_METERS 32

void tr2_record_set(struct tr2_record *record, enum tr2_record_member member,
		    const struct tr2_text *json)
{
	static char all_members[TR2_TREE_MAX_SID + 2 * TR2_TREE_MAX_ARGV +
				TR2_RECORD_MEMBER_NR * TR2_TREE_MAX_STRING];
	size_t old_len = record->member_len[member];
	size_t total = record->members_len - old_len + json->len;
	char *at;

	if (json->overflow || !json->len || total > sizeof(all_members))
		return;
	TR2_POOL_GROW(record->members, total, record->members_alloc, all_members);
	at = record->members;
	for (size_t i = 0; i < (size_t)member; i++)
		at += record->member_len[i];
	memmove(at + json->len, at + old_len,
		record->members + record->members_len - at - old_len);
	memcpy(at, json->buf, json->len);
	record->member_len[member] = json->len;
	record->members_len = total;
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

/* Return whether all of it fitted, with room left for the closing quote. */
static bool add_git_parts(struct tr2_text *json, const char *parts)
{
	size_t len = strlen(parts), room = json->size - json->len - 1;

	return tr2_text_add_escaped(json, parts, len, room) == len;
}

void tr2_record_set_sid(struct tr2_record *record, const char *sid)
{
	char buf[TR2_TREE_MAX_SID];
	struct tr2_text json = TR2_TEXT_INIT(buf);
	const char *parts = tr2_sid_git_parts(sid);
	bool fits;

	/*
	 * What another program put in front may hold a secret. Search it on its
	 * own, or the secret would be taken to run on into Git's parts.
	 */
	if (parts != sid)
		parts--;
	tr2_text_add_raw(&json, "\"");
	fits = tr2_text_add_redacted(&json, sid, parts - sid, sizeof(buf) - 1) &&
	       add_git_parts(&json, parts);

	/* The last parts tie a process to its parent, so give up the first. */
	while (!fits) {
		tr2_text_reset(&json);
		tr2_text_add_raw(&json, "\"" TR2_TREE_ELLIPSIS);
		fits = add_git_parts(&json, parts);
		parts = strchrnul(parts + DIV_ROUND_UP(strlen(parts), 2), '/');
	}
	tr2_text_add_raw(&json, "\"");
	tr2_record_set(record, TR2_RECORD_SID, &json);
}

static void put_int_if(struct tr2_text *out, bool known, int64_t value)
{
	if (known)
		tr2_text_put_int(out, value);
	else
		tr2_text_put(out, "null");
}

static void put_string(struct tr2_text *out, const struct tr2_tree *tree,
		       struct tr2_tree_string string)
{
	tr2_text_next(out);
	tr2_text_add(out, tree->text + string.offset, string.len);
}

/* A thread reads the clock before it gets the lock, maybe in the last part. */
static uint64_t since_start(const struct tr2_record *record, uint64_t time)
{
	return time > record->start ? time - record->start : 0;
}

void tr2_record_write_process(struct tr2_text *out, const struct tr2_record *record)
{
	static const char member_keys[TR2_RECORD_MEMBER_NR][6] = {
		[TR2_RECORD_SID] = TR2_TREE_KEY_SID,
		[TR2_RECORD_VERSION] = TR2_TREE_KEY_VER,
		[TR2_RECORD_FROM] = TR2_TREE_KEY_FROM,
		[TR2_RECORD_TRACEPARENT] = TR2_TREE_KEY_TP,
		[TR2_RECORD_TRACESTATE] = TR2_TREE_KEY_TS,
		[TR2_RECORD_ARGV] = TR2_TREE_KEY_ARGV,
		[TR2_RECORD_COMMAND] = TR2_TREE_KEY_CMD,
		[TR2_RECORD_MODE] = TR2_TREE_KEY_MODE,
		[TR2_RECORD_ALIAS] = TR2_TREE_KEY_ALIAS,
		[TR2_RECORD_REPOSITORY] = TR2_TREE_KEY_REPO,
	};
	static const char end_keys[][7] = {
		[TR2_RECORD_EXIT] = TR2_TREE_KEY_EXIT,
		[TR2_RECORD_SIGNAL] = TR2_TREE_KEY_SIGNAL,
		[TR2_RECORD_DETACH] = TR2_TREE_KEY_DETACH,
		[TR2_RECORD_EXEC] = TR2_TREE_KEY_EXEC,
		[TR2_RECORD_LIVE] = TR2_TREE_KEY_LIVE,
	};
	const char *member = record->members;

	tr2_text_add_raw(out, TR2_TREE_MAGIC);
	tr2_text_put_int(out, TR2_TREE_VERSION);
	for (size_t i = 0; i < TR2_RECORD_MEMBER_NR;
	     member += record->member_len[i++]) {
		if (!record->member_len[i])
			continue;
		tr2_text_put_key(out, member_keys[i]);
		tr2_text_add(out, member, record->member_len[i]);
	}
	tr2_text_put_member(out, TR2_TREE_KEY_PID, record->pid);
	if (record->part)
		tr2_text_put_member(out, TR2_TREE_KEY_PART, record->part);

	tr2_text_open(out, TR2_TREE_KEY_T, '[');
	tr2_text_put_int(out, record->unix_origin + record->start);
	tr2_text_put_int(out, record->monotonic_origin ?
				      record->monotonic_origin + record->start :
				      0);
	tr2_text_put_int(out, since_start(record, record->end));
	tr2_text_add_raw(out, "]");

	tr2_text_put_key(out, end_keys[record->how]);
	if (record->how == TR2_RECORD_EXEC)
		tr2_text_add_argv(out, NULL, record->exec_argv,
				  TR2_TREE_MAX_ARGV);
	else
		tr2_text_put_int(out, record->how == TR2_RECORD_LIVE ? 1 : record->code);

	tr2_text_open(out, TR2_TREE_KEY_RU, '[');
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		tr2_text_put_int(out, record->usage[i]);
	tr2_text_add_raw(out, "]");
}

/* With a `spot`, leave room for the region to be entered and left again. */
static void write_extra(struct tr2_text *out, const struct tr2_record *record,
			const struct tr2_tree *tree,
			const struct tr2_tree_node *node, struct tr2_spot *spot)
{
	size_t mark = tr2_text_open(out, NULL, '{');

	if (node->count != 1 || node->carried) {
		tr2_text_put_key(out, TR2_TREE_KEY_N);
		tr2_spot_put_number(out, spot, TR2_SPOT_COUNT, node->count, 0);
		tr2_text_put_member(out, TR2_TREE_KEY_MIN, node->min);
		tr2_text_put_member(out, TR2_TREE_KEY_MAX, node->max);
		tr2_text_put_member(out, TR2_TREE_KEY_END,
				    since_start(record, node->end));
		if (node->failed)
			tr2_text_put_member(out, TR2_TREE_KEY_FAILED,
					    node->failed);
	}
	if (node->unfinished || spot) {
		tr2_text_put_key(out, TR2_TREE_KEY_OPEN);
		tr2_spot_put_number(out, spot, TR2_SPOT_VALUE, node->unfinished,
				    0);
	}
	if (node->running || spot) {
		uint16_t key_at = tr2_spot_put_key(out, TR2_TREE_KEY_RUNNING,
						   node->running);
		uint64_t since = node->running ? node->latest_start :
						 record->end;

		if (spot)
			spot->running_key_at = key_at;
		tr2_text_put_int(out, node->running ? node->running : 1);
		if (node->count != 1)
			tr2_text_put_member(out, TR2_TREE_KEY_SINCE,
					    since_start(record, since));
	}
	if (node->carried)
		tr2_text_put_member(out, TR2_TREE_KEY_CARRIED, 1);
	if (node->ready) {
		tr2_text_put_key(out, TR2_TREE_KEY_READY);
		tr2_text_add_string(out, NULL, node->ready);
	}
	if (node->kind == TR2_TREE_REGION && node->detail.len) {
		tr2_text_put_key(out, TR2_TREE_KEY_MSG);
		put_string(out, tree, node->detail);
	}
	tr2_text_close_unless_empty(out, mark, '}');
}

void tr2_record_write_node(struct tr2_text *out,
			   const struct tr2_record *record,
			   const struct tr2_tree *tree,
			   const struct tr2_tree_node *node,
			   struct tr2_spot *spot)
{
	char opening[] = "[\"?\"";

	opening[2] = node->kind;
	tr2_text_put(out, opening);
	tr2_text_put_int(out, node->parent);
	tr2_text_put_int(out, since_start(record, node->start));
	tr2_text_put_int(out, node->wall);
	put_int_if(out, node->cpu >= 0, node->cpu / 1000);
	if (node->kind == TR2_TREE_REGION)
		tr2_text_put_int(out, node->category);
	put_string(out, tree, node->name);

	if (node->kind == TR2_TREE_CHILD) {
		int pid = record->how == TR2_RECORD_LIVE && node->unfinished ?
				  node->latest_pid :
				  node->pid;

		put_string(out, tree, node->detail);
		tr2_text_put_int(out, node->id);
		put_int_if(out, pid, pid);
		put_int_if(out, node->count > node->unfinished && !node->ready,
			   node->code);
	} else if (node->kind == TR2_TREE_THREAD) {
		put_int_if(out, node->pid, node->pid);
	}
	write_extra(out, record, tree, node, spot);
	tr2_text_add_raw(out, "]");
}

void tr2_record_write_categories(struct tr2_text *out, const struct tr2_tree *tree)
{
	size_t mark = tr2_text_open(out, TR2_TREE_KEY_CATS, '[');

	for (size_t i = 0; i < tree->nr_categories; i++)
		put_string(out, tree, tree->categories[i].name);
	tr2_text_close_unless_empty(out, mark, ']');
}

static size_t digits_of(int64_t value)
{
	size_t digits = 1;

	while (value /= 10)
		digits++;
	return digits;
}

static bool has_spare_spot(const struct tr2_spots *spots)
{
	return spots && spots->nr + SPOTS_FOR_METERS < TR2_MAX_SPOTS;
}

static struct tr2_spot *spot_for_datum(struct tr2_spots *spots,
				       const struct tr2_values_datum *datum)
{
	struct tr2_change state;

	if (!has_spare_spot(spots) || datum->count == 1)
		return NULL;
	state = tr2_change_of_datum(datum);
	return tr2_spots_add(spots, &state);
}

static void write_data(struct tr2_text *out, const struct tr2_record *record,
		       const struct tr2_tree *tree,
		       const struct tr2_values *values, struct tr2_spots *spots)
{
	size_t mark = tr2_text_open(out, TR2_TREE_KEY_DATA, '[');

	for (size_t i = 1; i <= values->nr_data; i++) {
		const struct tr2_values_datum *datum = &values->data[i];
		struct tr2_spot *spot = spot_for_datum(spots, datum);

		tr2_text_put(out, "[");
		tr2_text_put_int(out, datum->node);
		tr2_text_put_int(out, since_start(record, datum->time));
		tr2_text_put_int(out, datum->category);
		put_string(out, tree, datum->name);

		/* The next value may be longer, but hardly more than the sum. */
		if (datum->is_number)
			tr2_spot_put_number(out, spot, TR2_SPOT_VALUE,
					    datum->number,
					    spot ? digits_of(datum->sum) : 0);
		else
			put_string(out, tree, datum->text);
		if (datum->count > 1)
			tr2_spot_put_number(out, spot, TR2_SPOT_COUNT,
					    datum->count, 0);
		if (datum->count > 1 && datum->has_sum)
			tr2_spot_put_number(out, spot, TR2_SPOT_SUM, datum->sum,
					    0);
		tr2_text_add_raw(out, "]");
	}
	tr2_text_close_unless_empty(out, mark, ']');
}

static uint64_t to_microseconds(uint64_t ns)
{
	return (ns + 500) / 1000;
}

static struct tr2_spot *spot_for_meter(struct tr2_spots *spots,
				       const struct tr2_values_meter *meter)
{
	struct tr2_change state = {
		.item = meter->metadata,
		.numbers[TR2_SPOT_COUNT] = meter->count,
	};
	struct tr2_spot *spot = meter->node ? NULL :
					      tr2_spots_add(spots, &state);

	if (spot)
		spot->count_before = meter->count_before;
	return spot;
}

static void write_meters(struct tr2_text *out, const struct tr2_values *values,
			 bool timers, struct tr2_spots *spots)
{
	size_t mark = tr2_text_open(
		out, timers ? TR2_TREE_KEY_TIMERS : TR2_TREE_KEY_COUNTERS, '[');

	for (size_t i = 0; i < values->nr_meters; i++) {
		const struct tr2_values_meter *meter = &values->meters[i];
		struct tr2_spot *spot;

		if (meter->is_timer != timers ||
		    meter->count <= meter->count_before)
			continue;
		spot = spot_for_meter(spots, meter);
		tr2_text_put(out, "[");
		tr2_text_put_int(out, meter->node);
		tr2_text_put_int(out, meter->category_index);
		tr2_text_put_string(out, NULL, meter->name);
		tr2_spot_put_number(out, spot, TR2_SPOT_COUNT,
				    meter->count - meter->count_before, 0);
		if (timers) {
			tr2_text_put_int(out, to_microseconds(meter->total_ns -
							      meter->total_ns_before));
			tr2_text_put_int(out, to_microseconds(meter->min_ns));
			tr2_text_put_int(out, to_microseconds(meter->max_ns));
			if (spots)
				tr2_spot_put_running_element(out, spot, meter->running);
		}
		tr2_text_add_raw(out, "]");
	}
	tr2_text_close_unless_empty(out, mark, ']');
}

static void write_errors(struct tr2_text *out, const struct tr2_record *record,
			 const struct tr2_values *values)
{
	size_t mark = tr2_text_open(out, TR2_TREE_KEY_ERRORS, '[');

	for (size_t i = 0; i < values->nr_errors; i++) {
		const struct tr2_values_error *error = &values->errors[i];

		tr2_text_put(out, "[");
		tr2_text_put_int(out, error->node);
		tr2_text_put_int(out, since_start(record, error->time));
		tr2_text_next(out);
		tr2_text_add(out, error->text, error->len);
		tr2_text_add_raw(out, "]");
	}
	tr2_text_close_unless_empty(out, mark, ']');
}

static void write_dropped(struct tr2_text *out, const struct tr2_tree *tree, struct tr2_spots *spots)
{
	static const char keys[TR2_DROPPED_NR][9] = TR2_DROPPED_KEYS;
	size_t mark = tr2_text_open(out, TR2_TREE_KEY_DROPPED, '{');

	for (enum tr2_dropped i = 0; i < TR2_DROPPED_NR; i++) {
		struct tr2_change state;

		if (!tree->dropped[i])
			continue;
		state = tr2_change_of_dropped(tree, i);
		tr2_text_put_key(out, keys[i]);
		tr2_spot_put_number(out, tr2_spots_add(spots, &state),
				    TR2_SPOT_COUNT, tree->dropped[i], 0);
	}
	tr2_text_close_unless_empty(out, mark, '}');
}

static bool is_region_of_thread(const struct tr2_tree *tree, size_t at)
{
	if (tree->nodes[at].kind != TR2_TREE_REGION)
		return false;
	while (at && tree->nodes[at].kind == TR2_TREE_REGION)
		at = tree->nodes[at].parent;
	return at;
}

static struct tr2_spot *spot_for_node(struct tr2_spots *spots,
				      const struct tr2_tree *tree, size_t at)
{
	const struct tr2_tree_node *node = &tree->nodes[at];
	struct tr2_change state;

	if (!has_spare_spot(spots) || node->count < 2 || node->running > 1 ||
	    !(tr2_spots_find_place(spots, at) || is_region_of_thread(tree, at)))
		return NULL;
	state = tr2_change_of_node(node);
	return tr2_spots_add(spots, &state);
}

void tr2_record_write_tree(struct tr2_text *out,
			   const struct tr2_record *record,
			   const struct tr2_tree *tree,
			   const struct tr2_values *values,
			   struct tr2_spots *spots)
{
	struct tr2_tree_time now = { .wall = record->end, .cpu = record->cpu };
	size_t mark = tr2_text_open(out, TR2_TREE_KEY_NODES, '[');

	for (size_t i = 1; i <= tree->nr_nodes && !out->overflow; i++) {
		struct tr2_tree_node node = tr2_tree_peek(tree, i, now);

		tr2_record_write_node(out, record, tree, &node, spot_for_node(spots, tree, i));
	}
	tr2_text_close_unless_empty(out, mark, ']');

	write_data(out, record, tree, values, spots);
	write_meters(out, values, true, spots);
	write_meters(out, values, false, spots);
	write_errors(out, record, values);

	mark = tr2_text_open(out, TR2_TREE_KEY_PARAMS, '[');
	for (size_t i = 0; i < values->nr_params; i++)
		put_string(out, tree, values->params[i]);
	tr2_text_close_unless_empty(out, mark, ']');

	write_dropped(out, tree, spots);
}

void tr2_record_write(struct tr2_text *out, const struct tr2_record *record,
		      const struct tr2_tree *tree,
		      const struct tr2_values *values)
{
	tr2_record_write_process(out, record);
	tr2_record_write_categories(out, tree);
	tr2_record_write_tree(out, record, tree, values, NULL);
}
