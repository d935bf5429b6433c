#ifndef TR2_VIEW_UNITS_H
#define TR2_VIEW_UNITS_H

/* Numbers as people read them. */

struct strbuf;

/* Like "12.3 ms", padded on the left to `width`; "-" if negative. */
void tr2_units_add_duration(struct strbuf *out, int width, int64_t us);

/* The same, like "1.2 MiB". */
void tr2_units_add_size(struct strbuf *out, int width, double bytes);

/* Like "2019-04-08 19:16:10 +0000". */
const char *tr2_units_date(int64_t us);

#endif /* TR2_VIEW_UNITS_H */
