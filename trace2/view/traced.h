#ifndef TR2_VIEW_TRACED_H
#define TR2_VIEW_TRACED_H

struct strbuf;

/*
 * Add traced text to the output of "explain".
 *
 * Only the lines of a cure are indented by six blanks, and operators paste
 * those. So traced text gets no blanks that could indent a line, be it ours or
 * one that the terminal has folded: all but single ones are spelled out.
 */
void tr2_traced_add(struct strbuf *out, const char *text);

/* The same after our own words, unless `text` is NULL. */
void tr2_traced_add_known(struct strbuf *out, const char *before, const char *text);

#endif /* TR2_VIEW_TRACED_H */
