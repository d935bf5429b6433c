#include "git-compat-util.h"
#include "json-writer.h"
#include "strvec.h"
#include "trace2/read/model.h"
#include "trace2/read/perf_line.h"
#include "trace2/tr2_secret.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define CLEAR_LINE     "\033[K"
#define CATEGORY_WIDTH 12

enum column {
	COLUMN_DEPTH,
	COLUMN_THREAD,
	COLUMN_EVENT,
	COLUMN_REPO,
	COLUMN_T_ABS,
	COLUMN_T_REL,
	COLUMN_CATEGORY,
	COLUMN_NR
};

/* Where the blanks before `p` begin. */
static const char *before_blanks(const char *start, const char *p)
{
	for (;;) {
		if (p > start && isspace(p[-1]))
			p--;
		else if (p - start >= 2 && !memcmp(p - 2, NO_BREAK_SPACE, 2))
			p -= 2;
		else
			return p;
	}
}

const char *tr2_perf_line_skip_blanks(const char *p)
{
	while (skip_prefix(p, " ", &p) || skip_prefix(p, "\t", &p) ||
	       skip_prefix(p, NO_BREAK_SPACE, &p))
		; /* nothing */
	return p;
}

const char *tr2_perf_line_find(const char *text, size_t len)
{
	const char *limit = text + len;

	for (const char *bar = text; (bar = memchr(bar, '|', limit - bar));
	     bar++) {
		const char *end = before_blanks(text, bar), *p = end;

		while (p > text && end - p < 3 && isdigit(p[-1]))
			p--;
		if (p < end && p > text && p[-1] == 'd' &&
		    (p - 1 == text || !isalnum(p[-2])))
			return p - 1;
	}
	return NULL;
}

int64_t tr2_perf_line_seconds(const char *p, const char **end)
{
	const char *start = p;
	int64_t us = 0;

	for (; isdigit(*p) && p - start < 9; p++)
		us = us * 10 + (*p - '0');
	if (p == start || (*p != '.' && *p != ',') || !isdigit(*++p))
		return TR2_UNKNOWN;
	for (int i = 0; i < 6; i++)
		us = us * 10 + (isdigit(*p) ? *p++ - '0' : 0);
	*end = p;
	return us;
}

int64_t tr2_perf_line_clock(const char *text)
{
	static const char shape[] = "00:00:00.000000";
	const char *end;

	for (size_t i = 0; shape[i]; i++)
		if (shape[i] == '0' ? !isdigit(text[i]) : text[i] != shape[i])
			return TR2_UNKNOWN;
	return (strtol(text, NULL, 10) * 60 + strtol(text + 3, NULL, 10)) *
		       (int64_t)60000000 +
	       tr2_perf_line_seconds(text + 6, &end);
}

/* Whoever passed the line on may have put a time of their own before Git's. */
static int64_t parse_clock(const char *text, const char *depth)
{
	const char *p = before_blanks(text, depth);
	int64_t us = TR2_UNKNOWN;

	if (p == text || p[-1] != '|')
		return TR2_UNKNOWN;
	for (; us < 0 && p - text >= TR2_PERF_CLOCK_LEN; p--)
		us = tr2_perf_line_clock(p - TR2_PERF_CLOCK_LEN);
	return us;
}

static bool parse_time_column(const char *text, int64_t *us)
{
	*us = tr2_perf_line_seconds(text, &text);
	return !*text;
}

/*
 * Undo sq_quote_buf_pretty() for the word at `*text`, and move past it. Return
 * false if it ends within quotes.
 */
static bool take_word(const char **text, struct strbuf *out)
{
	const char *p = *text;
	bool quoted = false;

	strbuf_reset(out);
	for (; *p && (quoted || (*p != ' ' && *p != ']')); p++) {
		if (*p == '\'')
			quoted = !quoted;
		else if (*p == '\\' && !quoted && (p[1] == '\'' || p[1] == '!'))
			strbuf_addch(out, *++p);
		else
			strbuf_addch(out, *p);
	}
	*text = p;
	return !quoted;
}

/* Return false if the list has no end. Before Git 2.24 it had no brackets. */
static bool take_words(const char *p, struct strvec *argv)
{
	struct strbuf word = STRBUF_INIT;
	bool in_brackets = skip_prefix(p, "[", &p), closed = true;

	for (p = tr2_perf_line_skip_blanks(p); *p && *p != ']'; p = tr2_perf_line_skip_blanks(p)) {
		closed = take_word(&p, &word);
		if (argv)
			strvec_push(argv, word.buf);
	}
	strbuf_release(&word);
	return closed && (!in_brackets || *p);
}

/* What follows "<name>" at the start of a word, or NULL. */
static const char *field(const char *message, const char *name)
{
	for (const char *p = message; (p = strstr(p, name)); p++)
		if (p == message || p[-1] == ' ')
			return p + strlen(name);
	return NULL;
}

static bool parse_integer(const char *text, intmax_t *value)
{
	char *end;

	if (!text)
		return false;
	*value = strtoimax(text, &end, 10);
	return end != text && (!*end || *end == ' ' || *end == ']');
}

struct output {
	struct json_writer *jw;
	const struct tr2_perf_line *line;
	const char *message; /* past the dots */
	struct strbuf word;
};

static void add_text(struct output *out, const char *key, const char *text,
		     size_t len)
{
	strbuf_reset(&out->word);
	strbuf_add(&out->word, text, len);
	jw_object_string(out->jw, key, out->word.buf);
}

static void add_word(struct output *out, const char *key, const char *name)
{
	const char *text = field(out->message, name);

	if (text)
		add_text(out, key, text, strcspn(text, " "));
}

static void add_integer(struct output *out, const char *key, const char *name)
{
	intmax_t value;

	if (parse_integer(field(out->message, name), &value))
		jw_object_intmax(out->jw, key, value);
}

static void add_seconds(struct output *out, const char *key, int64_t us)
{
	if (us >= 0)
		jw_object_double(out->jw, key, 6, us / 1e6);
}

static void add_argv(struct output *out, const char *text)
{
	struct strvec argv = STRVEC_INIT;

	take_words(text ? text : "", &argv);
	jw_object_inline_begin_array(out->jw, "argv");
	jw_array_argv(out->jw, argv.v);
	jw_end(out->jw);
	strvec_clear(&argv);
}

static void write_version(struct output *out)
{
	jw_object_string(out->jw, "exe", out->message);
}

static void write_start(struct output *out)
{
	add_argv(out, out->message);
}

static void write_end(struct output *out)
{
	add_integer(out, "code", "code:");
	add_integer(out, "signo", "signo:");
}

static void write_message(struct output *out)
{
	jw_object_string(out->jw, "msg", out->message);
}

static void write_name(struct output *out)
{
	const char *hierarchy = strstr(out->message, " (");

	add_text(out, "name", out->message,
		 hierarchy ? (size_t)(hierarchy - out->message) :
			     strlen(out->message));
}

static void write_command(struct output *out)
{
	add_word(out, "alias", "alias:");
	add_argv(out, field(out->message, "argv:"));
}

static void write_child_start(struct output *out)
{
	const char *argv = field(out->message, "argv:");
	const char *hook = field(out->message, "hook:");

	add_integer(out, "child_id", "[ch");
	add_word(out, "child_class", "class:");
	if (hook && argv && hook < argv)
		add_word(out, "hook_name", "hook:");
	add_argv(out, argv);
}

static void write_child_end(struct output *out)
{
	add_integer(out, "child_id", "[ch");
	add_integer(out, "pid", "pid:");
	add_integer(out, "code", "code:");
	add_word(out, "ready", "ready:");
}

static void write_repo(struct output *out)
{
	const char *path = field(out->message, "worktree:");

	take_word(&path, &out->word);
	jw_object_string(out->jw, "worktree", out->word.buf);
}

/*
 * The colon between a setting and its value. Either may hold a URL, and to cut
 * one in two would hide its password from the rules for secrets.
 */
static const char *end_of_setting(const char *text)
{
	const char *first = NULL, *authority_end = text;

	for (const char *p = text; *p && p - text < TR2_TREE_MAX_STRING; p++) {
		if (*p != ':')
			continue;
		if (starts_with(p, "://")) {
			authority_end = p + 3 + strcspn(p + 3, "/ ");
			continue;
		}
		if (p < authority_end &&
		    (isdigit(p[1]) || memchr(p, '@', authority_end - p)))
			continue;
		if (tr2_secret_is_key(text, p - text))
			return p;
		if (!first)
			first = p;
	}
	return first ? first : strchrnul(text, ':');
}

static void write_param(struct output *out)
{
	const char *end = end_of_setting(out->message), *scope;

	if (skip_prefix(out->line->category, "scope:", &scope)) {
		if (!strcmp(scope, "worktr"))
			scope = "worktree";
		else if (!strcmp(scope, "comman"))
			scope = "command";
		else if (!strcmp(scope, "unknow"))
			scope = "unknown";
		else if (!strcmp(scope, "submod"))
			scope = "submodule";
		jw_object_string(out->jw, "scope", scope);
	}
	add_text(out, "param", out->message, end - out->message);
	if (*end)
		jw_object_string(out->jw, "value", end + 1);
}

/* A space ends the label, except in the categories whose labels have some. */
static void write_region(struct output *out)
{
	const char *category = out->line->category, *p = out->message;

	jw_object_intmax(out->jw, "nesting", out->line->dots / 2 + 1);
	if (skip_prefix(p, "label:", &p)) {
		bool all = !strcmp(category, "progress") ||
			   !strcmp(category, "diff") ||
			   !strcmp(category, "merge");
		size_t len = strcspn(p, all ? "" : " ");

		add_text(out, "label", p, len);
		p += len;
	}
	p = tr2_perf_line_skip_blanks(p);
	if (*p)
		jw_object_string(out->jw, "msg", p);
}

/* A colon ends the key, except that "repack" has keys like "step:packs_nr". */
static void write_datum(struct output *out)
{
	const char *key = out->message, *end = strchr(key, ':');

	if (!strcmp(out->line->category, "repack")) {
		size_t len = strspn(key, "abcdefghijklmnopqrstuvwxyz_-:");

		for (const char *p = end; p < key + len; p++)
			if (*p == ':')
				end = p;
	}
	add_text(out, "key", key, end - key);
	jw_object_string(out->jw, "value", end + 1);
}

static void write_meter(struct output *out)
{
	static const char *const times[][2] = {
		{ "t_total", "total:" },
		{ "t_min", "min:" },
		{ "t_max", "max:" },
	};

	add_word(out, "name", "name:");
	add_integer(out, "intervals", "intervals:");
	add_integer(out, "count", "value:");
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		const char *p = field(out->message, times[i][1]);

		if (p)
			add_seconds(out, times[i][0], tr2_perf_line_seconds(p, &p));
	}
}

static const struct kind {
	const char *event;
	void (*write)(struct output *out);

	/* The last field of the message; "" for any text, NULL for nothing. */
	const char *needs;
	bool is_integer;
} kinds[] = {
	{ "region_enter", write_region, "" },
	{ "region_leave", write_region, "" },
	{ "data", write_datum, "" },
	{ "data_json", write_datum, "" },
	{ "version", write_version, "" },
	{ "start", write_start, "" },
	{ "exit", write_end, "code:", true },
	{ "atexit", write_end, "code:", true },
	{ "signal", write_end, "signo:", true },
	{ "error", write_message, "" },
	{ "printf", write_message, "" },
	{ "cmd_name", write_name, "" },
	{ "cmd_mode", write_name, "" },
	{ "alias", write_command, "argv:" },
	{ "exec", write_command, "argv:" },
	{ "child_start", write_child_start, "argv:" },
	{ "child_exit", write_child_end, "code:", true },
	{ "child_ready", write_child_end, "ready:" },
	{ "def_repo", write_repo, "worktree:" },
	{ "def_param", write_param, "" },
	{ "timer", write_meter, "max:" },
	{ "th_timer", write_meter, "max:" },
	{ "counter", write_meter, "value:", true },
	{ "th_counter", write_meter, "value:", true },
	{ "exec_result" },
	{ "thread_start" },
	{ "thread_exit" },
};

static const struct kind *find_kind(const char *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].event, event))
			return &kinds[i];
	return NULL;
}

static enum tr2_perf_line_state check_message(const struct tr2_perf_line *line)
{
	const struct kind *kind = find_kind(line->event);
	const char *message = line->message + line->dots, *last;
	intmax_t value;

	if (!kind || !kind->needs)
		return TR2_PERF_LINE_WHOLE;
	last = field(message, kind->needs);
	if (!last || (kind->is_integer && !parse_integer(last, &value)) ||
	    (kind->write == write_datum && !strchr(message, ':')))
		return TR2_PERF_LINE_DAMAGED;
	if (!*last ||
	    ((kind->write == write_start || kind->write == write_repo ||
	      !strcmp(kind->needs, "argv:")) &&
	     !take_words(last, NULL)))
		return TR2_PERF_LINE_OPEN;
	return TR2_PERF_LINE_WHOLE;
}

/* "negotiation_" stands for two, which the caller has to tell apart. */
static const char *whole_category(const char *cut)
{
	static const char *const categories[] = {
		"last-modified",
		"load_midx_revindex",
		"negotiate_using_fetch",
		"pack-bitmap-write",
		"read_directory",
		"transport_push",
		"traverse_trees",
		"unpack-objects",
	};

	if (strlen(cut) == CATEGORY_WIDTH)
		for (size_t i = 0; i < ARRAY_SIZE(categories); i++)
			if (starts_with(categories[i], cut))
				return categories[i];
	return cut;
}

enum tr2_perf_line_state tr2_perf_line_parse(struct tr2_perf_line *line,
					     const char *text, size_t len)
{
	const char *depth = tr2_perf_line_find(text, len);
	const char *column[COLUMN_NR];
	char *p, *bar;
	size_t nr;

	if (!depth)
		return TR2_PERF_LINE_OTHER;
	line->clock_us = parse_clock(text, depth);

	/* The sideband pads what it passes on. */
	len = before_blanks(depth, text + len) - depth;
	strip_suffix_mem(depth, &len, CLEAR_LINE);
	strbuf_reset(&line->text);
	strbuf_add(&line->text, depth, len);

	p = line->text.buf;
	for (nr = 0; nr < COLUMN_NR && (bar = strchr(p, '|')); nr++) {
		p[before_blanks(p, bar) - p] = '\0';
		column[nr] = tr2_perf_line_skip_blanks(p);
		p = bar + 1;
	}
	if (nr < COLUMN_NR ||
	    !parse_time_column(column[COLUMN_T_ABS], &line->t_abs) ||
	    !parse_time_column(column[COLUMN_T_REL], &line->t_rel))
		return line->clock_us >= 0 ||
				       (nr > COLUMN_EVENT &&
					find_kind(column[COLUMN_EVENT])) ?
			       TR2_PERF_LINE_DAMAGED :
			       TR2_PERF_LINE_OTHER;

	/* In a table of Markdown, a bar closes the row. */
	bar = line->text.buf + line->text.len - 1;
	if (bar >= p && *bar == '|' &&
	    (text[strspn(text, "> \t")] == '|' || before_blanks(p, bar) < bar))
		p[before_blanks(p, bar) - p] = '\0';

	line->depth = strtol(column[COLUMN_DEPTH] + 1, NULL, 10);
	line->thread = column[COLUMN_THREAD];
	line->event = column[COLUMN_EVENT];
	line->category = whole_category(column[COLUMN_CATEGORY]);
	line->message = tr2_perf_line_skip_blanks(p);
	line->dots = strspn(line->message, ".") & ~(size_t)1;
	return check_message(line);
}

/* The text between two bars, or at either end of a line, without blanks. */
struct cell {
	const char *text;
	int len;
};

#define MAX_CELLS (COLUMN_NR + 3)

/* The last one has all that is left. */
static size_t split_cells(struct cell *cells, const char *p, const char *limit)
{
	for (size_t nr = 0;; nr++) {
		const char *bar = nr + 1 < MAX_CELLS ? memchr(p, '|', limit - p) :
						       NULL;

		p = tr2_perf_line_skip_blanks(p);
		cells[nr].text = p;
		cells[nr].len = before_blanks(p, bar ? bar : limit) - p;
		if (!bar)
			return nr + 1;
		p = bar + 1;
	}
}

/* Its last word may be an event: quoting or a clock can come before that. */
static const struct kind *kind_of_cell(const struct cell *cell)
{
	const char *end = cell->text + cell->len, *word = end;

	while (word > cell->text && (islower(word[-1]) || word[-1] == '_'))
		word--;
	for (size_t i = 0; word < end && i < ARRAY_SIZE(kinds); i++)
		if (!xstrncmpz(kinds[i].event, word, end - word))
			return &kinds[i];
	return NULL;
}

static bool is_time(const struct cell *cell)
{
	const char *end = NULL;

	return tr2_perf_line_seconds(cell->text, &end) >= 0 &&
	       end == cell->text + cell->len;
}

static bool is_repo(const struct cell *cell)
{
	return cell->len >= 2 && cell->len <= 3 && *cell->text == 'r' &&
	       isdigit(cell->text[1]);
}

/* What is left of the columns before the event. */
static bool restore_front(struct strbuf *out, const char *text,
			  const struct cell *event)
{
	const char *depth = tr2_perf_line_find(text, event->text - text);
	const char *p = text, *thread;
	int64_t clock = TR2_UNKNOWN;

	for (; p < event->text + event->len; p++)
		if ((clock = tr2_perf_line_clock(p)) >= 0)
			break;
	if (clock >= 0)
		strbuf_addf(out, "%.*s | ", TR2_PERF_CLOCK_LEN, p);
	strbuf_addf(out, "d%d | ", depth ? (int)strtol(depth + 1, NULL, 10) : 0);

	/* Any but the main thread is named like "th01:preload_thread". */
	thread = memmem(text, event->text - text, "th", 2);
	if (thread && isdigit(thread[2]))
		strbuf_add(out, thread, strcspn(thread, " |"));
	else
		strbuf_addstr(out, "main");
	return depth;
}

enum tr2_perf_cut tr2_perf_line_restore(struct strbuf *out, const char *text,
					size_t len)
{
	struct cell cells[MAX_CELLS], times[2] = { { "" }, { "" } };
	struct cell category = { "" };
	const struct cell *cell = cells, *event, *last;
	const struct kind *kind = NULL;
	size_t nr_times = 0;
	bool has_depth;

	if (len > TR2_TREE_MAX_RECORD)
		return TR2_PERF_CUT_NONE;
	last = cells + split_cells(cells, text, text + len) - 1;
	if (last > cells && !last->len)
		last--;
	while (cell < last && !(kind = kind_of_cell(cell)))
		cell++;
	if (!kind)
		return TR2_PERF_CUT_NONE;

	for (event = cell++; cell < last; cell++)
		if (is_time(cell) && nr_times < ARRAY_SIZE(times))
			times[nr_times++] = *cell;
		else if (cell->len && !is_repo(cell))
			break;
	if (cell < last && cell->len <= CATEGORY_WIDTH)
		category = *cell++;

	/* A line that was wrapped or cut short ends with some other column. */
	if (kind->write != write_version &&
	    (is_repo(cell) || (int)strspn(cell->text, "0123456789.") >= cell->len ||
	     (!category.len && starts_with(cell->text, "scope:")) ||
	     (!category.len && kind->write != write_start &&
	      kind->write != write_name && kind->write != write_message &&
	      !memchr(cell->text, ':', cell->len))))
		return TR2_PERF_CUT_NONE;
	if (nr_times < 2 && (!strcmp(kind->event, "region_leave") ||
			     kind->write == write_child_end))
		return TR2_PERF_CUT_TIMES;

	/* Two words with a bar between them may be anything. */
	strbuf_reset(out);
	has_depth = restore_front(out, text, event);
	if (!has_depth && !nr_times && cell - event < 3)
		return TR2_PERF_CUT_NONE;
	strbuf_addf(out, " | %s | | %.*s | %.*s | %.*s | %.*s", kind->event,
		    times[0].len, times[0].text, times[1].len, times[1].text,
		    category.len, category.text,
		    (int)(last->text + last->len - cell->text), cell->text);
	return has_depth ? TR2_PERF_CUT_HARMLESS : TR2_PERF_CUT_DEPTH;
}

void tr2_perf_line_words(const char *text, struct strvec *argv)
{
	take_words(text, argv);
}

void tr2_perf_line_write(const struct tr2_perf_line *line, size_t indent,
			 struct json_writer *jw)
{
	const struct kind *kind = find_kind(line->event);
	struct output out = { jw, line, line->message + line->dots,
			      STRBUF_INIT };

	jw_object_string(jw, "event", line->event);
	jw_object_string(jw, "thread", line->thread);
	jw_object_string(jw, "category", line->category);
	add_seconds(&out, "t_abs", line->t_abs);
	add_seconds(&out, "t_rel", line->t_rel);
	if (!kind || !kind->write)
		return;
	if ((kind->write == write_message || kind->write == write_start) &&
	    indent < line->dots)
		out.message = line->message + indent;
	kind->write(&out);
	strbuf_release(&out.word);
}
