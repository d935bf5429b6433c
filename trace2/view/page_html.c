#include "git-compat-util.h"
#include "json-writer.h"
#include "trace2/export/escape.h"
#include "trace2/export/jw.h"
#include "trace2/view/assets.h"
#include "trace2/view/flamegraph.h"
#include "trace2/view/page.h"
#include "trace2/view/report.h"
#include "trace2/view/series.h"
#include "trace2/view/top.h"
#include "version.h"

/*
 * A page must be small enough to mail, whatever the input. So each part has its
 * room, and is written again with fewer items until it fits. With the script and
 * the style they come to less than 3 MB.
 */
#define KB	     ((size_t)1000)
#define TOP_ROOM     (35 * KB) /* for each key */
#define EXPLAIN_ROOM (150 * KB)
#define REPORT_ROOM  (100 * KB)
#define SERIES_ROOM  (900 * KB)
#define SLOWEST_ROOM (550 * KB)
#define FAILED_ROOM  (250 * KB)
#define STACKS_ROOM  (450 * KB)
#define PLAIN_ROOM   (20 * KB)

#define MAX_GROUPS   100
#define MAX_FINDINGS 100
#define MAX_ROWS     300

#define PLAIN_FINDINGS 5

/* Narrower frames than this part of the whole take more than one zoom to see. */
#define MAX_PARTS 10000

enum part_kind {
	PART_HTML,
	PART_JSON,
};

/* Write at most `limit` of the items of `what`. */
typedef void part_fn(struct strbuf *out, void *what, size_t limit);

static void write_top(struct strbuf *out, void *groups, size_t limit)
{
	tr2_top_write(out, groups, limit, true);
}

static void write_explain(struct strbuf *out, void *explanation, size_t limit)
{
	tr2_explain_write(out, explanation, limit, true);
}

static void write_report(struct strbuf *out, void *summary, size_t limit)
{
	tr2_report_write(out, summary, TR2_COLUMN_BUSY, limit, true);
}

static void write_series(struct strbuf *out, void *data, size_t limit)
{
	const struct tr2_page *page = data;
	const char *keys[TR2_RANKINGS_KEYS + 1] = { [TR2_RANKINGS_KEYS] = "activity" };

	for (size_t i = 0; i < TR2_RANKINGS_KEYS; i++)
		if (page->rankings.groups[i].seen[0])
			keys[i] = tr2_rankings_keys[i];
	tr2_series_write(out, &page->rankings.series, keys, ARRAY_SIZE(keys), limit);
}

static void write_stacks(struct strbuf *out, void *profile, size_t limit)
{
	tr2_flamegraph_embed(out, profile, 1.0 / limit);
}

/* Return the limit with which it has fitted. */
static size_t fit(struct strbuf *out, enum part_kind kind, part_fn *fn, void *what,
		  size_t limit, size_t room)
{
	for (size_t start = out->len;; limit -= DIV_ROUND_UP(limit, 4)) {
		fn(out, what, limit);
		if (kind == PART_JSON)
			tr2_escape_json_in_html(out, start);
		if (out->len - start <= room || limit == 1)
			return limit;
		strbuf_setlen(out, start);
	}
}

static void begin_data(struct strbuf *out, const char *name, const char *key)
{
	strbuf_addf(out, "<script type=\"application/json\" id=\"data-%s%s\">\n", name, key);
}

static void end_data(struct strbuf *out)
{
	strbuf_addstr(out, "</script>\n");
}

static void add_view(struct strbuf *out, const char *name, part_fn *fn, void *what,
		     size_t limit, size_t room)
{
	begin_data(out, name, "");
	fit(out, PART_JSON, fn, what, limit, room);
	end_data(out);
}

static void add_tops(struct strbuf *out, struct tr2_page *page)
{
	for (size_t i = 0; i < TR2_RANKINGS_KEYS; i++) {
		if (!page->rankings.groups[i].seen[0])
			continue;
		begin_data(out, "top-", tr2_rankings_keys[i]);
		fit(out, PART_JSON, write_top, &page->rankings.groups[i], MAX_GROUPS, TOP_ROOM);
		end_data(out);
	}
}

static void add_examples(struct strbuf *out, const char *name,
			 struct tr2_examples *examples, size_t room)
{
	begin_data(out, name, "");
	tr2_examples_write(out, examples, room);
	end_data(out);
}

static void add_changes(struct strbuf *out, const char *json)
{
	size_t start;

	begin_data(out, "changes", "");
	start = out->len;
	strbuf_addstr(out, json);
	tr2_escape_json_in_html(out, start);
	end_data(out);
}

/* What none of the views says, and what was left out of them. */
static void add_about(struct strbuf *out, const struct tr2_page *page, size_t parts)
{
	struct json_writer jw = JSON_WRITER_INIT;

	jw_object_begin(&jw, 0);
	jw_object_string(&jw, "version", git_version_string);
	jw_object_intmax(&jw, "start_us", page->start_us);
	jw_object_intmax(&jw, "end_us", page->end_us);
	jw_object_intmax(&jw, "p50_us", tr2_spread_percentile(&page->rankings.all.busy, 50));
	jw_object_intmax(&jw, "p95_us", tr2_spread_percentile(&page->rankings.all.busy, 95));
	jw_object_intmax(&jw, "findings", page->explanation.findings.nr);
	jw_object_intmax(&jw, "refused", page->refused);
	jw_object_bool(&jw, "stacks_by_cpu", page->profile.by_cpu);
	jw_object_double(&jw, "least_frame_share", 6, 1.0 / parts);
	jw_object_intmax(&jw, "filtered_out", page->filtered_out);
	jw_object_intmax(&jw, "problems", page->problems);
	jw_object_intmax(&jw, "evicted", page->evicted);
	jw_end(&jw);

	begin_data(out, "about", "");
	tr2_jw_add_line(out, &jw);
	end_data(out);
}

static void write_explain_text(struct strbuf *out, void *explanation, size_t limit)
{
	struct strbuf text = STRBUF_INIT;

	tr2_explain_write(&text, explanation, limit, false);
	strbuf_addstr_xml_quoted(out, text.buf);
	strbuf_release(&text);
}

void tr2_page_write(struct strbuf *out, struct tr2_page *page)
{
	size_t parts;

	tr2_assets_add(out, TR2_ASSET_PAGE_HEAD);
	strbuf_addstr(out, "<style>\n");
	tr2_assets_add(out, TR2_ASSET_PAGE_STYLE);
	strbuf_addstr(out, "</style>\n");
	tr2_assets_add(out, TR2_ASSET_PAGE_BODY);

	/* The preview of a mail program runs no script. */
	strbuf_addstr(out, "<noscript><pre>\n");
	fit(out, PART_HTML, write_explain_text, &page->explanation, PLAIN_FINDINGS, PLAIN_ROOM);
	strbuf_addstr(out, "</pre></noscript>\n");

	strbuf_addstr(out, "<template id=\"data-stacks\">\n");
	parts = fit(out, PART_HTML, write_stacks, &page->profile, MAX_PARTS, STACKS_ROOM);
	strbuf_addstr(out, "</template>\n");

	add_about(out, page, parts);
	if (page->changes.len)
		add_changes(out, page->changes.buf);
	add_tops(out, page);
	add_view(out, "explain", write_explain, &page->explanation, MAX_FINDINGS,
		 EXPLAIN_ROOM);
	add_view(out, "report", write_report, &page->summary, MAX_ROWS, REPORT_ROOM);
	add_view(out, "series", write_series, page, TR2_SERIES_MAX_NAMES, SERIES_ROOM);
	add_examples(out, "slowest", &page->slowest, SLOWEST_ROOM);
	add_examples(out, "failed", &page->failed, FAILED_ROOM);

	strbuf_addstr(out, "<script type=\"module\">\n");
	tr2_assets_add(out, TR2_ASSET_PAGE_SCRIPT);
	strbuf_addstr(out, "</script>\n");
}
