#ifndef TR2_ANALYZE_METRIC_H
#define TR2_ANALYZE_METRIC_H

#include "strmap.h"

/*
 * A counter, a gauge or a histogram, as Prometheus knows them.
 *
 * Values are integers in the unit that Git measures in, so that sums are
 * exact. Label values come from traces and are not trusted: a family has a
 * bounded number of series, whatever it is given.
 */

#define TR2_METRIC_MAX_SERIES  1000
#define TR2_METRIC_MAX_LABEL   80
#define TR2_METRIC_MAX_BUCKETS 16
#define TR2_METRIC_OTHER       "other"

struct tr2_metric_def {
	/* "_total" makes a counter, and "_seconds" takes microseconds. */
	const char *name;
	const char *help;
	const char *labels[2];
};

struct tr2_metric_series {
	uint64_t sum;
	/* Not cumulative. The one after the last bound is for "+Inf". */
	uint64_t counts[TR2_METRIC_MAX_BUCKETS + 1];
};

struct tr2_metric {
	const struct tr2_metric_def *def;
	const int64_t *buckets;
	/* Keyed by the values of the labels, each followed by a quote. */
	struct strmap series;
};

/* `buckets` is NULL or, for a histogram, its upper bounds and then 0. */
void tr2_metric_init(struct tr2_metric *metric,
		     const struct tr2_metric_def *def, const int64_t *buckets);
void tr2_metric_release(struct tr2_metric *metric);

/* Add to a counter or a gauge, or observe `value` in a histogram. */
void tr2_metric_add(struct tr2_metric *metric, const char *label1,
		    const char *label2, int64_t value);

/* Make a gauge with one label at least `value`. */
void tr2_metric_raise(struct tr2_metric *metric, const char *label,
		      int64_t value);

#endif /* TR2_ANALYZE_METRIC_H */
