#ifndef TR2_EXPORT_METRICS_H
#define TR2_EXPORT_METRICS_H

#include "strbuf.h"
#include "strmap.h"

/*
 * Counters, gauges and histograms, written in Prometheus's text format.
 *
 * Values are integers in the unit that Git measures in, so that sums are
 * exact. Label values come from traces and are not trusted: a family has a
 * bounded number of series, whatever it is given.
 */

#define TR2_METRIC_MAX_SERIES  1000
#define TR2_METRIC_MAX_LABEL   80
#define TR2_METRIC_MAX_BUCKETS 16
#define TR2_METRIC_OTHER       "other"

/* No pointers, which every start of Git would have to relocate. */
struct tr2_metric_def {
	/* "_total" makes a counter, and "_seconds" takes microseconds. */
	char name[48];
	char help[56];
	char labels[2][8];
};

struct tr2_metric {
	const struct tr2_metric_def *def;
	const int64_t *buckets;
	struct strmap series;
};

/* `buckets` is NULL or, for a histogram, its upper bounds and then 0. */
void tr2_metric_init(struct tr2_metric *metric, const struct tr2_metric_def *def,
		     const int64_t *buckets);
void tr2_metric_release(struct tr2_metric *metric);

/* Add to a counter or a gauge, or observe `value` in a histogram. */
void tr2_metric_add(struct tr2_metric *metric, const char *label1,
		    const char *label2, int64_t value);

/* Append the family, in order of labels, unless it has no series. */
void tr2_metric_write(struct tr2_metric *metric, struct strbuf *out);

#endif /* TR2_EXPORT_METRICS_H */
