#include "test-tool.h"
#include "strbuf.h"
#include "strmap.h"
#include "test-trace2-tree.h"

/*
 * The limits are spelled out here, as in gitformat-trace2-tree(5), and not
 * taken from the header that the writer uses.
 */
#define MAX_STRING 1024
#define MAX_RECORD (768 * 1024)
#define MAX_CHUNK  4096

enum { KIND,
       PARENT,
       START,
       WALL,
       CPU,
       NAME };

static const char *current_path;
static size_t current_line;
static const struct test_json *record;
static const struct test_json *lists; /* "all", while that is checked */

#define require(condition)                                               \
	do {                                                             \
		if (!(condition))                                        \
			die("%s:%" PRIuMAX ": not so: %s", current_path, \
			    (uintmax_t)current_line, #condition);        \
	} while (0)

static const struct test_json *member_of_record(const char *key)
{
	bool is_common = !strcmp(key, "t") || !strcmp(key, "cats");

	return test_json_get(lists && !is_common ? lists : record, key);
}

static size_t length_of(const char *key)
{
	const struct test_json *array = member_of_record(key);

	return array ? array->nr : 0;
}

static const struct test_json *item_of(const char *key, size_t i)
{
	return &member_of_record(key)->items[i];
}

static int64_t number_or(const struct test_json *object, const char *key, int64_t fallback)
{
	const struct test_json *member = test_json_get(object, key);

	return member ? member->number : fallback;
}

static bool has_shape(const struct test_json *json, const char *shape);

static bool is_kept(void)
{
	return test_json_get(record, "kept");
}

static bool is_status(void)
{
	return test_json_get(record, "live");
}

/* The limits of a record that was written back do not count escapes. */
static size_t length_in_record(const struct test_json *string)
{
	return is_kept() ? strlen(string->string) : string->source_len;
}

/* A capital letter allows null as well. */
static bool has_type(const struct test_json *json, char type)
{
	if (isupper(type) && json->type == 'n')
		return true;

	switch (tolower(type)) {
	case 'i':
		return json->type == '#';
	case 'u':
		return json->type == '#' && json->number >= 0;
	case 'n':
		return has_type(json, 'u') && (size_t)json->number <= length_of("nodes");
	case 'c':
		return has_type(json, 'u') && (size_t)json->number < length_of("cats");
	case 't':
		return has_type(json, 'u') && json->number <= item_of("t", 2)->number;
	case 's':
		return json->type == '"' && length_in_record(json) <= MAX_STRING;
	case 'l':
		return json->type == '"' && json->source_len <= 4096;
	case 'v':
		return has_type(json, 'i') || has_type(json, 's');
	case 'a':
		return has_shape(json, "*s") &&
		       (is_kept() || json->source_len <= 4096);
	default:
		return json->type == type;
	}
}

/* One type for each element; those after "|" may be missing; "*" repeats one. */
static bool has_shape(const struct test_json *json, const char *shape)
{
	bool optional = false;

	if (json->type != '[')
		return false;
	for (size_t i = 0; i < json->nr; i++) {
		if (*shape == '|') {
			optional = true;
			shape++;
		}
		if (!*shape || !has_type(&json->items[i], *shape == '*' ? shape[1] : *shape))
			return false;
		shape += *shape != '*';
	}
	return optional || !*shape || *shape == '|' || *shape == '*';
}

struct member {
	const char *key;
	const char *shape; /* a type, or a shape after "[", or that of rows after "=" */
	size_t max_rows;
};

static void check_members(const struct test_json *object, const struct member *members)
{
	for (size_t i = 0; i < object->nr; i++) {
		const struct test_json *value = &object->items[i];
		const struct member *member = members;

		if (is_status() && *value->key == '_')
			continue;
		while (member->key && strcmp(member->key, value->key))
			member++;
		require(member->key);
		require(!member->max_rows || (value->nr && value->nr <= member->max_rows));
		if (*member->shape == '=')
			for (size_t row = 0; row < value->nr; row++)
				require(has_shape(&value->items[row], member->shape + 1));
		else if (*member->shape == '[')
			require(has_shape(value, member->shape + 1));
		else
			require(has_type(value, *member->shape));
	}
}

static const struct test_json *extra_of(const struct test_json *node)
{
	const struct test_json *last = &node->items[node->nr - 1];

	return last->type == '{' ? last : NULL;
}

static int64_t end_of(const struct test_json *node)
{
	return number_or(extra_of(node), "end",
			 node->items[START].number + node->items[WALL].number);
}

static bool is_kind(const struct test_json *node, const char *kind)
{
	return !strcmp(node->items[KIND].string, kind);
}

static void check_node(size_t nr)
{
	static const struct member extras[] = {
		{ "n", "u" },
		{ "min", "t" },
		{ "max", "t" },
		{ "end", "t" },
		{ "failed", "u" },
		{ "open", "u" },
		{ "carried", "u" },
		{ "ready", "s" },
		{ "msg", "s" },
		{ "running", "u" },
		{ "since", "t" },
		{ NULL },
	};
	const struct test_json *node = item_of("nodes", nr - 1), *extra, *parent;
	int64_t repeats, wall;

	require(node->nr > NAME && has_type(&node->items[KIND], 's'));
	if (is_kind(node, "r"))
		require(has_shape(node, "sntuUcs|{"));
	else if (is_kind(node, "c"))
		require(has_shape(node, "sntuUsauII|{"));
	else
		require(is_kind(node, "t") && has_shape(node, "sntuUsU|{"));
	require((size_t)node->items[PARENT].number < nr);

	extra = extra_of(node);
	if (extra)
		check_members(extra, extras);
	repeats = number_or(extra, "n", 1) + number_or(extra, "carried", 0);
	wall = node->items[WALL].number;
	require(repeats > 0 && number_or(extra, "open", 0) <= repeats);

	/* The counts of a status may be ahead of its times. */
	if (!is_status() || !test_json_get(extra, "since")) {
		require(number_or(extra, "min", wall) * repeats <= wall);
		require(number_or(extra, "max", wall) * repeats >= wall);
	}
	require(end_of(node) <= item_of("t", 2)->number);

	if (!node->items[PARENT].number)
		return;
	parent = item_of("nodes", node->items[PARENT].number - 1);
	require(!is_kind(parent, "c"));
	if (is_kept() && test_json_get(test_json_get(record, "kept"), "estimated"))
		return;
	if (is_kind(node, "r") && is_kind(parent, "r")) {
		require(node->items[START].number >= parent->items[START].number);
		require(end_of(node) <= end_of(parent));
		require(wall <= parent->items[WALL].number);
	}
}

static void check_profile(const struct test_json *profile)
{
	static const struct member members[] = {
		{ "period", "u" },
		{ "before", "u" },
		{ "calls", "=iuu" },
		{ "functions", "[*s" },
		{ "builds", "=ss" },
		{ "subjects", "=ussu" },
		{ NULL },
	};
	const struct test_json *calls = test_json_get(profile, "calls");
	const struct test_json *functions = test_json_get(profile, "functions");
	const struct test_json *subjects = test_json_get(profile, "subjects");

	check_members(profile, members);
	require(number_or(profile, "period", 0) > 0);
	require(!calls || calls->nr <= 3584);
	require(!functions || functions->nr <= 1024);
	for (size_t i = 0; calls && i < calls->nr; i++) {
		const struct test_json *call = calls->items[i].items;

		require(call[0].number <= (int64_t)i);
		require(-call[0].number <= (int64_t)length_of("nodes"));
		require(functions && (size_t)call[1].number < functions->nr);
	}
	for (size_t i = 0; subjects && i < subjects->nr; i++) {
		int64_t call = subjects->items[i].items[0].number;

		require(calls && call >= 1 && (size_t)call <= calls->nr);
	}
}

static const char *const endings[] = { "exit", "signal", "exec", "detach", "live" };

static void check_record(void)
{
	static const struct member dropped[] = {
		{ "regions", "u" },
		{ "children", "u" },
		{ "threads", "u" },
		{ "data", "u" },
		{ "errors", "u" },
		{ "params", "u" },
		{ NULL },
	};
	static const struct member members[] = {
		{ "tree", "u" },
		{ "sid", "l" },
		{ "part", "u" },
		{ "pid", "u" },
		{ "ver", "s" },
		{ "argv", "a" },
		{ "cmd", "s" },
		{ "mode", "s" },
		{ "alias", "a" },
		{ "repo", "s" },
		{ "from", "[u|u" },
		{ "tp", "s" },
		{ "ts", "s" },
		{ "t", "[uuu" },
		{ "ru", "[uuuuuuuuu" },
		{ "exit", "u" },
		{ "signal", "u" },
		{ "exec", "a" },
		{ "detach", "u" },
		{ "live", "u" },
		{ "idle", "u" },
		{ "answered", "u" },
		{ "busy", "t" },
		{ "all", "{" },
		{ "kept", "{" },
		{ "cats", "[*s", 128 },
		{ "nodes", "[*[", 2048 },
		{ "data", "=ntcsv|ui", 1024 },
		{ "timers", "=ncsuuuu|u", 256 },
		{ "counters", "=ncsu", 256 },
		{ "errors", "=nts", 16 },
		{ "params", "=ssS", 128 },
		{ "waits", "=nu|uuuuuuuuu" },
		{ "profile", "{" },
		{ "facts", "{" },
		{ "settings", "{" },
		{ "dropped", "{" },
		{ NULL },
	};
	static const struct member kept[] = {
		{ "up", "u" },
		{ "spawn", "u" },
		{ "link", "s" },
		{ "unknown", "u" },
		{ "seen", "u" },
		{ "estimated", "u" },
		{ "background", "u" },
		{ NULL },
	};
	const struct test_json *all = test_json_get(record, "all");
	int nr_endings = 0;

	require(record->source_len <= MAX_RECORD);
	require(test_json_get(record, "sid") && test_json_get(record, "pid"));
	require(length_of("t") == 3);
	require(length_of("ru") || is_kept());
	check_members(record, members);
	if (length_of("kept"))
		check_members(test_json_get(record, "kept"), kept);
	require(length_of("waits") <= 256);
	if (length_of("profile"))
		check_profile(test_json_get(record, "profile"));
	for (size_t i = 0; i < length_of("facts"); i++)
		require(has_type(item_of("facts", i), 'u') ||
			has_type(item_of("facts", i), 's'));
	for (size_t i = 0; i < length_of("settings"); i++)
		require(has_type(item_of("settings", i), 's'));
	if (length_of("dropped"))
		check_members(test_json_get(record, "dropped"), dropped);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		nr_endings += !!test_json_get(record, endings[i]);
	require(nr_endings == 1);
	for (size_t nr = 1; nr <= length_of("nodes"); nr++)
		check_node(nr);

	if (!all)
		return;
	require(test_json_get(record, "live"));
	lists = all;
	check_members(all, members);
	for (size_t nr = 1; nr <= length_of("nodes"); nr++)
		check_node(nr);
	lists = NULL;
}

static void print_source(const struct test_json *json)
{
	printf(" %.*s", (int)json->source_len, json->source);
}

static void print_members(const struct test_json *object, const char *const *keys)
{
	for (; *keys; keys++) {
		const struct test_json *member = test_json_get(object, *keys);

		if (member && (member->number || strcmp(*keys, "open")))
			printf(" %s=%.*s", *keys, (int)member->source_len,
			       member->source);
	}
}

static void print_name(const struct test_json *category)
{
	printf(" %s/%s", item_of("cats", category->number)->string, category[1].string);
}

/* Print rows whose name starts at `name`, up to but without the column `end`. */
static void dump_values(const char *key, size_t nr, int depth, size_t name, size_t end)
{
	for (size_t i = 0; i < length_of(key); i++) {
		const struct test_json *row = item_of(key, i);

		if ((size_t)row->items[0].number != nr)
			continue;
		printf("%*s%s:", 2 * depth, "", key);
		if (name)
			print_name(&row->items[name]);
		for (size_t column = name + 2; column < row->nr && column < end; column++)
			print_source(&row->items[column]);
		putchar('\n');
	}
}

static void dump_below(size_t parent, int depth)
{
	static const char *const extras[] = {
		"n", "failed", "open", "carried", "ready", "msg", NULL
	};

	dump_values("data", parent, depth, 2, SIZE_MAX);
	dump_values("timers", parent, depth, 1, 4);
	dump_values("counters", parent, depth, 1, 4);
	dump_values("errors", parent, depth, 0, 3);

	for (size_t nr = parent + 1; nr <= length_of("nodes"); nr++) {
		const struct test_json *node = item_of("nodes", nr - 1);

		if ((size_t)node->items[PARENT].number != parent)
			continue;
		printf("%*s", 2 * depth, "");
		if (is_kind(node, "r")) {
			printf("region");
			print_name(&node->items[NAME]);
		} else if (is_kind(node, "t")) {
			printf("thread %s", node->items[NAME].string);
		} else {
			printf("child %" PRId64 " %s", node->items[NAME + 2].number,
			       node->items[NAME].string);
			print_source(&node->items[NAME + 1]);
			print_source(&node->items[NAME + 4]);
		}
		print_members(extra_of(node), extras);
		putchar('\n');
		dump_below(nr, depth + 1);
	}
}

/* Leaves out what differs from run to run. */
static void dump_record(void)
{
	static const char *const members[] = {
		"part", "from", "mode", "alias", "exit", "signal", "exec", "live",
		"params", "dropped", NULL
	};
	const struct test_json *command = test_json_get(record, "cmd");

	printf("process %s", command ? command->string : "-");
	print_members(record, members);
	puts(test_json_get(record, "detach") ? " detach" : "");
	dump_below(0, 1);
}

struct pieces {
	struct strbuf text;
	int64_t nr;
};

static void check_line(const char *line, struct strmap *unfinished, enum tree_dump dump);

static void add_piece(const struct test_json *json, struct strmap *unfinished, enum tree_dump dump)
{
	const struct test_json *id = test_json_get(json, "id");
	const struct test_json *text = test_json_get(json, "text");
	const struct test_json *last = test_json_get(json, "last");
	struct pieces *pieces;

	require(json->nr == 5 && json->source_len < MAX_CHUNK);
	require(id && id->string && text && text->string && last);
	require(last->type == 't' || last->type == 'f');
	pieces = strmap_get(unfinished, id->string);
	if (!pieces) {
		CALLOC_ARRAY(pieces, 1);
		strbuf_init(&pieces->text, 0);
		strmap_put(unfinished, id->string, pieces);
	}
	require(number_or(json, "seq", -1) == pieces->nr);
	pieces->nr++;
	strbuf_addstr(&pieces->text, text->string);

	if (last->type == 't') {
		check_line(pieces->text.buf, unfinished, dump);
		strbuf_release(&pieces->text);
		strmap_remove(unfinished, id->string, 1);
	}
}

static void check_line(const char *line, struct strmap *unfinished, enum tree_dump dump)
{
	struct test_json json;
	const char *problem = test_json_parse(&json, line);

	if (problem)
		die("%s:%" PRIuMAX ": %s", current_path, (uintmax_t)current_line, problem);
	require(starts_with(line, "{\"tree\":1,") && !strstr(line + 1, "{\"tree\":"));

	if (test_json_get(&json, "seq")) {
		add_piece(&json, unfinished, dump);
	} else {
		record = &json;
		check_record();
		if (dump == DUMP_ALL_OF_STATUS)
			lists = test_json_get(record, "all");
		if (dump != DUMP_NOTHING)
			dump_record();
		lists = NULL;
		record = NULL;
	}
	test_json_release(&json);
}

int validate_trace2_tree(const char **paths, enum tree_dump dump)
{
	struct strmap unfinished = STRMAP_INIT;
	struct strbuf line = STRBUF_INIT;

	for (; (current_path = *paths); paths++) {
		FILE *file = xfopen(current_path, "r");

		for (current_line = 0; !strbuf_getwholeline(&line, file, '\n');) {
			current_line++;
			require(strlen(line.buf) == line.len && strbuf_strip_suffix(&line, "\n"));
			check_line(line.buf, &unfinished, dump);
		}
		fclose(file);
		require(current_line > 0);
		require(strmap_empty(&unfinished));
	}
	strmap_clear(&unfinished, 0);
	strbuf_release(&line);
	return 0;
}
