#ifndef TR2_EXPORT_PROMETHEUS_H
#define TR2_EXPORT_PROMETHEUS_H

/* Prometheus's text format, for a caller that goes on counting. */

struct strbuf;
struct tr2_metric;
struct tr2_metrics;

/* Append a family, in order of labels, unless it has no series. */
void tr2_prometheus_write_metric(struct strbuf *out, struct tr2_metric *metric);

void tr2_prometheus_write(struct strbuf *out, struct tr2_metrics *metrics);

#endif /* TR2_EXPORT_PROMETHEUS_H */
