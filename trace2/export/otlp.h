#ifndef TR2_EXPORT_OTLP_H
#define TR2_EXPORT_OTLP_H

#include "trace2/export/spans.h"

/* What OTLP makes of a span, in whichever encoding. */

#define TR2_OTLP_SCOPE	      "git-trace2"
#define TR2_OTLP_ERROR_EVENT  "exception"
#define TR2_OTLP_ERROR_KEY    "exception.message"
#define TR2_OTLP_STATUS_ERROR 2

int tr2_otlp_kind(const struct tr2_span *span);
uint32_t tr2_otlp_flags(const struct tr2_span *span);
uint64_t tr2_otlp_time(int64_t us);

/* Of a span that failed. */
const char *tr2_otlp_status_message(const struct tr2_span *span);

#endif /* TR2_EXPORT_OTLP_H */
