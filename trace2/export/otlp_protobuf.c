#include "git-compat-util.h"
#include "hex-ll.h"
#include "trace2/export/otlp.h"
#include "trace2/export/protobuf.h"

/* The message ExportTraceServiceRequest of OTLP, and those within it. */

enum field {
	REQUEST_RESOURCE_SPANS = 1,
	RESOURCE_SPANS_RESOURCE = 1,
	RESOURCE_SPANS_SCOPE_SPANS = 2,
	RESOURCE_ATTRIBUTE = 1,
	SCOPE_SPANS_SCOPE = 1,
	SCOPE_SPANS_SPAN = 2,
	SCOPE_NAME = 1,
	SPAN_TRACE_ID = 1,
	SPAN_ID = 2,
	SPAN_TRACE_STATE = 3,
	SPAN_PARENT_ID = 4,
	SPAN_NAME = 5,
	SPAN_KIND = 6,
	SPAN_START = 7,
	SPAN_END = 8,
	SPAN_ATTRIBUTE = 9,
	SPAN_EVENT = 11,
	SPAN_STATUS = 15,
	SPAN_FLAGS = 16,
	EVENT_TIME = 1,
	EVENT_NAME = 2,
	EVENT_ATTRIBUTE = 3,
	STATUS_MESSAGE = 2,
	STATUS_CODE = 3,
	ATTRIBUTE_KEY = 1,
	ATTRIBUTE_VALUE = 2,
	VALUE_STRING = 1,
	VALUE_BOOL = 2,
	VALUE_INT = 3,
	VALUE_DOUBLE = 4,
	VALUE_ARRAY = 5,
	ARRAY_VALUE = 1,
};

static void add_id(struct strbuf *out, enum field field, const char *hex)
{
	size_t start = out->len;

	for (; *hex; hex += 2)
		strbuf_addch(out, hex2chr(hex));
	tr2_protobuf_wrap(out, field, start);
}

static uint64_t bits_of_double(double real)
{
	uint64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return bits;
}

static void add_value(struct strbuf *out, const struct tr2_flat_value *value)
{
	switch (value->type) {
	case TR2_FLAT_INTEGER:
		tr2_protobuf_number(out, VALUE_INT, value->number);
		break;
	case TR2_FLAT_BOOL:
		tr2_protobuf_number(out, VALUE_BOOL, value->number);
		break;
	case TR2_FLAT_REAL:
		tr2_protobuf_fixed64(out, VALUE_DOUBLE,
				     bits_of_double(strtod(value->text, NULL)));
		break;
	case TR2_FLAT_TEXT:
		tr2_protobuf_string(out, VALUE_STRING, value->text);
		break;
	}
}

static void add_list(struct strbuf *out, const char **list)
{
	size_t start = out->len;

	for (; *list; list++) {
		size_t item = out->len;

		tr2_protobuf_string(out, VALUE_STRING, *list);
		tr2_protobuf_wrap(out, ARRAY_VALUE, item);
	}
	tr2_protobuf_wrap(out, VALUE_ARRAY, start);
}

static void add_attribute(struct strbuf *out, enum field field,
			  const struct tr2_span_attribute *attribute)
{
	size_t start = out->len, value;

	tr2_protobuf_string(out, ATTRIBUTE_KEY, attribute->key);
	value = out->len;
	if (attribute->list)
		add_list(out, attribute->list);
	else
		add_value(out, &attribute->value);
	tr2_protobuf_wrap(out, ATTRIBUTE_VALUE, value);
	tr2_protobuf_wrap(out, field, start);
}

static void add_text(struct strbuf *out, enum field field, const char *key,
		     const char *text)
{
	struct tr2_span_attribute attribute = {
		.key = key,
		.value = TR2_FLAT_FROM_TEXT(text),
	};

	add_attribute(out, field, &attribute);
}

static void add_event(struct strbuf *out, const struct tr2_error *error)
{
	size_t start = out->len;

	tr2_protobuf_fixed64(out, EVENT_TIME, tr2_otlp_time(error->time_us));
	tr2_protobuf_string(out, EVENT_NAME, TR2_OTLP_ERROR_EVENT);
	add_text(out, EVENT_ATTRIBUTE, TR2_OTLP_ERROR_KEY, error->message);
	tr2_protobuf_wrap(out, SPAN_EVENT, start);
}

static void add_status(struct strbuf *out, const struct tr2_span *span)
{
	size_t start = out->len;

	tr2_protobuf_string(out, STATUS_MESSAGE, tr2_otlp_status_message(span));
	tr2_protobuf_number(out, STATUS_CODE, TR2_OTLP_STATUS_ERROR);
	tr2_protobuf_wrap(out, SPAN_STATUS, start);
}

static void write_begin(struct strbuf *out,
			const struct string_list *resource UNUSED)
{
	tr2_protobuf_string(out, SCOPE_NAME, TR2_OTLP_SCOPE);
	tr2_protobuf_wrap(out, SCOPE_SPANS_SCOPE, 0);
}

static void write_span(struct strbuf *out, const struct tr2_span *span,
		       const struct string_list *resource UNUSED)
{
	size_t start = out->len;

	add_id(out, SPAN_TRACE_ID, span->trace_id);
	add_id(out, SPAN_ID, span->id);
	if (*span->trace_state)
		tr2_protobuf_string(out, SPAN_TRACE_STATE, span->trace_state);
	if (*span->parent_id)
		add_id(out, SPAN_PARENT_ID, span->parent_id);
	tr2_protobuf_string(out, SPAN_NAME, span->name);
	tr2_protobuf_number(out, SPAN_KIND, tr2_otlp_kind(span));
	tr2_protobuf_fixed64(out, SPAN_START, tr2_otlp_time(span->start_us));
	tr2_protobuf_fixed64(out, SPAN_END,
			     tr2_otlp_time(span->start_us + span->duration_us));
	for (size_t i = 0; i < span->attributes_nr; i++)
		add_attribute(out, SPAN_ATTRIBUTE, &span->attributes[i]);
	for (const struct tr2_error *e = span->node->errors; e; e = e->next)
		add_event(out, e);
	if (span->error)
		add_status(out, span);
	tr2_protobuf_fixed32(out, SPAN_FLAGS, tr2_otlp_flags(span));
	tr2_protobuf_wrap(out, SCOPE_SPANS_SPAN, start);
}

/* A message starts with its length, so `out` must hold all of the document. */
static void write_end(struct strbuf *out, const struct string_list *resource)
{
	size_t start;

	tr2_protobuf_wrap(out, RESOURCE_SPANS_SCOPE_SPANS, 0);
	start = out->len;
	for (size_t i = 0; i < resource->nr; i++)
		add_text(out, RESOURCE_ATTRIBUTE, resource->items[i].string,
			 resource->items[i].util);
	tr2_protobuf_wrap(out, RESOURCE_SPANS_RESOURCE, start);
	tr2_protobuf_wrap(out, REQUEST_RESOURCE_SPANS, 0);
}

const struct tr2_span_format tr2_span_format_otlp_protobuf = {
	.begin = write_begin,
	.span = write_span,
	.separator = "",
	.end = write_end,
};
