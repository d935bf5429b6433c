#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/view/report.h"
#include "trace2/export/escape.h"
#include "trace2/analyze/summary.h"
#include "trace2/export/jw.h"
#include "trace2/view/units.h"

#define WIDTH	     10
#define SORT_BY_NAME TR2_COLUMN_NR

static const char column_names[][8] = {
	"count", "total", "self", "cpu", "p50", "p95", "p99", "max",
	"failed", "killed", "name"
};

static bool is_time(enum tr2_summary_column column)
{
	return column > TR2_COLUMN_COUNT && column < TR2_COLUMN_FAILED;
}

int tr2_report_sort_key(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(column_names); i++)
		if (!strcmp(name, column_names[i]))
			return i;
	return -1;
}

static const struct tr2_summary_row *command_of(const struct tr2_summary_row
							*row)
{
	return row->command ? row->command : row;
}

/* Each command, followed by its rows; data last, in order of appearance. */
static int compare_rows(const void *one, const void *two, void *data)
{
	const struct tr2_summary_row *a =
		*(const struct tr2_summary_row *const *)one;
	const struct tr2_summary_row *b =
		*(const struct tr2_summary_row *const *)two;
	int key = *(int *)data, order;
	int64_t difference = 0;

	if (command_of(a) != command_of(b)) {
		a = command_of(a);
		b = command_of(b);
	}
	order = !!a->command + (a->kind == TR2_ROW_DATUM) -
		!!b->command - (b->kind == TR2_ROW_DATUM);
	if (order)
		return order;
	if (key != SORT_BY_NAME)
		difference = a->kind == TR2_ROW_DATUM ?
				     a->column[TR2_COLUMN_P50] -
					     b->column[TR2_COLUMN_P50] :
				     b->column[key] - a->column[key];
	return difference ? (difference > 0) - (difference < 0) :
			    strcmp(a->name, b->name);
}

void tr2_report_add_name(struct strbuf *out, const struct tr2_summary_row *row,
			 bool with_command)
{
	strbuf_addf(out, "  ");
	if (row->command) {
		if (with_command)
			tr2_escape_text(out, row->command->name);
		strbuf_addf(out, "%s%s", with_command ? ": " : "  ",
			    row->kind == TR2_NODE_THREAD ? _("thread ") : "");
	}
	tr2_escape_text(out, row->name);
	strbuf_addf(out, "\n");
}

void tr2_report_begin_row(struct json_writer *jw,
			  const struct tr2_summary_row *row)
{
	jw_array_inline_begin_object(jw);
	jw_object_string(jw, "command", command_of(row)->name);
	if (row->kind != TR2_ROW_DATUM)
		jw_object_string(jw, "kind", tr2_node_kind_name(row->kind));
	jw_object_string(jw, "name", row->name);
}

static void report_json(struct strbuf *out, const struct tr2_summary *summary)
{
	struct json_writer jw = JSON_WRITER_INIT;

	jw_object_begin(&jw, 0);
	jw_object_intmax(&jw, "commands", summary->commands);
	jw_object_intmax(&jw, "failed", summary->failed);

	for (int data = 0; data < 2; data++) {
		jw_object_inline_begin_array(&jw, data ? "data" : "rows");
		for (size_t i = 0; i < summary->nr; i++) {
			const struct tr2_summary_row *row = summary->rows[i];

			if ((row->kind == TR2_ROW_DATUM) != data)
				continue;
			tr2_report_begin_row(&jw, row);
			for (int j = 0; j < (data ? 1 : TR2_COLUMN_NR); j++) {
				char key[16];

				xsnprintf(key, sizeof(key), "%.8s%s",
					  column_names[j],
					  is_time(j) ? "_us" : "");
				if (row->column[j] >= 0)
					jw_object_intmax(&jw, key,
							 row->column[j]);
			}
			if (data)
				jw_object_double(&jw, "median_share", 4,
						 row->column[TR2_COLUMN_P50] /
							 1e6);
			jw_end(&jw);
		}
		jw_end(&jw);
	}

	jw_object_inline_begin_array(&jw, "slowest");
	for (size_t i = 0; i < summary->slowest_nr; i++) {
		const struct tr2_summary_slow *slow = &summary->slowest[i];

		jw_array_inline_begin_object(&jw);
		jw_object_string(&jw, "sid", slow->sid);
		jw_object_string(&jw, "name", slow->name);
		if (slow->repo)
			jw_object_string(&jw, "repo", slow->repo);
		jw_object_intmax(&jw, "unix_us", slow->start_us);
		jw_object_intmax(&jw, "wall_us", slow->wall_us);
		jw_object_bool(&jw, "failed", slow->failed);
		jw_end(&jw);
	}
	jw_end(&jw);
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);
}

static void report_text(struct strbuf *out, const struct tr2_summary *summary)
{
	const char *heading =
		_("\nData, and the median share of its process's time "
		  "at which each first appears:\n");

	strbuf_addf(out,
		    _("Commands: %" PRIu64 ", of which failed: %" PRIu64
		      "\n\n"),
		    summary->commands, summary->failed);
	for (int j = 0; j < TR2_COLUMN_NR; j++)
		strbuf_addf(out, "%*s", j < TR2_COLUMN_FAILED ? WIDTH : 7,
			    column_names[j]);
	strbuf_addf(out, "\n");
	for (size_t i = 0; i < summary->nr; i++) {
		const struct tr2_summary_row *row = summary->rows[i];

		if (row->kind == TR2_ROW_DATUM)
			continue;
		for (int j = 0; j < TR2_COLUMN_NR; j++) {
			if (is_time(j))
				tr2_units_add_duration(out, WIDTH,
						       row->column[j]);
			else
				strbuf_addf(out, " %*" PRId64,
					    j ? 6 : WIDTH - 1, row->column[j]);
		}
		tr2_report_add_name(out, row, false);
	}

	for (size_t i = 0; i < summary->nr; i++) {
		const struct tr2_summary_row *row = summary->rows[i];

		if (row->kind != TR2_ROW_DATUM)
			continue;
		strbuf_addf(out, "%s%*" PRId64 "%*.1f%%", heading, WIDTH,
			    row->column[TR2_COLUMN_COUNT], WIDTH - 1,
			    row->column[TR2_COLUMN_P50] / 1e4);
		tr2_report_add_name(out, row, true);
		heading = "";
	}

	for (size_t i = 0; i < summary->slowest_nr; i++) {
		const struct tr2_summary_slow *slow = &summary->slowest[i];

		strbuf_addf(out, "%s", i ? "" : _("\nSlowest commands:\n"));
		tr2_units_add_duration(out, WIDTH, slow->wall_us);
		strbuf_addf(out, "  ");
		tr2_escape_text(out, slow->sid);
		strbuf_addf(out, "  ");
		tr2_escape_text(out, slow->name);
		if (slow->repo) {
			strbuf_addf(out, "%s", _(" in "));
			tr2_escape_text(out, slow->repo);
		}
		strbuf_addf(out, "%s\n", slow->failed ? _(" [failed]") : "");
	}
}

void tr2_report_write(struct strbuf *out, struct tr2_summary *summary,
		      int sort_key, bool json)
{
	QSORT_S(summary->rows, summary->nr, compare_rows, &sort_key);
	if (json)
		report_json(out, summary);
	else
		report_text(out, summary);
}
