#include "git-compat-util.h"
#include "tempfile.h"
#include "trace2/view/changes.h"
#include "trace2/view/diff.h"
#include "trace2/view/report.h"
#include "trace2/read/json.h"
#include "trace2/read/reader.h"
#include "trace2/read/server_log.h"
#include "trace2/analyze/summary.h"
#include "trace2/export/formats.h"
#include "trace2/view/flamegraph.h"
#include "trace2/view/show.h"
#include "trace2/analyze/findings.h"
#include "trace2/analyze/groups.h"
#include "trace2/view/explain.h"
#include "trace2/view/page.h"
#include "trace2/view/plain_log.h"
#include "trace2/view/top.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define ADDRESS(name) &tr2_format_##name,

/* clang-format off */
static const struct tr2_format *const formats[] = {
	TR2_FORMATS(ADDRESS)
	&tr2_format_show,
	&tr2_format_flamegraph,
};
/* clang-format on */

struct consumers {
	struct tr2_export exports[ARRAY_SIZE(formats)];
	struct tr2_summary summary;
	struct tr2_explanation explanation;
	struct tr2_clues_history history;
	struct tr2_groups groups;
	struct tr2_comparison comparison;
	struct tr2_page *page;
	struct tr2_server_log *server_log;
	struct strbuf plain_logs;
};

static void check_node(const struct tr2_node *node, void *data UNUSED)
{
	if (!node->name || !node->process || node->self_us < 0 ||
	    node->self_us > node->wall_us || node->end_us < node->start_us ||
	    (node->next && node->next->start_us < node->start_us))
		BUG("a node breaks the promises of model.h");
}

/* The script and the style of a flame graph or a page are indented with tabs. */
static bool is_indent(const struct strbuf *text, size_t at)
{
	return at && text->buf[at] == '\t' && strchr("\n\t", text->buf[at - 1]);
}

/* Whatever came in, what goes out is UTF-8 without control characters. */
static void check_text(struct strbuf *text)
{
	struct strbuf valid = STRBUF_INIT;

	tr2_json_add_utf8(&valid, text->buf, text->len);
	if (strbuf_cmp(text, &valid))
		BUG("the output is not UTF-8");
	for (size_t i = 0; i < text->len; i++) {
		const unsigned char *p = (const unsigned char *)text->buf + i;

		if ((iscntrl(*p) && *p != '\n' && !is_indent(text, i)) ||
		    (*p == 0xc2 && p[1] < 0xa0))
			BUG("the output has a control character");
	}
	strbuf_release(&valid);
	strbuf_release(text);
}

/* Each part is one JSON value, and no traced text in it can end its element. */
static void check_page_data(const char *html)
{
	static const char opening[] = "<script type=\"application/json\"";
	struct tr2_json json = TR2_JSON_INIT;

	while ((html = strstr(html, opening))) {
		const char *text = strchr(html, '>') + 1;

		html = strchr(text, '<');
		if (!starts_with(html, "</script>\n") ||
		    !tr2_json_parse(&json, text, html - text - 1))
			BUG("a part of the page is not JSON");
	}
	tr2_json_release(&json);
}

static void check_page(struct tr2_page *page)
{
	struct strbuf html = STRBUF_INIT;

	if (!tr2_page_finish(page))
		tr2_page_write(&html, page);
	if (html.len > 3000000)
		BUG("the page is too large to mail");
	check_page_data(html.buf);
	check_text(&html);
	tr2_page_free(page);
}

static void check_account(const struct tr2_account *account,
			  const struct tr2_command *command)
{
	int64_t us = 0;

	for (size_t i = 0; i < account->nr; i++) {
		if (account->entries[i].us < 0)
			BUG("an activity has taken less than no time");
		if (account->entries[i].activity->kind != TR2_ACTIVITY_PERSON)
			us = tr2_sum(us, account->entries[i].us);
	}
	if (imaxabs(us - command->busy_us) > 1 + command->busy_us / 1000)
		BUG("the account does not add up to the busy time");
}

/*
 * Each command counts on both sides, as often as its last digits say. So a small
 * input can make a change that is beyond chance.
 */
static void compare_command(struct tr2_comparison *comparison,
			    const struct tr2_command *command)
{
	static const int repeats[] = { 0, 1, 12, 0, 3 };
	uint64_t digits = command->root->node.start_us;

	for (enum tr2_side side = 0; side < TR2_SIDE_NR; side++) {
		for (int i = 0; i < repeats[digits % ARRAY_SIZE(repeats)]; i++)
			tr2_comparison_add(comparison, side, command);
		digits /= 10;
	}
}

static void check_changes(struct tr2_comparison *comparison)
{
	struct strbuf text = STRBUF_INIT;
	struct tr2_changes changes;
	size_t lines = 0;

	tr2_changes_find(&changes, comparison);
	tr2_changes_write(&text, &changes, false);
	for (size_t i = 0; i < text.len; i++)
		lines += text.buf[i] == '\n';
	if (lines > 25)
		BUG("what changed takes more than 25 lines");
	tr2_changes_write(&text, &changes, true);
	check_text(&text);
	tr2_changes_release(&changes);
	tr2_comparison_release(comparison);
}

static void take_command(const struct tr2_command *command, void *data)
{
	struct consumers *consumers = data;
	struct tr2_explanation *explanation = &consumers->explanation;
	struct tr2_clues clues;

	tr2_clues_evaluate(&clues, command, &consumers->history);
	tr2_walk(&command->root->node, check_node, NULL, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		tr2_export_command(&consumers->exports[i], command, &clues);
	tr2_summary_add(&consumers->summary, command);
	check_account(&clues.account, command);
	tr2_findings_add(&explanation->findings, command, &clues);
	tr2_ledger_add(clues.slow ? &explanation->slow : &explanation->quick,
		       &explanation->slow, command);
	tr2_groups_add(&consumers->groups, command);
	compare_command(&consumers->comparison, command);
	tr2_page_add(consumers->page, command);
}

static void take_plain_log(const char *source, const struct tr2_plain_log *log,
			   void *data)
{
	struct consumers *consumers = data;

	tr2_plain_log_write(&consumers->plain_logs, log, source, false);
	tr2_plain_log_write(&consumers->plain_logs, log, source, true);
}

static const struct tr2_request *find_request(const struct tr2_command *command,
					      void *data)
{
	struct consumers *consumers = data;

	return tr2_server_log_find(consumers->server_log, command);
}

static bool awaits_request(const char *id, const struct tr2_process *root,
			   uint64_t *until_ms, void *data)
{
	struct consumers *consumers = data;

	return tr2_server_log_awaits(consumers->server_log, id, root, until_ms);
}

static void ignore_problem(const char *source UNUSED, uint64_t line UNUSED,
			   const char *message UNUSED, void *data UNUSED)
{
}

/* Each of the two readers passes over the lines that are meant for the other. */
static struct tr2_server_log *read_as_server_log(struct string_list *paths,
						 const uint8_t *data, size_t size)
{
	struct tempfile *file = mks_tempfile_t("fuzz-trace2-XXXXXX");
	struct tr2_server_log_options options = {
		.paths = paths,
		.follow = size % 2,
		.problem_fn = ignore_problem,
	};
	struct tr2_server_log *log;

	if (file && write_in_full(get_tempfile_fd(file), data, size) >= 0)
		string_list_append(paths, get_tempfile_path(file));
	log = tr2_server_log_new(&options);
	tr2_server_log_read(log);
	delete_tempfile(&file);
	return log;
}

/* Only files can be compressed, in UTF-16 or logs for people. */
static void read_as_file(struct tr2_reader *reader, const uint8_t *data,
			 size_t size)
{
	struct tempfile *file = mks_tempfile_t("fuzz-trace2-XXXXXX");

	if (file && write_in_full(get_tempfile_fd(file), data, size) >= 0)
		tr2_reader_read_path(reader, get_tempfile_path(file));
	delete_tempfile(&file);
}

static void read_as_stream(struct tr2_reader *reader, const uint8_t *data,
			   size_t size)
{
	struct tr2_source *source = tr2_source_open(reader, "fuzz");
	size_t half = size / 2;

	tr2_source_feed(source, (const char *)data, half);
	tr2_reader_tick(reader, size % 3, 1, 2);
	tr2_source_feed(source, (const char *)data + half, size - half);
	tr2_source_close(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct tr2_export_options export_options = {
		.by_cpu = size % 5 == 0,
		.with_args = 1,
		.with_facts = 1,
		.brief = size % 7 == 0,
		.columns = size % 3 ? 0 : 60,
	};
	const char *keys[] = { "repo", "request", "agent", "host", "hour", "rpc", "user",
			       size % 4 ? "cache" : "activity" };
	struct consumers consumers = {
		.explanation.findings = TR2_FINDINGS_INIT,
		.page = tr2_page_new(size % 3),
		.plain_logs = STRBUF_INIT,
		.groups = { .keys = keys, .nr_keys = ARRAY_SIZE(keys) },
	};
	struct tr2_reader_options options = {
		.command_fn = take_command,
		.plain_log_fn = take_plain_log,
		.data = &consumers,
		/* Little enough, now and then, that commands are evicted. */
		.max_memory = size % 4 ? 0 : 30000,
	};
	struct string_list log_paths = STRING_LIST_INIT_DUP;
	struct strbuf report = STRBUF_INIT;
	struct tr2_reader *reader;

	if (memmem(data, size, "grpc.", strlen("grpc."))) {
		consumers.server_log = read_as_server_log(&log_paths, data, size);
		options.request_fn = find_request;
		options.awaits_request_fn = awaits_request;
	}
	reader = tr2_reader_new(&options);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		tr2_export_begin(&consumers.exports[i], formats[i],
				 &export_options);
	tr2_summary_init(&consumers.summary, 2);
	tr2_groups_init(&consumers.groups);
	tr2_comparison_init(&consumers.comparison);
	if (size % 11 == 0)
		consumers.comparison.streams.max_bytes = 1;

	if (size && (data[0] != '{' || memchr(data, '|', size)))
		read_as_file(reader, data, size);
	else
		read_as_stream(reader, data, size);
	tr2_reader_flush(reader);
	if (tr2_reader_stats(reader)->memory)
		BUG("memory is still accounted for after a flush");
	tr2_reader_free(reader);
	tr2_server_log_free(consumers.server_log);
	string_list_clear(&log_paths, 0);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		tr2_export_end(&consumers.exports[i]);
		/* This one is binary. */
		if (!strcmp(formats[i]->name, "pprof"))
			strbuf_reset(&consumers.exports[i].out);
		check_text(&consumers.exports[i].out);
	}
	tr2_summary_finish(&consumers.summary);
	tr2_report_write(&report, &consumers.summary, size % TR2_COLUMN_NR,
			 size % 5,
			 size % 2);
	tr2_diff_write(&report, &consumers.summary, &consumers.summary,
		       size % 2);
	tr2_findings_finish(&consumers.explanation.findings);
	tr2_ledger_finish(&consumers.explanation.slow);
	tr2_ledger_finish(&consumers.explanation.quick);
	tr2_explain_write(&report, &consumers.explanation, size % 3, size % 2);
	tr2_clues_history_release(&consumers.history);
	tr2_findings_release(&consumers.explanation.findings);
	tr2_ledger_release(&consumers.explanation.slow);
	tr2_ledger_release(&consumers.explanation.quick);
	tr2_groups_finish(&consumers.groups);
	tr2_top_write(&report, &consumers.groups, SIZE_MAX, size % 2);
	tr2_groups_release(&consumers.groups);
	check_changes(&consumers.comparison);
	check_page(consumers.page);
	check_text(&report);
	check_text(&consumers.plain_logs);
	tr2_summary_release(&consumers.summary);
	return 0;
}
