#include "git-compat-util.h"
#include "trace2/analyze/metric.h"

#define KEY_SIZE (2 * (TR2_METRIC_MAX_LABEL + 1) + 1)

void tr2_metric_init(struct tr2_metric *metric,
		     const struct tr2_metric_def *def, const int64_t *buckets)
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

static struct tr2_metric_series *find_series(struct tr2_metric *metric,
					     char key[KEY_SIZE],
					     const char *label1,
					     const char *label2)
{
	char *end = key;

	if (metric->def->labels[0])
		end = add_to_key(end, label1);
	if (metric->def->labels[1])
		end = add_to_key(end, label2);
	*end = '\0';
	return strmap_get(&metric->series, key);
}

static struct tr2_metric_series *get_series(struct tr2_metric *metric,
					    const char *label1,
					    const char *label2)
{
	char key[KEY_SIZE];
	struct tr2_metric_series *series = find_series(metric, key, label1,
						       label2);

	if (!series &&
	    strmap_get_size(&metric->series) >= TR2_METRIC_MAX_SERIES - 1)
		series = find_series(metric, key, TR2_METRIC_OTHER,
				     TR2_METRIC_OTHER);
	if (!series) {
		CALLOC_ARRAY(series, 1);
		strmap_put(&metric->series, key, series);
	}

	return series;
}

void tr2_metric_raise(struct tr2_metric *metric, const char *label,
		      int64_t value)
{
	struct tr2_metric_series *series = get_series(metric, label, NULL);

	if (value > 0 && (uint64_t)value > series->sum)
		series->sum = value;
}

void tr2_metric_add(struct tr2_metric *metric, const char *label1,
		    const char *label2, int64_t value)
{
	struct tr2_metric_series *series = get_series(metric, label1, label2);
	const int64_t *buckets = metric->buckets;
	size_t i = 0;

	if (value < 0)
		value = 0;
	while (buckets && buckets[i] && value > buckets[i])
		i++;
	series->counts[i]++;
	series->sum += value;
}
