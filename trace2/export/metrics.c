#include "git-compat-util.h"
#include "string-list.h"
#include "trace2/export/metrics.h"

/* The key of a series is the value of each label, with its closing quote. */
#define KEY_SIZE (2 * (TR2_METRIC_MAX_LABEL + 1) + 1)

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
}

void tr2_metric_release(struct tr2_metric *metric)
{
	strmap_clear(&metric->series, 1);
}

/*
 * Labels are cut down to printable ASCII that needs no escape, which every
 * parser of the format takes: one bad byte makes node_exporter drop the file.
 */
static char *add_to_key(char *key, const char *value)
{
	for (size_t i = 0; i < TR2_METRIC_MAX_LABEL && value[i]; i++) {
		char c = value[i];

		*key++ = c < ' ' || c > '~' || c == '"' || c == '\\' ? '_' : c;
	}
	*key++ = '"';
	return key;
}

static struct series *find_series(struct tr2_metric *metric, char key[KEY_SIZE],
				  const char *label1, const char *label2)
{
	char *end = key;

	if (*metric->def->labels[0])
		end = add_to_key(end, label1);
	if (*metric->def->labels[1])
		end = add_to_key(end, label2);
	*end = '\0';
	return strmap_get(&metric->series, key);
}

void tr2_metric_add(struct tr2_metric *metric, const char *label1,
		    const char *label2, int64_t value)
{
	const int64_t *buckets = metric->buckets;
	char key[KEY_SIZE];
	struct series *series = find_series(metric, key, label1, label2);
	size_t i = 0;

	if (!series && strmap_get_size(&metric->series) >= TR2_METRIC_MAX_SERIES - 1)
		series = find_series(metric, key, TR2_METRIC_OTHER, TR2_METRIC_OTHER);
	if (!series) {
		CALLOC_ARRAY(series, 1);
		strmap_put(&metric->series, key, series);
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

static void set_labels(struct strbuf *labels, const struct tr2_metric_def *def, const char *key)
{
	strbuf_reset(labels);
	for (size_t i = 0; *key; i++) {
		int len = strcspn(key, "\"") + 1;

		strbuf_addf(labels, "%s%s=\"%.*s", i ? "," : "", def->labels[i], len, key);
		key += len;
	}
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
	struct strbuf labels = STRBUF_INIT;
	struct hashmap_iter iter;
	struct strmap_entry *entry;

	if (strmap_empty(&metric->series))
		return;
	strbuf_addf(out, "# HELP %s %s\n# TYPE %s %s\n", def->name, def->help,
		    def->name, metric->buckets ? "histogram" : type);

	strmap_for_each_entry(&metric->series, &iter, entry)
		string_list_append(&sorted, entry->key)->util = entry->value;
	string_list_sort(&sorted);
	for (size_t i = 0; i < sorted.nr; i++) {
		set_labels(&labels, def, sorted.items[i].string);
		write_series(metric, labels.buf, sorted.items[i].util, out);
	}
	strbuf_release(&labels);
	string_list_clear(&sorted, 0);
}
