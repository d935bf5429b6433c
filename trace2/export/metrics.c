#include "git-compat-util.h"
#include "string-list.h"
#include "trace2/export/metrics.h"

struct series {
	uint64_t sum;
	/* Not cumulative. The one after the last bound is for "+Inf". */
	uint64_t counts[TR2_METRIC_MAX_BUCKETS + 1];
};

void tr2_metric_init(struct tr2_metric *metric, const struct tr2_metric_def *def,
		     const int64_t *buckets)
{
	metric->def = def;
	metric->buckets = buckets;
	strmap_init(&metric->series);
	strbuf_init(&metric->key, 0);
}

void tr2_metric_release(struct tr2_metric *metric)
{
	strmap_clear(&metric->series, 1);
	strbuf_release(&metric->key);
}

/*
 * Labels are cut down to printable ASCII that needs no escape, which every
 * parser of the format takes: one bad byte makes node_exporter drop the file.
 */
static void add_label(struct strbuf *out, const char *name, const char *value)
{
	size_t len;

	if (!*name)
		return;
	if (out->len)
		strbuf_addch(out, ',');
	strbuf_addstr(out, name);
	strbuf_addstr(out, "=\"");
	len = strlen(value);
	if (len > TR2_METRIC_MAX_LABEL)
		len = TR2_METRIC_MAX_LABEL;
	strbuf_add(out, value, len);
	for (char *p = out->buf + out->len - len; *p; p++)
		if (!isprint(*p) || *p == '"' || *p == '\\')
			*p = '_';
	strbuf_addch(out, '"');
}

static struct series *find_series(struct tr2_metric *metric, const char *label1,
				  const char *label2)
{
	strbuf_reset(&metric->key);
	add_label(&metric->key, metric->def->labels[0], label1);
	add_label(&metric->key, metric->def->labels[1], label2);
	return strmap_get(&metric->series, metric->key.buf);
}

void tr2_metric_add(struct tr2_metric *metric, const char *label1,
		    const char *label2, int64_t value)
{
	const int64_t *buckets = metric->buckets;
	struct series *series = find_series(metric, label1, label2);
	size_t i = 0;

	if (!series && strmap_get_size(&metric->series) >= TR2_METRIC_MAX_SERIES - 1)
		series = find_series(metric, TR2_METRIC_OTHER, TR2_METRIC_OTHER);
	if (!series) {
		CALLOC_ARRAY(series, 1);
		strmap_put(&metric->series, metric->key.buf, series);
	}

	if (value < 0)
		value = 0;
	while (buckets && buckets[i] && value > buckets[i])
		i++;
	series->counts[i]++;
	series->sum += value;
}

static void add_number(struct strbuf *out, uint64_t value, bool microseconds)
{
	if (!microseconds) {
		strbuf_addf(out, "%" PRIu64, value);
		return;
	}
	strbuf_addf(out, "%" PRIu64 ".%06" PRIu64, value / 1000000, value % 1000000);
	while (strbuf_strip_suffix(out, "0"))
		; /* nothing */
	strbuf_strip_suffix(out, ".");
}

static void add_sample(struct strbuf *out, const char *name, const char *suffix,
		       const char *labels, uint64_t value, bool microseconds)
{
	strbuf_addf(out, "%s%s", name, suffix);
	if (*labels)
		strbuf_addf(out, "{%s}", labels);
	strbuf_addch(out, ' ');
	add_number(out, value, microseconds);
	strbuf_addch(out, '\n');
}

static void write_series(const struct tr2_metric *metric, const char *labels,
			 const struct series *series, struct strbuf *out)
{
	const struct tr2_metric_def *def = metric->def;
	bool microseconds = strstr(def->name, "_seconds");
	uint64_t count = 0;

	if (!metric->buckets) {
		add_sample(out, def->name, "", labels, series->sum, microseconds);
		return;
	}
	for (size_t i = 0; !i || metric->buckets[i - 1]; i++) {
		count += series->counts[i];
		strbuf_addf(out, "%s_bucket{%s%sle=\"", def->name, labels, *labels ? "," : "");
		if (metric->buckets[i])
			add_number(out, metric->buckets[i], microseconds);
		else
			strbuf_addstr(out, "+Inf");
		strbuf_addf(out, "\"} %" PRIu64 "\n", count);
	}
	add_sample(out, def->name, "_sum", labels, series->sum, microseconds);
	add_sample(out, def->name, "_count", labels, count, false);
}

void tr2_metric_write(struct tr2_metric *metric, struct strbuf *out)
{
	const struct tr2_metric_def *def = metric->def;
	struct string_list sorted = STRING_LIST_INIT_NODUP;
	const char *type = ends_with(def->name, "_total") ? "counter" : "gauge";
	struct hashmap_iter iter;
	struct strmap_entry *entry;

	if (strmap_empty(&metric->series))
		return;
	strbuf_addf(out, "# HELP %s %s\n# TYPE %s %s\n", def->name, def->help,
		    def->name, metric->buckets ? "histogram" : type);

	strmap_for_each_entry(&metric->series, &iter, entry)
		string_list_append(&sorted, entry->key)->util = entry->value;
	string_list_sort(&sorted);
	for (size_t i = 0; i < sorted.nr; i++)
		write_series(metric, sorted.items[i].string, sorted.items[i].util, out);
	string_list_clear(&sorted, 0);
}
