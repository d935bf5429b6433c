#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/read/perf_excerpt.h"
#include "trace2/read/perf_line.h"
#include "trace2/read/perf_log.h"
#include "trace2/read/perf_normal.h"
#include "trace2/read/perf_owner.h"
#include "trace2/read/plain_log.h"
#include "trace2/read/stitch.h"

/* A wrapped line is parsed anew with each piece, so limit their number. */
#define MAX_PIECES 32

#define DAY_US TR2_PERF_DAY_US

struct tr2_perf_log {
	struct tr2_stitcher *stitcher;
	struct tr2_perf_log_client client;
	uint64_t line_nr; /* of the line that is being taken */
	bool found_any;

	struct tr2_perf_owners owners;
	struct tr2_perf_line line;
	struct json_writer event;
	struct strbuf version; /* of the process that is about to start */
	int64_t clock_us; /* of the last line, counting the days */

	struct tr2_perf_excerpt excerpt;
	bool is_whole; /* it is too long to be an excerpt */

	struct tr2_perf_normal *normal;
	bool has_better; /* so the lines of GIT_TRACE2 are not needed */

	/* A line that columns were cut from, with all of them. */
	struct strbuf restored;
	bool is_restored, told_of_columns;
	unsigned starts_without_depth;

	/* A line that may go on in the next. */
	struct strbuf held;
	uint64_t held_line;
	unsigned pieces;
	bool in_quotes;

	/* It is wrapped, and has all that it needs, but may still have more. */
	bool is_enough;
	size_t last_width, max_width; /* of its pieces */
};

struct tr2_perf_log *tr2_perf_log_new(struct tr2_stitcher *stitcher)
{
	struct tr2_perf_log *log = xcalloc(1, sizeof(*log));

	log->stitcher = stitcher;
	tr2_perf_owners_init(&log->owners);
	strbuf_init(&log->line.text, 0);
	strbuf_init(&log->version, 0);
	strbuf_init(&log->held, 0);
	strbuf_init(&log->restored, 0);
	jw_init(&log->event);
	return log;
}

void tr2_perf_log_free(struct tr2_perf_log *log)
{
	if (!log)
		return;
	tr2_perf_owners_release(&log->owners);
	strbuf_release(&log->line.text);
	strbuf_release(&log->version);
	strbuf_release(&log->held);
	strbuf_release(&log->restored);
	jw_release(&log->event);
	free(log);
}

/* There is no date, so take the day that is nearest to the last line's. */
static void count_days(struct tr2_perf_log *log, int64_t *clock)
{
	if (*clock < 0)
		return;
	*clock += tr2_max(log->clock_us - *clock + DAY_US / 2, 0) / DAY_US *
		  DAY_US;
	log->clock_us = *clock = tr2_min(*clock, 36500 * DAY_US);
}

static void begin_event(struct tr2_perf_log *log,
			const struct tr2_perf_owner *owner)
{
	jw_release(&log->event);
	jw_init(&log->event);
	jw_object_begin(&log->event, 0);
	jw_object_string(&log->event, "sid", owner->sid);
}

static void end_event(struct tr2_perf_log *log, uint64_t line_nr,
		      int64_t time_us)
{
	jw_end(&log->event);
	log->client.event_fn(line_nr, log->event.json.buf,
			     log->event.json.len, time_us, log->client.data);
}

/*
 * The log cuts a category to 12 characters, which makes "negotiation_" of both
 * "negotiation_v0_v1" and "negotiation_v2". But each is also the label of the
 * region around such lines, and labels are not cut.
 */
static void restore_category(struct tr2_perf_line *line,
			     struct tr2_perf_owner *owner)
{
	const char *label = line->message + line->dots;

	if (!strcmp(label, "label:negotiation_v0_v1"))
		owner->negotiation = "negotiation_v0_v1";
	else if (!strcmp(label, "label:negotiation_v2"))
		owner->negotiation = "negotiation_v2";
	if (owner->negotiation && !strcmp(line->category, "negotiation_"))
		line->category = owner->negotiation;
}

static void make_event(struct tr2_perf_log *log, struct tr2_perf_line *line)
{
	struct tr2_stitcher *stitcher = log->stitcher;
	struct tr2_perf_owner *owner;
	size_t indent;

	count_days(log, &line->clock_us);

	/* This line has no time. Keep it for the process of the next one. */
	if (tr2_perf_line_is(line, "version")) {
		strbuf_reset(&log->version);
		strbuf_addstr(&log->version, line->message);
		return;
	}

	log->found_any = true;
	owner = tr2_perf_owner_find(&log->owners, stitcher, line);
	if (!owner) {
		owner = tr2_perf_owner_start(&log->owners, stitcher, line,
					     log->client.path);
		begin_event(log, owner);
		jw_object_string(&log->event, "event", "version");
		jw_object_string(&log->event, "thread", line->thread);
		jw_object_intmax(&log->event, "t_abs", 0);
		if (log->version.len)
			jw_object_string(&log->event, "exe", log->version.buf);
		end_event(log, line->line_nr, owner->origin_us);
		tr2_perf_owner_place(owner, stitcher);
	}
	indent = strcmp(line->thread, "main") ? line->dots : owner->indent;
	restore_category(line, owner);
	begin_event(log, owner);
	tr2_perf_line_write(line, indent, &log->event);
	end_event(log, line->line_nr,
		  tr2_perf_owner_note(&log->owners, owner, line));
}

static void flush_excerpt(struct tr2_perf_log *log)
{
	for (size_t i = 0; i < log->excerpt.nr; i++)
		make_event(log, log->excerpt.lines[i]);
	tr2_perf_excerpt_clear(&log->excerpt);
}

static void queue(struct tr2_perf_log *log, struct tr2_perf_line *line)
{
	if (log->is_whole) {
		make_event(log, line);
	} else if (tr2_perf_excerpt_add(&log->excerpt, line)) {
		flush_excerpt(log);
		log->is_whole = log->excerpt.has_enter || !log->has_better;
	}
}

void tr2_perf_log_ignore_normal(struct tr2_perf_log *log)
{
	if (!log->has_better)
		tr2_perf_excerpt_clear(&log->excerpt);
	log->has_better = true;
}

static void take_parsed(struct tr2_perf_log *log)
{
	tr2_perf_log_ignore_normal(log);
	log->found_any = true;
	log->line.line_nr = log->line_nr;
	queue(log, &log->line);
}

static void queue_normal(struct tr2_perf_log *log, bool at_end)
{
	struct tr2_perf_line *line;

	while (log->normal && !log->has_better &&
	       (line = tr2_perf_normal_next(log->normal, at_end)))
		queue(log, line);
}

static bool take_normal(struct tr2_perf_log *log, const char *text, size_t len)
{
	const char *limit = text + len, *end;
	bool found = false;

	if (log->has_better)
		return false;
	if (!log->normal)
		log->normal = tr2_perf_normal_new();
	for (; text < limit; text = end + 1) {
		end = memchr(text, '\r', limit - text);
		if (!end)
			end = limit;
		found |= tr2_perf_normal_take(log->normal, log->line_nr, text,
					      end - text);
		queue_normal(log, false);
	}
	return found;
}

static void take_held(struct tr2_perf_log *log)
{
	enum tr2_perf_line_state state;
	uint64_t line = log->line_nr;

	if (!log->held.len)
		return;
	state = tr2_perf_line_parse(&log->line, log->held.buf, log->held.len);
	log->line_nr = log->held_line;
	if (state == TR2_PERF_LINE_OTHER)
		log->stitcher->stats.other_lines += log->pieces;
	else if (state == TR2_PERF_LINE_DAMAGED)
		log->client.damage_fn(
			log->line_nr,
			_("the line of the perf log is cut short or damaged"),
			log->client.data);
	else
		take_parsed(log);
	log->line_nr = line;
	strbuf_reset(&log->held);
}

/* A mail program has wrapped the line, or an argument has several. */
static void add_piece(struct tr2_perf_log *log, const char *text, size_t len)
{
	const char *limit = text + len;

	if (*log->held.buf == '>' || !log->in_quotes)
		while (text < limit && (*text == '>' || *text == ' '))
			text++;
	strbuf_strip_suffix(&log->held, "\r");
	strbuf_addch(&log->held, log->in_quotes ? '\n' : ' ');
	strbuf_add(&log->held, text, limit - text);
	log->pieces++;
}

static bool has_event(const char *text, size_t len)
{
	static const char record[] = "{\"" TR2_TREE_KEY_TREE "\"";

	return (len && *text == '{') || memmem(text, len, "{\"event\"", 8) ||
	       memmem(text, len, record, strlen(record));
}

bool tr2_perf_log_is_json(const char *text, size_t len)
{
	const char *object = memmem(text, len, "{\"", 2);
	int64_t clock_us;

	if (has_event(text, len))
		return true;
	return object && (tr2_plain_log_message(text, len, &clock_us) > object ||
			  clock_us < 0);
}

static bool goes_on(const struct tr2_perf_log *log, const char *text,
		    size_t len)
{
	size_t quoting = strspn(text, "> \r");

	if (log->pieces == MAX_PIECES || has_event(text, len) ||
	    log->held.len + len > TR2_TREE_MAX_RECORD)
		return false;
	if (log->in_quotes)
		return true;
	if (quoting >= len)
		return false;

	/*
	 * A line that is complete goes on only if the next word would not have
	 * fitted at its end; otherwise no mail program would have wrapped it.
	 */
	return !log->is_enough ||
	       log->last_width + 1 + strcspn(text + quoting, " \r\n") >
		       log->max_width;
}

/*
 * The depth column of a perf line, or NULL. One inside another program's JSON
 * does not count: it comes back to us once it has been unwrapped.
 */
static const char *find_depth(const char *text, size_t len)
{
	const char *depth = *text == '{' ? NULL : tr2_perf_line_find(text, len);

	return depth && !memmem(text, depth - text, "{\"", 2) ? depth : NULL;
}

static void tell_of_columns(struct tr2_perf_log *log, const char *message)
{
	if (!log->told_of_columns)
		log->client.damage_fn(log->line_nr, message, log->client.data);
	log->told_of_columns = log->found_any = true;
}

/* Whether it is a line with columns cut out, and now in log->restored. */
static bool restore(struct tr2_perf_log *log, const char *text, size_t len,
		    bool has_depth)
{
	enum tr2_perf_line_state state;

	if (!memchr(text, '|', len) || has_event(text, len))
		return false;
	if (has_depth) {
		state = tr2_perf_line_parse(&log->line, text, len);
		if (state == TR2_PERF_LINE_WHOLE || state == TR2_PERF_LINE_OPEN)
			return false;
	} else if (!log->is_restored &&
		   (log->held.len || memmem(text, len, "{\"", 2))) {
		return false; /* the rest of a wrapped line, or JSON */
	}

	switch (tr2_perf_line_restore(&log->restored, text, len)) {
	case TR2_PERF_CUT_NONE:
		return false;
	case TR2_PERF_CUT_TIMES:
		tell_of_columns(log,
				_("the perf log lacks the column t_abs or t_rel, "
				  "so durations are lost; give it with both "
				  "columns of times"));
		return false;
	case TR2_PERF_CUT_DEPTH:
		if (strstr(log->restored.buf, " | start | ") &&
		    log->starts_without_depth++)
			tell_of_columns(log,
					_("the perf log lacks the column of depths "
					  "(d0, d1), so each process counts as a "
					  "command"));
		return true;
	default:
		return true;
	}
}

static bool take_line(struct tr2_perf_log *log, const char *text, size_t len)
{
	const char *depth = find_depth(text, len);
	bool is_restored = restore(log, text, len, depth);
	enum tr2_perf_line_state state;

	if (is_restored) {
		text = log->restored.buf;
		len = log->restored.len;
	}
	if (depth || is_restored) {
		take_held(log);
		log->is_restored = is_restored;
		strbuf_add(&log->held, text, len);
		log->held_line = log->line_nr;
		log->pieces = 1;
		log->max_width = 0;
	} else if (!log->held.len) {
		return false;
	} else if (!goes_on(log, text, len)) {
		take_held(log);
		return false;
	} else {
		add_piece(log, text, len);
	}

	state = tr2_perf_line_parse(&log->line, log->held.buf, log->held.len);
	if (log->pieces == 1)
		log->in_quotes = state == TR2_PERF_LINE_OPEN &&
				 strchr(log->line.message, '\'');
	log->last_width = len;
	log->max_width = tr2_max(log->max_width, len);
	log->is_enough = state == TR2_PERF_LINE_WHOLE;
	if (log->is_enough && (log->pieces == 1 || log->in_quotes)) {
		take_parsed(log);
		strbuf_reset(&log->held);
	}
	return true;
}

void tr2_perf_log_begin(struct tr2_perf_log *log,
			const struct tr2_perf_log_client *client)
{
	log->client = *client;
	log->found_any = log->is_whole = log->has_better = false;
	log->is_restored = log->told_of_columns = false;
	log->excerpt.has_enter = false;
	log->starts_without_depth = 0;
}

bool tr2_perf_log_take(struct tr2_perf_log *log, uint64_t line_nr,
		       const char *text, size_t len)
{
	const char *limit = text + len, *depth, *end;

	log->line_nr = line_nr;
	if (*text == '{' && !log->held.len)
		return false;
	depth = find_depth(text, len);

	/* What is copied from a terminal may have only CR between its lines. */
	while (depth && (end = memchr(depth, '\r', limit - depth))) {
		depth = find_depth(end, limit - end);
		if (!depth)
			break;
		take_line(log, text, end - text);
		text = end + 1;
	}
	while (!depth && (end = memchr(text, '\r', limit - text)) &&
	       memchr(end, '|', limit - end) && (log->is_restored || !log->held.len) &&
	       take_line(log, text, end - text))
		text = end + 1;
	return take_line(log, text, limit - text) ||
	       (!tr2_perf_log_is_json(text, limit - text) &&
		take_normal(log, text, limit - text));
}

bool tr2_perf_log_end(struct tr2_perf_log *log)
{
	take_held(log);
	queue_normal(log, true);
	tr2_perf_normal_free(log->normal);
	log->normal = NULL;
	flush_excerpt(log);
	tr2_perf_owners_next_log(&log->owners);
	strbuf_reset(&log->version);
	log->clock_us = 0;
	return log->found_any;
}
