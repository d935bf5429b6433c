#ifndef TR2_EXPORT_REPORT_H
#define TR2_EXPORT_REPORT_H

/* Tables of one finished summary, and of the difference between two. */

struct strbuf;
struct tr2_summary;

/* What a report can be sorted by: a column, or the name. -1 if unknown. */
int tr2_report_sort_key(const char *name);

/* Reorders the rows of `summary`. */
void tr2_report_write(struct strbuf *out, struct tr2_summary *summary,
		      int sort_key, bool json);

void tr2_diff_write(struct strbuf *out, const struct tr2_summary *before,
		    const struct tr2_summary *after, bool json);

#endif /* TR2_EXPORT_REPORT_H */
