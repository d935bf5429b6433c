#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/export/protobuf.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5,
};

#define MAX_VARINT 10

/* Not that of varint.h, which has its digits the other way round. */
static size_t put_varint(char *out, uint64_t value)
{
	size_t len = 0;

	for (; value > 0x7f; value >>= 7)
		out[len++] = (char)(0x80 | (value & 0x7f));
	out[len++] = (char)value;
	return len;
}

static void insert_pair(struct strbuf *out, size_t at, unsigned tag,
			uint64_t value)
{
	char pair[2 * MAX_VARINT];
	size_t len = put_varint(pair, tag);

	len += put_varint(pair + len, value);
	strbuf_insert(out, at, pair, len);
}

void tr2_protobuf_number(struct strbuf *out, unsigned field, uint64_t value)
{
	insert_pair(out, out->len, field << 3 | WIRE_VARINT, value);
}

void tr2_protobuf_wrap(struct strbuf *out, unsigned field, size_t start)
{
	insert_pair(out, start, field << 3 | WIRE_BYTES, out->len - start);
}

void tr2_protobuf_string(struct strbuf *out, unsigned field, const char *text)
{
	size_t start = out->len;

	strbuf_addstr(out, text);
	tr2_protobuf_wrap(out, field, start);
}

static void add_fixed(struct strbuf *out, unsigned tag, uint64_t value,
		      size_t size)
{
	char varint[MAX_VARINT];

	strbuf_add(out, varint, put_varint(varint, tag));
	for (; size; size--, value >>= 8)
		strbuf_addch(out, value & 0xff);
}

void tr2_protobuf_fixed32(struct strbuf *out, unsigned field, uint32_t value)
{
	add_fixed(out, field << 3 | WIRE_FIXED32, value, sizeof(value));
}

void tr2_protobuf_fixed64(struct strbuf *out, unsigned field, uint64_t value)
{
	add_fixed(out, field << 3 | WIRE_FIXED64, value, sizeof(value));
}

static int take_varint(struct tr2_protobuf *in, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; in->len && shift < 64; shift += 7) {
		unsigned char byte = *in->bytes++;

		in->len--;
		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return 0;
	}
	return -1;
}

static int take_value(struct tr2_protobuf *in, unsigned type,
		      struct tr2_protobuf *value)
{
	uint64_t len;

	if (type == WIRE_VARINT)
		return take_varint(in, &value->number);
	if (type == WIRE_FIXED32)
		len = sizeof(uint32_t);
	else if (type == WIRE_FIXED64)
		len = sizeof(uint64_t);
	else if (type != WIRE_BYTES || take_varint(in, &len))
		return -1;
	if (len > in->len)
		return -1;
	value->bytes = in->bytes;
	value->len = len;
	in->bytes += len;
	in->len -= len;
	return 0;
}

struct tr2_protobuf tr2_protobuf_get(struct tr2_protobuf message,
				     unsigned field)
{
	struct tr2_protobuf none = { 0 }, found = none;

	while (message.len) {
		struct tr2_protobuf value = none;
		uint64_t tag;

		if (take_varint(&message, &tag) ||
		    take_value(&message, tag & 7, &value))
			return none;
		if (tag >> 3 == field)
			found = value;
	}
	return found;
}
