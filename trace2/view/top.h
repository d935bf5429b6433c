#ifndef TR2_VIEW_TOP_H
#define TR2_VIEW_TOP_H

struct strbuf;
struct tr2_groups;

/* A table of the first `limit` of finished groups. */
void tr2_top_write(struct strbuf *out, const struct tr2_groups *groups,
		   size_t limit, bool json);

#endif /* TR2_VIEW_TOP_H */
