#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/analyze/groups.h"
#include "trace2/export/escape.h"
#include "trace2/export/jw.h"
#include "trace2/view/top.h"
#include "trace2/view/units.h"
#include "utf8.h"

#define WIDTH 9

static double cpu_share(const struct tr2_groups *groups,
			const struct tr2_group *group)
{
	return (double)group->total[TR2_GROUP_CPU] /
	       tr2_max(groups->all.total[TR2_GROUP_CPU], 1);
}

static void totals_json(struct json_writer *jw, const struct tr2_groups *groups,
			const struct tr2_group *group)
{
	static const char *const names[TR2_GROUP_MEASURE_NR] = {
		"cpu_us", "wall_us", "busy_us", "max_rss_kb", "bytes", "count"
	};

	for (size_t i = 0; i < TR2_GROUP_MEASURE_NR; i++)
		if (group->total[i] >= 0)
			jw_object_intmax(jw, names[i], group->total[i]);
	if (group->total[TR2_GROUP_CPU] >= 0)
		jw_object_double(jw, "cpu_share", 4, cpu_share(groups, group));
	if (group->busy.count)
		jw_object_intmax(jw, "p95_us",
				 tr2_spread_percentile(&group->busy, 95));
	jw_end(jw);
}

static void top_json(struct strbuf *out, const struct tr2_groups *groups,
		     size_t nr)
{
	struct json_writer jw = JSON_WRITER_INIT;

	jw_object_begin(&jw, 0);
	jw_object_inline_begin_array(&jw, "rows");
	for (size_t i = 0; i < nr; i++) {
		jw_array_inline_begin_object(&jw);
		jw_object_inline_begin_object(&jw, "group");
		for (size_t k = 0; k < groups->nr_keys; k++) {
			const char *value = tr2_group_value(groups->items[i], k);

			if (value)
				jw_object_string(&jw, groups->keys[k], value);
			else
				jw_object_null(&jw, groups->keys[k]);
		}
		jw_end(&jw);
		totals_json(&jw, groups, groups->items[i]);
	}
	jw_end(&jw);
	jw_object_intmax(&jw, "groups", groups->nr);
	jw_object_inline_begin_object(&jw, "total");
	totals_json(&jw, groups, &groups->all);
	if (groups->merged.total[TR2_GROUP_COUNT]) {
		jw_object_inline_begin_object(&jw, "merged");
		totals_json(&jw, groups, &groups->merged);
	}
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);
}

static void totals_text(struct strbuf *out, const struct tr2_groups *groups,
			const struct tr2_group *group)
{
	const int64_t *total = group->total;

	strbuf_addf(out, "%7" PRId64, total[TR2_GROUP_COUNT]);
	tr2_units_add_duration(out, WIDTH, total[TR2_GROUP_CPU]);
	if (total[TR2_GROUP_CPU] < 0)
		strbuf_addf(out, "%6s", "-");
	else
		strbuf_addf(out, "%5.0f%%", 100 * cpu_share(groups, group));
	if (groups->sort_by == TR2_GROUP_WALL)
		tr2_units_add_duration(out, WIDTH, total[TR2_GROUP_WALL]);
	tr2_units_add_duration(out, WIDTH, total[TR2_GROUP_BUSY]);
	tr2_units_add_duration(out, WIDTH,
			       group->busy.count ?
				       tr2_spread_percentile(&group->busy, 95) :
				       TR2_UNKNOWN);
	tr2_units_add_size(out, WIDTH, 1024.0 * total[TR2_GROUP_MEMORY]);
	tr2_units_add_size(out, WIDTH, total[TR2_GROUP_BYTES]);
}

/* Row 0 is the heading. */
static const char *cell(struct strbuf *buf, const struct tr2_groups *groups,
			size_t row, size_t key)
{
	const char *value = row ? tr2_group_value(groups->items[row - 1], key) :
				  groups->keys[key];

	strbuf_reset(buf);
	tr2_escape_text(buf, value ? value : "-");
	return buf->buf;
}

static void top_text(struct strbuf *out, const struct tr2_groups *groups,
		     size_t nr)
{
	int widths[TR2_GROUPS_MAX_KEYS] = { 0 };
	struct strbuf buf = STRBUF_INIT;

	for (size_t row = 0; row <= nr; row++)
		for (size_t k = 0; k + 1 < groups->nr_keys; k++)
			widths[k] = tr2_max(widths[k],
					    utf8_strwidth(cell(&buf, groups, row, k)));

	strbuf_addf(out, "%7s%*s%6s", "count", WIDTH, "cpu", "share");
	if (groups->sort_by == TR2_GROUP_WALL)
		strbuf_addf(out, "%*s", WIDTH, "wall");
	strbuf_addf(out, "%*s%*s%*s%*s", WIDTH, "busy", WIDTH, "p95", WIDTH,
		    "memory", WIDTH, "bytes");
	for (size_t row = 0; row <= nr; row++) {
		if (row)
			totals_text(out, groups, groups->items[row - 1]);
		for (size_t k = 0; k < groups->nr_keys; k++) {
			strbuf_addstr(out, "  ");
			strbuf_utf8_align(out, ALIGN_LEFT, widths[k],
					  cell(&buf, groups, row, k));
		}
		strbuf_addch(out, '\n');
	}
	strbuf_release(&buf);

	if (groups->merged.total[TR2_GROUP_COUNT]) {
		totals_text(out, groups, &groups->merged);
		strbuf_addf(out, "  %s\n",
			    _("(small groups, merged for lack of room)"));
	}
	if (groups->nr > 1) {
		totals_text(out, groups, &groups->all);
		strbuf_addf(out, _("  (all %" PRIuMAX " groups)\n"),
			    (uintmax_t)groups->nr);
	}
}

void tr2_top_write(struct strbuf *out, const struct tr2_groups *groups,
		   size_t limit, bool json)
{
	size_t nr = limit < groups->nr ? limit : groups->nr;

	if (json)
		top_json(out, groups, nr);
	else
		top_text(out, groups, nr);
}
