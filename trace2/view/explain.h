#ifndef TR2_VIEW_EXPLAIN_H
#define TR2_VIEW_EXPLAIN_H

struct strbuf;
struct tr2_findings;

/* The first `limit` of finished findings, or what is known if there are none. */
void tr2_explain_write(struct strbuf *out, const struct tr2_findings *findings,
		       size_t limit, bool json);

#endif /* TR2_VIEW_EXPLAIN_H */
