#ifndef TR2_EXPORT_OTEL_H
#define TR2_EXPORT_OTEL_H

/* The environment variables that OpenTelemetry defines for all its clients. */

struct string_list;

/*
 * Parse "key=value,key=value", with percent-encoded values, into a list that
 * duplicates strings. Each `util` is an allocated value. `text` may be NULL.
 * Return -1, and leave the list empty, if it is malformed.
 */
int tr2_otel_parse_pairs(struct string_list *out, const char *text);

/*
 * Fill a list of the same kind with what describes the sender of spans, from
 * OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES. "service.name" is first.
 */
void tr2_otel_resource(struct string_list *out);

#endif /* TR2_EXPORT_OTEL_H */
