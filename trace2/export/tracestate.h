#ifndef TR2_EXPORT_TRACESTATE_H
#define TR2_EXPORT_TRACESTATE_H

struct strbuf;

/*
 * Add those members of a W3C tracestate that are well formed, and so not the
 * one at which a record cut it short. Of a key, the first is the latest.
 */
void tr2_tracestate_add(struct strbuf *out, const char *state);

#endif /* TR2_EXPORT_TRACESTATE_H */
