#ifndef TR2_VIEW_DIFF_H
#define TR2_VIEW_DIFF_H

struct strbuf;
struct tr2_summary;

/* A table of what changed per call between two finished summaries. */
void tr2_diff_write(struct strbuf *out, const struct tr2_summary *before,
		    const struct tr2_summary *after, bool json);

#endif /* TR2_VIEW_DIFF_H */
