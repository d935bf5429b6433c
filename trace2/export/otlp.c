#include "git-compat-util.h"
#include "json-writer.h"
#include "trace2/export/formats.h"
#include "trace2/export/spans.h"

/*
 * OTLP/JSON departs from protobuf's usual mapping: ids are hex and enums are
 * numbers. 64-bit integers are strings, as usual.
 */

#define SPAN_KIND_INTERNAL 1
#define SPAN_KIND_CLIENT   3
#define STATUS_CODE_ERROR  2

static void add_time(struct json_writer *jw, const char *key, int64_t us)
{
	char text[32];

	xsnprintf(text, sizeof(text), "%" PRIu64,
		  us > 0 ? (uint64_t)us * 1000 : 0);
	jw_object_string(jw, key, text);
}

static void add_attribute(struct json_writer *jw,
			  const struct tr2_span_attribute *attribute)
{
	char text[32];

	jw_array_inline_begin_object(jw);
	jw_object_string(jw, "key", attribute->key);
	jw_object_inline_begin_object(jw, "value");
	if (attribute->text) {
		jw_object_string(jw, "stringValue", attribute->text);
	} else if (attribute->list) {
		jw_object_inline_begin_object(jw, "arrayValue");
		jw_object_inline_begin_array(jw, "values");
		for (const char **item = attribute->list; *item; item++) {
			jw_array_inline_begin_object(jw);
			jw_object_string(jw, "stringValue", *item);
			jw_end(jw);
		}
		jw_end(jw);
		jw_end(jw);
	} else {
		xsnprintf(text, sizeof(text), "%" PRId64, attribute->number);
		jw_object_string(jw, "intValue", text);
	}
	jw_end(jw);
	jw_end(jw);
}

static void write_begin(struct strbuf *out, const struct string_list *resource)
{
	struct json_writer jw = JSON_WRITER_INIT;

	jw_array_begin(&jw, 0);
	for (size_t i = 0; i < resource->nr; i++)
		add_attribute(&jw, &(struct tr2_span_attribute){
					   .key = resource->items[i].string,
					   .text = resource->items[i].util });
	jw_end(&jw);
	strbuf_addf(out,
		    "{\"resourceSpans\":[{\"resource\":{\"attributes\":%s},"
		    "\"scopeSpans\":[{\"scope\":{\"name\":\"git-trace2\"},\"spans\":[",
		    jw.json.buf);
	jw_release(&jw);
}

static void write_span(struct json_writer *jw, const struct tr2_span *span,
		       const struct string_list *resource UNUSED)
{
	const char *message = span->error;

	jw_object_string(jw, "traceId", span->trace_id);
	jw_object_string(jw, "spanId", span->id);
	if (*span->parent_id)
		jw_object_string(jw, "parentSpanId", span->parent_id);
	jw_object_string(jw, "name", span->name);
	jw_object_intmax(jw, "kind",
			 span->node->spawn ? SPAN_KIND_CLIENT :
					     SPAN_KIND_INTERNAL);
	add_time(jw, "startTimeUnixNano", span->start_us);
	add_time(jw, "endTimeUnixNano", span->start_us + span->duration_us);

	jw_object_inline_begin_array(jw, "attributes");
	for (size_t i = 0; i < span->attributes_nr; i++)
		add_attribute(jw, &span->attributes[i]);
	jw_end(jw);

	if (span->node->errors) {
		jw_object_inline_begin_array(jw, "events");
		for (const struct tr2_error *e = span->node->errors; e;
		     e = e->next) {
			jw_array_inline_begin_object(jw);
			add_time(jw, "timeUnixNano", e->time_us);
			jw_object_string(jw, "name", "exception");
			jw_object_inline_begin_array(jw, "attributes");
			add_attribute(jw, &(struct tr2_span_attribute){
						  .key = "exception.message",
						  .text = e->message });
			jw_end(jw);
			jw_end(jw);
			message = e->message;
		}
		jw_end(jw);
	}

	if (span->error) {
		jw_object_inline_begin_object(jw, "status");
		jw_object_intmax(jw, "code", STATUS_CODE_ERROR);
		jw_object_string(jw, "message", message);
		jw_end(jw);
	}
}

const struct tr2_span_format tr2_span_format_otlp = {
	.begin = write_begin,
	.span = write_span,
	.end = "]}]}]}",
};

static void begin(struct tr2_export *export)
{
	tr2_spans_export_begin(export, &tr2_span_format_otlp);
}

const struct tr2_format tr2_format_otlp = {
	.name = "otlp",
	.state_size = sizeof(struct tr2_spans_export),
	.begin = begin,
	.command = tr2_spans_export_command,
	.end = tr2_spans_export_end,
};
