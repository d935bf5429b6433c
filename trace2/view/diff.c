#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/view/contrast.h"
#include "trace2/view/diff.h"
#include "trace2/view/report.h"
#include "trace2/analyze/summary.h"
#include "trace2/export/jw.h"
#include "trace2/view/units.h"

#define WIDTH 10

enum verdict {
	SLOWER,
	FASTER,
	SAME,
	NEW,
	GONE,
};

struct change {
	const struct tr2_summary_row *row, *sides[2];
	enum verdict verdict;
	int64_t count[2], mean[2]; /* before and after */
	double impact; /* the time that it makes up, over all calls */
};

static int compare_changes(const void *one, const void *two)
{
	const struct change *a = one, *b = two;

	if (a->verdict != b->verdict)
		return (int)a->verdict - (int)b->verdict;
	if (a->impact != b->impact)
		return a->impact < b->impact ? 1 : -1;
	return strcmp(a->row->name, b->row->name);
}

static void measure(struct change *change, const struct tr2_summary_row *before,
		    const struct tr2_summary_row *after)
{
	int64_t more;

	for (int side = 0; side < 2; side++) {
		const struct tr2_summary_row *row = side ? after : before;

		change->sides[side] = row;
		change->count[side] = row ? row->column[TR2_COLUMN_COUNT] : 0;
		change->mean[side] =
			row ? row->column[TR2_COLUMN_TOTAL] /
					tr2_max(change->count[side], 1) :
			      TR2_UNKNOWN;
	}
	more = change->mean[1] - change->mean[0];
	change->row = after ? after : before;
	if (!before || !after)
		change->verdict = after ? NEW : GONE;
	else if (more)
		change->verdict = more > 0 ? SLOWER : FASTER;
	else
		change->verdict = SAME;
	change->impact = (double)(more < 0 ? -more : more) *
			 change->count[!!after];
}

static void change_json(struct json_writer *jw, const struct change *change)
{
	static const char verdicts[][8] = { "slower", "faster", "same", "new",
					    "gone" };

	tr2_report_begin_row(jw, change->row);
	jw_object_string(jw, "verdict", verdicts[change->verdict]);
	for (int side = 0; side < 2; side++) {
		const struct tr2_summary_row *row = change->sides[side];

		if (change->mean[side] < 0)
			continue;
		jw_object_inline_begin_object(jw, side ? "after" : "before");
		jw_object_intmax(jw, "count", change->count[side]);
		jw_object_intmax(jw, "per_call_us", change->mean[side]);
		if (row->column[TR2_COLUMN_CPU] >= 0)
			jw_object_intmax(jw, "cpu_per_call_us",
					 row->column[TR2_COLUMN_CPU] /
						 tr2_max(change->count[side], 1));
		if (change->row->kind == TR2_NODE_PROCESS)
			tr2_report_add_outcomes(jw, row->outcomes);
		jw_end(jw);
	}
	jw_end(jw);
}

static void change_text(struct strbuf *out, const struct change *change,
			bool first)
{
	static const char *const headings[] = {
		N_("Slower per call"), N_("Faster per call"), N_("Unchanged"),
		N_("Only after"), N_("Only before")
	};

	if (first || change->verdict != change[-1].verdict)
		strbuf_addf(out, "%s%s:\n%*s%*s%*s%*s\n", first ? "" : "\n",
			    _(headings[change->verdict]), WIDTH, _("before"),
			    WIDTH, _("after"), WIDTH, _("change"), WIDTH + 3,
			    _("calls"));
	tr2_units_add_duration(out, WIDTH, change->mean[0]);
	tr2_units_add_duration(out, WIDTH, change->mean[1]);
	if (change->mean[0] > 0 && change->mean[1] >= 0)
		strbuf_addf(out, " %+*.1f%%", WIDTH - 2,
			    100.0 * change->mean[1] / change->mean[0] - 100);
	else
		tr2_units_add_duration(out, WIDTH, TR2_UNKNOWN);
	strbuf_addf(out, " %*" PRId64 " > %-*" PRId64, WIDTH - 2,
		    change->count[0], WIDTH - 4, change->count[1]);
	tr2_report_add_name(out, change->row, true);
}

void tr2_diff_write(struct strbuf *out, const struct tr2_summary *before,
		    const struct tr2_summary *after, bool json)
{
	struct json_writer jw = JSON_WRITER_INIT;
	struct change *changes;
	size_t nr = 0;

	ALLOC_ARRAY(changes, before->nr + after->nr);
	for (size_t i = 0; i < before->nr + after->nr; i++) {
		bool is_after = i >= before->nr;
		const struct tr2_summary_row *row =
			is_after ? after->rows[i - before->nr] :
				   before->rows[i];
		const struct tr2_summary_row *other =
			tr2_summary_find(is_after ? before : after, row);

		if (row->kind < TR2_ROW_DATUM && (is_after || !other))
			measure(&changes[nr++], is_after ? other : row,
				is_after ? row : NULL);
	}
	QSORT(changes, nr, compare_changes);

	if (json) {
		jw_object_begin(&jw, 0);
		jw_object_inline_begin_array(&jw, "rows");
		for (size_t i = 0; i < nr; i++)
			change_json(&jw, &changes[i]);
		jw_end(&jw);
		tr2_contrast_json(&jw, before, after);
		jw_end(&jw);
		tr2_jw_add_line(out, &jw);
	} else {
		for (size_t i = 0; i < nr; i++)
			change_text(out, &changes[i], !i);
		tr2_contrast_text(out, before, after);
	}
	free(changes);
}
