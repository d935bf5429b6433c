#ifndef TR2_VIEW_CONTRAST_H
#define TR2_VIEW_CONTRAST_H

/*
 * Why two summaries differ: the CPU time, states and facts that have changed
 * markedly, for each kind of process that is in both.
 */

struct json_writer;
struct strbuf;
struct tr2_summary;

void tr2_contrast_text(struct strbuf *out, const struct tr2_summary *before,
		       const struct tr2_summary *after);

/* Add the member "changes". */
void tr2_contrast_json(struct json_writer *jw, const struct tr2_summary *before,
		       const struct tr2_summary *after);

#endif /* TR2_VIEW_CONTRAST_H */
