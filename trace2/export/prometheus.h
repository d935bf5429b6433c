#ifndef TR2_EXPORT_PROMETHEUS_H
#define TR2_EXPORT_PROMETHEUS_H

struct strbuf;
struct tr2_export;

/* Append the metrics so far of an export in this format, which goes on. */
void tr2_prometheus_write(struct tr2_export *export, struct strbuf *out);

#endif /* TR2_EXPORT_PROMETHEUS_H */
