#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/view/report.h"
#include "trace2/export/escape.h"
#include "trace2/analyze/summary.h"
#include "trace2/export/jw.h"
#include "trace2/read/outcome.h"
#include "trace2/view/units.h"

#define WIDTH	     10
#define SORT_BY_NAME TR2_COLUMN_NR

/* Of all CPU time, for a row to be listed with its share. */
#define LEAST_SHARE 0.05

static const char column_names[][8] = {
	"count", "total", "self", "cpu", "p50", "p95", "p99", "max",
	"failed", "killed", "busy", "name"
};

static bool is_time(enum tr2_summary_column column)
{
	return (column > TR2_COLUMN_COUNT && column < TR2_COLUMN_FAILED) ||
	       column == TR2_COLUMN_BUSY;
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

void tr2_report_add_outcomes(struct json_writer *jw, const int64_t *outcomes)
{
	jw_object_inline_begin_object(jw, "outcomes");
	for (enum tr2_outcome i = TR2_OUTCOME_OK; i < TR2_OUTCOME_NR; i++)
		if (outcomes[i])
			jw_object_intmax(jw, tr2_outcome_name(i), outcomes[i]);
	jw_end(jw);
}

static int64_t count_put_away(const struct tr2_summary_row *row)
{
	int64_t count = 0;

	for (size_t i = 0; i < TR2_OUTCOME_NR; i++)
		count += row->put_away[i];
	return count;
}

static double time_in_states(const struct tr2_summary_row *row)
{
	double us = 0;

	for (size_t i = 0; i < TR2_STATE_NR; i++)
		us += row->states_us[i];
	return us;
}

static double cpu_share(const struct tr2_summary *summary,
			const struct tr2_summary_row *row)
{
	return (double)row->column[TR2_COLUMN_CPU] / tr2_max(summary->cpu_us, 1);
}

static void ranking_json(struct json_writer *jw,
			 const struct tr2_summary *summary,
			 enum tr2_summary_measure by)
{
	static const char *const keys[] = { "slowest", "busiest", "most_cpu" };

	jw_object_inline_begin_array(jw, keys[by]);
	for (size_t i = 0; i < summary->rankings[by].nr; i++) {
		const struct tr2_summary_slow *slow =
			&summary->rankings[by].slowest[i];

		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "sid", slow->sid);
		jw_object_string(jw, "name", slow->name);
		tr2_jw_string(jw, "service", slow->service);
		tr2_jw_string(jw, "repo", slow->repo);
		jw_object_intmax(jw, "unix_us", slow->start_us);
		jw_object_intmax(jw, "wall_us", slow->us[TR2_MEASURE_WALL]);
		jw_object_intmax(jw, "busy_us", slow->us[TR2_MEASURE_BUSY]);
		if (slow->us[TR2_MEASURE_CPU] >= 0)
			jw_object_intmax(jw, "cpu_us",
					 slow->us[TR2_MEASURE_CPU]);
		jw_object_bool(jw, "failed", slow->failed);
		if (slow->put_away)
			jw_object_true(jw, "put_away");
		tr2_jw_string(jw, "outcome", tr2_outcome_name(slow->outcome));
		jw_end(jw);
	}
	jw_end(jw);
}

static void report_json(struct strbuf *out, const struct tr2_summary *summary)
{
	struct json_writer jw = JSON_WRITER_INIT;

	jw_object_begin(&jw, 0);
	jw_object_intmax(&jw, "commands", summary->commands);
	jw_object_intmax(&jw, "failed", summary->failed);
	if (summary->put_away)
		jw_object_intmax(&jw, "put_away", summary->put_away);
	if (summary->cpu_us >= 0)
		jw_object_intmax(&jw, "cpu_us", summary->cpu_us);
	tr2_report_add_outcomes(&jw, summary->outcomes);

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
			if (row->column[TR2_COLUMN_CPU] >= 0)
				jw_object_double(&jw, "cpu_share", 4,
						 cpu_share(summary, row));
			if (row->kind == TR2_NODE_PROCESS)
				tr2_report_add_outcomes(&jw, row->outcomes);
			if (count_put_away(row))
				jw_object_intmax(&jw, "put_away", count_put_away(row));
			if (time_in_states(row) > 0)
				tr2_jw_table(&jw, "states", tr2_state_names,
					     row->states_us, TR2_STATE_NR);
			if (data)
				jw_object_double(&jw, "median_share", 4,
						 row->column[TR2_COLUMN_P50] /
							 1e6);
			jw_end(&jw);
		}
		jw_end(&jw);
	}

	for (enum tr2_summary_measure by = 0; by < TR2_MEASURE_NR; by++)
		ranking_json(&jw, summary, by);
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);
}

static void ranking_text(struct strbuf *out, const struct tr2_summary *summary,
			 enum tr2_summary_measure by)
{
	static const char *const headings[] = {
		N_("Slowest commands:"),
		N_("Slowest commands, without their waits for a request:"),
		N_("Commands with the most CPU time:"),
	};

	for (size_t i = 0; i < summary->rankings[by].nr; i++) {
		const struct tr2_summary_slow *slow =
			&summary->rankings[by].slowest[i];

		if (!i)
			strbuf_addf(out, "\n%s\n", _(headings[by]));
		tr2_units_add_duration(out, WIDTH, slow->us[by]);
		strbuf_addf(out, "  ");
		tr2_escape_text(out, slow->sid);
		strbuf_addf(out, "  ");
		tr2_escape_text(out, slow->service ? slow->service : slow->name);
		if (slow->repo) {
			strbuf_addf(out, "%s", _(" in "));
			tr2_escape_text(out, slow->repo);
		}
		strbuf_addf(out, "%s\n", slow->failed && !slow->put_away ? _(" [failed]") : "");
	}
}

static bool slowest_were_idle(const struct tr2_summary *summary)
{
	const struct tr2_summary_ranking *ranking =
		&summary->rankings[TR2_MEASURE_WALL];

	for (size_t i = 0; i < ranking->nr; i++)
		if (ranking->slowest[i].us[TR2_MEASURE_BUSY] <
		    ranking->slowest[i].us[TR2_MEASURE_WALL] / 2)
			return true;
	return false;
}

static void outcomes_text(struct strbuf *out, const struct tr2_summary *summary)
{
	const char *heading = _("\nProcesses whose outcome was not \"ok\":\n");

	for (enum tr2_outcome outcome = TR2_OUTCOME_NR - 1;
	     outcome > TR2_OUTCOME_OK; outcome--) {
		for (size_t i = 0; i < summary->nr; i++) {
			const struct tr2_summary_row *row = summary->rows[i];
			int64_t count = row->outcomes[outcome] - row->put_away[outcome];

			if (!count)
				continue;
			strbuf_addf(out, "%s%*" PRId64 "  %-9s", heading, WIDTH,
				    count, tr2_outcome_name(outcome));
			tr2_report_add_name(out, row, false);
			heading = "";
		}
	}
}

static void states_text(struct strbuf *out, const struct tr2_summary *summary)
{
	bool first = true;

	for (size_t i = 0; i < summary->nr; i++) {
		const struct tr2_summary_row *row = summary->rows[i];
		double whole = time_in_states(row);

		if (whole <= 0)
			continue;
		if (first) {
			strbuf_addstr(out,
				      _("\nPercent of wall time in each state:\n"));
			for (size_t j = 0; j < TR2_STATE_NR; j++)
				strbuf_addf(out, " %s", tr2_state_names[j]);
			strbuf_addch(out, '\n');
			first = false;
		}
		for (size_t j = 0; j < TR2_STATE_NR; j++)
			strbuf_addf(out, " %*.0f",
				    (int)strlen(tr2_state_names[j]),
				    100.0 * row->states_us[j] / whole);
		tr2_report_add_name(out, row, false);
	}
}

static void cpu_text(struct strbuf *out, const struct tr2_summary *summary)
{
	if (summary->cpu_us < 0)
		return;
	strbuf_addstr(out, _("\nCPU time of all commands: "));
	tr2_units_add_duration(out, 0, summary->cpu_us);
	strbuf_addch(out, '\n');
	for (size_t i = 0; i < summary->nr; i++) {
		const struct tr2_summary_row *row = summary->rows[i];

		if (row->kind == TR2_NODE_THREAD ||
		    cpu_share(summary, row) < LEAST_SHARE)
			continue;
		strbuf_addf(out, "%*.1f%%", WIDTH - 1,
			    100 * cpu_share(summary, row));
		tr2_report_add_name(out, row, true);
	}
}

static void report_text(struct strbuf *out, const struct tr2_summary *summary,
			int sort_key)
{
	int columns = TR2_COLUMN_BUSY + (sort_key == TR2_COLUMN_BUSY);
	const char *heading =
		_("\nData, and the median share of its process's time "
		  "at which each first appears:\n");

	strbuf_addf(out,
		    _("Commands: %" PRIu64 ", of which failed: %" PRIu64
		      "\n"),
		    summary->commands, summary->failed - summary->put_away);
	if (summary->put_away)
		strbuf_addf(out,
			    _("Put away by the web server once they had answered: "
			      "%" PRIu64 "\n"),
			    summary->put_away);
	strbuf_addch(out, '\n');
	for (int j = 0; j < columns; j++)
		strbuf_addf(out, "%*s", !j || is_time(j) ? WIDTH : 7,
			    column_names[j]);
	strbuf_addf(out, "\n");
	for (size_t i = 0; i < summary->nr; i++) {
		const struct tr2_summary_row *row = summary->rows[i];

		if (row->kind == TR2_ROW_DATUM)
			continue;
		for (int j = 0; j < columns; j++) {
			int64_t value = row->column[j];

			if (j == TR2_COLUMN_KILLED)
				value -= count_put_away(row);
			if (is_time(j))
				tr2_units_add_duration(out, WIDTH, value);
			else
				strbuf_addf(out, " %*" PRId64,
					    j ? 6 : WIDTH - 1, value);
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

	cpu_text(out, summary);
	states_text(out, summary);
	ranking_text(out, summary, TR2_MEASURE_WALL);
	if (sort_key == TR2_COLUMN_BUSY || slowest_were_idle(summary))
		ranking_text(out, summary, TR2_MEASURE_BUSY);
	if (sort_key == TR2_COLUMN_CPU)
		ranking_text(out, summary, TR2_MEASURE_CPU);
	outcomes_text(out, summary);
}

static int largest_first(const void *one, const void *two, void *data)
{
	const struct tr2_summary_row *a =
		*(const struct tr2_summary_row *const *)one;
	const struct tr2_summary_row *b =
		*(const struct tr2_summary_row *const *)two;
	int key = *(int *)data == SORT_BY_NAME ? TR2_COLUMN_TOTAL : *(int *)data;

	if (a->column[key] != b->column[key])
		return a->column[key] < b->column[key] ? 1 : -1;
	return compare_rows(one, two, data);
}

static bool is_among(struct tr2_summary_row *const *rows, size_t nr,
		     const struct tr2_summary_row *row)
{
	while (nr && rows[nr - 1] != row)
		nr--;
	return nr;
}

/* Leave up to `limit` rows in `view`: the largest, each with its command. */
static void keep_largest(struct tr2_summary *view, int sort_key, size_t limit)
{
	struct tr2_summary_row **all = view->rows;
	size_t nr = view->nr;

	QSORT_S(all, nr, largest_first, &sort_key);
	ALLOC_ARRAY(view->rows, nr);
	view->nr = 0;
	for (size_t i = 0; i < nr && view->nr < limit; i++) {
		struct tr2_summary_row *row = all[i];

		if (row->kind == TR2_ROW_DATUM ||
		    is_among(view->rows, view->nr, row))
			continue;
		if (row->command && !is_among(view->rows, view->nr, row->command))
			view->rows[view->nr++] = row->command;
		if (view->nr < limit)
			view->rows[view->nr++] = row;
	}
}

void tr2_report_write(struct strbuf *out, struct tr2_summary *summary,
		      int sort_key, size_t limit, bool json)
{
	struct tr2_summary view = *summary;

	if (limit)
		keep_largest(&view, sort_key, limit);
	QSORT_S(view.rows, view.nr, compare_rows, &sort_key);
	if (json)
		report_json(out, &view);
	else
		report_text(out, &view, sort_key);
	if (limit)
		free(view.rows);
}
