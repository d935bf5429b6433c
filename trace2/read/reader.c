#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/read/part.h"
#include "trace2/read/perf_log.h"
#include "trace2/read/record.h"
#include "trace2/read/source.h"
#include "utf8.h"

/*
 * A line may have been wrapped in JSON several times: by a container runtime,
 * by the agent that ships its logs, and by the store that keeps them.
 */
#define MAX_LAYERS 4

struct tr2_reader *tr2_reader_new(const struct tr2_reader_options *options)
{
	struct tr2_reader *reader = xcalloc(1, sizeof(*reader));
	struct tr2_stitcher *stitcher = &reader->stitcher;

	tr2_stitcher_init(stitcher, options);
	if (!options->max_line || options->max_line > TR2_READ_MAX_LINE)
		stitcher->options.max_line = TR2_READ_MAX_LINE;
	strbuf_init(&reader->json.decoded, 0);
	tr2_event_init(&reader->event, &reader->json);
	if (options->object_fn)
		reader->json.keys = NULL;
	tr2_chunks_init(&reader->chunks, stitcher->options.max_memory / 10);
	return reader;
}

static void report_problem(struct tr2_reader *reader, const char *name,
			   uint64_t line, const char *message)
{
	const struct tr2_reader_options *options = &reader->stitcher.options;

	if (options->problem_fn)
		options->problem_fn(name, line, message, options->data);
}

void tr2_reader_fail(struct tr2_reader *reader, const char *name,
		     const char *message)
{
	reader->stitcher.stats.bad_sources++;
	report_problem(reader, name, 0, message);
}

static void report_lost_records(struct tr2_reader *reader, const char *name,
				uint64_t line)
{
	for (; reader->chunks.lost; reader->chunks.lost--) {
		reader->stitcher.stats.bad_lines++;
		report_problem(reader, name, line,
			       _("a record lacks some of its continuation lines"));
	}
}

void tr2_reader_flush(struct tr2_reader *reader)
{
	tr2_chunks_clear(&reader->chunks);
	report_lost_records(reader, _("end of input"), 0);
	tr2_stitcher_flush(&reader->stitcher);
}

void tr2_reader_free(struct tr2_reader *reader)
{
	if (!reader)
		return;
	tr2_reader_flush(reader);
	tr2_stitcher_release(&reader->stitcher);
	tr2_json_release(&reader->json);
	tr2_event_release(&reader->event);
	tr2_perf_log_free(reader->perf_log);
	free(reader->buffer);
	free(reader);
}

const struct tr2_reader_stats *tr2_reader_stats(const struct tr2_reader *reader)
{
	return &reader->stitcher.stats;
}

void tr2_reader_tick(struct tr2_reader *reader, uint64_t now, uint64_t linger,
		     uint64_t patience)
{
	tr2_stitcher_tick(&reader->stitcher, now, linger, patience);
}

/* Count a line as damaged, and say why. */
static void bad_line_at(struct tr2_source *source, uint64_t line_nr,
			const char *message)
{
	source->reader->stitcher.stats.bad_lines++;
	report_problem(source->reader, source->name, line_nr, message);
}

static void bad_line(struct tr2_source *source, const char *message)
{
	bad_line_at(source, source->line, message);
}

static const char sid_over_limit[] =
	N_("the sid is too long or has too many parts");

static void take_status(struct tr2_source *source, struct tr2_part *part)
{
	struct tr2_process *process = &part->process;
	struct strbuf *path = &source->reader->event.text;

	strbuf_reset(path);
	tr2_json_add_utf8(path, source->name, strlen(source->name));
	process->status_path = mem_pool_strdup(&part->pool, path->buf);
	if (source->locked) {
		process->end = TR2_END_RUNNING;
		tr2_proc_look(process, &source->seen);
	}
	if (source->locked || source->seen_to_end)
		process->at_least = false;
	tr2_proc_advance(process, &source->seen);
}

static void take_record(struct tr2_source *source,
			const struct tr2_json_token *object)
{
	struct tr2_reader *reader = source->reader;
	struct tr2_part *part = tr2_record_parse(object);
	int whole = part ? -1 : tr2_chunks_add(&reader->chunks, object);

	if (whole >= 0) {
		report_lost_records(reader, source->name, source->line);
		if (!whole)
			return;
		object = tr2_json_parse(&reader->json,
					reader->chunks.record.buf,
					reader->chunks.record.len);
		part = object ? tr2_record_parse(object) : NULL;
	}
	if (!part) {
		bad_line(source,
			 _("the record does not follow the tree format"));
		return;
	}
	if (part->process.end == TR2_END_DEAD)
		take_status(source, part);
	if (tr2_stitcher_add_record(&reader->stitcher, part) < 0)
		bad_line(source, _(sid_over_limit));
	else
		reader->stitcher.stats.records++;
}

static void take_event(struct tr2_source *source, uint64_t line_nr)
{
	struct tr2_reader *reader = source->reader;

	if (tr2_stitcher_add_event(&reader->stitcher, &reader->event) < 0)
		bad_line_at(source, line_nr, _(sid_over_limit));
	else
		reader->stitcher.stats.events++;
}

static void take_perf_event(uint64_t line_nr, const char *json, size_t len,
			    int64_t time_us, void *data)
{
	struct tr2_source *source = data;
	struct tr2_reader *reader = source->reader;
	const struct tr2_json_token *object = tr2_json_parse(&reader->json,
							     json, len);

	if (!object || tr2_event_parse(&reader->event, object) <= 0) {
		bad_line_at(source, line_nr, _("the line is too long"));
		return;
	}
	reader->event.time_us = time_us;
	take_event(source, line_nr);
}

static void take_perf_damage(uint64_t line_nr, const char *message,
			     void *source)
{
	bad_line_at(source, line_nr, message);
}

void tr2_source_allow_perf_log(struct tr2_source *source)
{
	struct tr2_reader *reader = source->reader;
	const struct tr2_perf_log_client client = {
		.path = source->name,
		.event_fn = take_perf_event,
		.damage_fn = take_perf_damage,
		.data = source,
	};

	if (!reader->perf_log)
		reader->perf_log = tr2_perf_log_new(&reader->stitcher);
	source->perf_log = reader->perf_log;
	tr2_perf_log_begin(source->perf_log, &client);
}

/* Return false for some other program's JSON. */
static bool take_object(struct tr2_source *source,
			const struct tr2_json_token *object)
{
	struct tr2_reader *reader = source->reader;
	const struct tr2_reader_options *options = &reader->stitcher.options;
	const struct tr2_json_token *version;
	int found;

	if (options->object_fn) {
		options->object_fn(object, options->data);
		return true;
	}

	found = tr2_event_parse(&reader->event, object);
	if (found) {
		if (found < 0)
			bad_line(source,
				 _("a time or an exit code is not a number"));
		else
			take_event(source, source->line);
		return true;
	}

	version = tr2_json_get(object, TR2_TREE_KEY_TREE);
	if (version->type != TR2_JSON_INTEGER) {
		if (version == &tr2_json_missing ||
		    tr2_json_get(object, TR2_TREE_KEY_SID) == &tr2_json_missing)
			return false;
		bad_line(source,
			 _("the version of the record is not a number"));
	} else if (version->number == TR2_TREE_VERSION) {
		take_record(source, object);
	} else {
		reader->stitcher.stats.newer_lines++;
		bad_line(source,
			 _("the record is in a newer version of the tree format; "
			   "read it with a newer Git"));
	}
	return true;
}

static bool contains(const char *line, size_t len, const char *text)
{
	return memmem(line, len, text, strlen(text));
}

/* A line with no JSON in it: a message, or the end of a torn line. */
static bool take_text(struct tr2_source *source, const char *line, size_t len)
{
	if (memchr(line, '\0', len) ||
	    (line[len - 1] == '}' &&
	     (contains(line, len, "\":") || contains(line, len, "]}"))))
		return false;
	if (!source->content)
		source->content = TR2_CONTENT_TEXT;
	source->reader->stitcher.stats.other_lines++;
	return true;
}

static bool starts_object(const char *brace, const char *limit)
{
	do
		brace++;
	while (brace < limit && isspace(*brace));
	return brace < limit && *brace == '"';
}

static void take_content(struct tr2_source *source, const char *line,
			 size_t len);

/* Take and free what came out of an envelope. */
static void take_inner_lines(struct tr2_source *source, struct strbuf *lines)
{
	const char *p = lines->buf, *limit = p + lines->len;

	source->layers++;
	while (p < limit) {
		const char *end = memchr(p, '\n', limit - p);

		take_content(source, p, end - p);
		p = end + 1;
	}
	source->layers--;
	strbuf_release(lines);
}

static bool take_envelope(struct tr2_source *source,
			  const struct tr2_json_token *object)
{
	struct strbuf lines = STRBUF_INIT;

	if (source->layers == MAX_LAYERS ||
	    !tr2_envelope_open(&source->envelope, &lines, object,
			       source->reader->stitcher.options.max_line))
		return false;
	take_inner_lines(source, &lines);
	return true;
}

/*
 * Take every object in the line, wherever it starts: after "remote: " or a
 * syslog header, or after the half of a line that a short write left.
 */
static void take_objects(struct tr2_source *source, const char *line,
			 size_t len)
{
	const char *p = line, *limit = line + len;
	bool damaged = false, found = false, opened = false;

	while (p < limit && (*p == '{' || (p = memchr(p, '{', limit - p)))) {
		const struct tr2_json_token *object;
		size_t object_len;

		object = tr2_json_parse(&source->reader->json, p, limit - p);
		if (!object) {
			damaged |= p == line || starts_object(p, limit);
			p++;
			continue;
		}
		object_len = object->len;
		if (take_object(source, object))
			found = true;
		else
			opened |= take_envelope(source, object);
		p += object_len;
	}
	if (found || (damaged && *line == '{'))
		source->content = TR2_CONTENT_TRACE;
	if (found && source->perf_log)
		tr2_perf_log_ignore_normal(source->perf_log);
	if ((found || opened) && !damaged)
		return;

	while (len && isspace(line[len - 1]))
		len--;
	if (damaged || (len && *line != '{' && !take_text(source, line, len)))
		bad_line(source,
			 _("the line is cut short or is not valid JSON"));
	else if (len && *line == '{')
		source->reader->stitcher.stats.other_lines++;
}

/* Return false if the line is from none of Git's logs for people. */
static bool take_log_line(struct tr2_source *source, const char *line,
			  size_t len)
{
	if (tr2_perf_log_take(source->perf_log, source->line, line, len))
		return true;
	if (*line == '{' || tr2_perf_log_is_json(line, len) ||
	    !tr2_plain_log_take(&source->plain_log, source->line, line, len))
		return false;
	source->reader->stitcher.stats.other_lines++;
	return true;
}

/*
 * Browsers and mail programs turn blanks into ones that do not break, and the
 * logs of CI jobs come in colors.
 */
static bool take_pasted_line(struct tr2_source *source, const char *line,
			     size_t len)
{
	struct strbuf plain = STRBUF_INIT;
	bool taken;

	if (*line == '{' || (!contains(line, len, "\xc2\xa0") && !memchr(line, '\033', len)))
		return take_log_line(source, line, len);
	for (size_t i = 0; i < len;) {
		size_t color = display_mode_esc_sequence_len(line + i);

		if (color) {
			i += color;
		} else if (starts_with(line + i, "\xc2\xa0")) {
			strbuf_addch(&plain, ' ');
			i += 2;
		} else {
			strbuf_addch(&plain, line[i++]);
		}
	}
	taken = take_log_line(source, plain.buf, plain.len);
	strbuf_release(&plain);
	return taken;
}

static void take_content(struct tr2_source *source, const char *line,
			 size_t len)
{
	if (!source->perf_log || !take_pasted_line(source, line, len))
		take_objects(source, line, len);
}

static void end_spread(struct tr2_source *source)
{
	take_objects(source, source->spread.buf, source->spread.len);
	strbuf_release(&source->spread);
}

/* line[len] is LF or NUL. */
static void take_line(struct tr2_source *source, const char *line, size_t len)
{
	struct strbuf *spread = &source->spread;
	size_t indent = 0;

	source->line++;
	while (line[indent] == ' ' || line[indent] == '\t')
		indent++;

	/* "jq ." opens an object on one line, and closes it right below. */
	if (spread->len) {
		bool last = indent <= source->indent;

		if (!last || line[indent] == '}') {
			strbuf_add(spread, line, len);
			if (last ||
			    spread->len >
				    source->reader->stitcher.options.max_line)
				end_spread(source);
			return;
		}
		end_spread(source);
	}
	if (source->line == 1 && starts_with(line, "\xef\xbb\xbf")) {
		line += 3;
		len -= 3;
	}
	if (line[indent] == '{' && len - indent <= 2 &&
	    (len - indent == 1 || line[indent + 1] == '\r')) {
		strbuf_addstr(spread, "{");
		source->indent = indent;
		return;
	}
	take_content(source, line, len);
}

struct tr2_source *tr2_source_open(struct tr2_reader *reader, const char *name)
{
	struct tr2_source *source;

	FLEX_ALLOC_STR(source, name, name);
	source->reader = reader;
	strbuf_init(&source->partial, 0);
	strbuf_init(&source->spread, 0);
	source->envelope = (struct tr2_envelope)TR2_ENVELOPE_INIT;
	return source;
}

void tr2_source_witness(struct tr2_source *source, const struct tr2_proc *seen,
			bool shortly_before)
{
	source->seen = *seen;
	source->seen_to_end = shortly_before;
}

void tr2_source_end_line(struct tr2_source *source)
{
	if (source->overlong) {
		source->line++;
		bad_line(source, _("the line is too long"));
	} else if (source->partial.len) {
		take_line(source, source->partial.buf, source->partial.len);
	}
	source->overlong = false;
	strbuf_release(&source->partial);
}

void tr2_source_feed(struct tr2_source *source, const char *bytes, size_t len)
{
	size_t max_line = source->reader->stitcher.options.max_line;

	source->reader->stitcher.stats.bytes += len;
	while (len) {
		const char *end = memchr(bytes, '\n', len);
		size_t size = end ? (size_t)(end - bytes) : len;

		if (source->overlong || size + source->partial.len > max_line) {
			source->overlong = true;
			strbuf_release(&source->partial);
		} else if (end && !source->partial.len) {
			take_line(source, bytes, size);
		} else {
			strbuf_add(&source->partial, bytes, size);
		}
		if (!end)
			return;
		if (source->overlong || source->partial.len)
			tr2_source_end_line(source);
		bytes += size + 1;
		len -= size + 1;
	}
}

size_t tr2_source_memory(const struct tr2_source *source)
{
	return source->partial.alloc + source->spread.alloc +
	       source->envelope.pieces.alloc + source->envelope.key.alloc;
}

void tr2_source_finish(struct tr2_source *source)
{
	tr2_source_end_line(source);
	if (source->spread.len)
		end_spread(source);
	while (source->envelope.pieces.len) {
		struct strbuf lines = STRBUF_INIT;

		tr2_envelope_finish(&source->envelope, &lines);
		take_inner_lines(source, &lines);
	}
	if (source->perf_log && tr2_perf_log_end(source->perf_log))
		source->content = TR2_CONTENT_TRACE;
	source->perf_log = NULL;
}

void tr2_source_close(struct tr2_source *source)
{
	if (!source)
		return;
	tr2_source_finish(source);
	tr2_plain_log_release(&source->plain_log);
	free(source);
}
