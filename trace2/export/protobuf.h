#ifndef TR2_EXPORT_PROTOBUF_H
#define TR2_EXPORT_PROTOBUF_H

/* As much of the wire format of protocol buffers as our few messages need. */

struct strbuf;

void tr2_protobuf_number(struct strbuf *out, unsigned field, uint64_t value);
void tr2_protobuf_string(struct strbuf *out, unsigned field, const char *text);
void tr2_protobuf_fixed32(struct strbuf *out, unsigned field, uint32_t value);
void tr2_protobuf_fixed64(struct strbuf *out, unsigned field, uint64_t value);

/*
 * Make all that was added to `out` since its length was `start` the content of
 * a field: a nested message, or bytes.
 */
void tr2_protobuf_wrap(struct strbuf *out, unsigned field, size_t start);

/* A message, or the value of a field. All zero if there is none. */
struct tr2_protobuf {
	const char *bytes;
	size_t len;
	uint64_t number;
};

/* The last value of a field, provided that all of `message` is well formed. */
struct tr2_protobuf tr2_protobuf_get(struct tr2_protobuf message,
				     unsigned field);

#endif /* TR2_EXPORT_PROTOBUF_H */
