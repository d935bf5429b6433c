#include "git-compat-util.h"
#include "json-writer.h"
#include "strmap.h"
#include "strvec.h"
#include "trace2/analyze/series.h"
#include "trace2/export/jw.h"
#include "trace2/view/series.h"

#define NO_NAME (-1)

struct name_list {
	struct strvec texts;
	struct strintmap indexes;
};

static int index_of(struct name_list *list, const char *text)
{
	int index = text ? strintmap_get(&list->indexes, text) : NO_NAME;

	if (text && index == NO_NAME) {
		index = list->texts.nr;
		strvec_push(&list->texts, text);
		strintmap_set(&list->indexes, text, index);
	}
	return index;
}

static void add_totals(struct json_writer *jw, const struct tr2_series_totals *totals)
{
	jw_array_intmax(jw, totals->total[TR2_GROUP_COUNT]);
	jw_array_intmax(jw, totals->total[TR2_GROUP_CPU]);
	jw_array_intmax(jw, totals->total[TR2_GROUP_BUSY]);
	jw_array_intmax(jw, totals->total[TR2_GROUP_MEMORY]);
	jw_array_intmax(jw, totals->total[TR2_GROUP_BYTES]);
	jw_array_intmax(jw, totals->failed);
	jw_array_intmax(jw, totals->longest_us);
	jw_array_intmax(jw, tr2_series_percentile(totals, 95));
}

static void add_names(struct json_writer *jw, const struct tr2_series_names *names,
		      size_t limit, struct name_list *list)
{
	for (size_t i = 0; i < names->nr && i < limit; i++) {
		jw_array_inline_begin_array(jw);
		jw_array_intmax(jw, index_of(list, names->items[i]->text));
		add_totals(jw, &names->items[i]->totals);
		jw_end(jw);
	}
}

/* With these, the percentiles of any run of slices can be estimated. */
static void add_ranges(struct json_writer *jw, const struct tr2_series_totals *totals)
{
	size_t nr = TR2_SERIES_RANGES;

	while (nr && !totals->by_range[nr - 1])
		nr--;
	jw_object_inline_begin_array(jw, "by_range");
	for (size_t i = 0; i < nr; i++)
		jw_array_intmax(jw, totals->by_range[i]);
	jw_end(jw);
}

static void add_slice(struct json_writer *jw, const struct tr2_series_slice *slice,
		      const char *const *keys, size_t nr_keys, size_t limit,
		      struct name_list *list)
{
	jw_object_inline_begin_array(jw, "total");
	add_totals(jw, &slice->totals);
	jw_end(jw);
	add_ranges(jw, &slice->totals);

	jw_object_inline_begin_object(jw, "by_key");
	for (size_t key = 0; key < nr_keys; key++) {
		if (!keys[key])
			continue;
		jw_object_inline_begin_array(jw, keys[key]);
		add_names(jw, &slice->keys[key], limit, list);
		jw_end(jw);
	}
	jw_end(jw);
}

void tr2_series_write(struct strbuf *out, const struct tr2_series *series,
		      const char *const *keys, size_t nr_keys, size_t limit)
{
	struct json_writer jw = JSON_WRITER_INIT;
	struct name_list list = { .texts = STRVEC_INIT };

	strintmap_init(&list.indexes, NO_NAME);
	jw_object_begin(&jw, 0);
	jw_object_intmax(&jw, "start_us", series->first * series->step_us);
	jw_object_intmax(&jw, "step_us", series->step_us);
	jw_object_intmax(&jw, "limit", limit);

	jw_object_inline_begin_array(&jw, "ranges_us");
	for (size_t i = 0; i < TR2_SERIES_RANGES; i++)
		jw_array_intmax(&jw, tr2_series_range_us(i));
	jw_end(&jw);

	jw_object_inline_begin_array(&jw, "slices");
	for (int64_t n = series->first; series->step_us && n <= series->last; n++) {
		const struct tr2_series_slice *slice = tr2_series_get(series, n);

		if (!slice) {
			jw_array_null(&jw);
			continue;
		}
		jw_array_inline_begin_object(&jw);
		add_slice(&jw, slice, keys, nr_keys, limit, &list);
		jw_end(&jw);
	}
	jw_end(&jw);

	tr2_jw_argv(&jw, "names", list.texts.v);
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);
	strvec_clear(&list.texts);
	strintmap_clear(&list.indexes);
}
