#ifndef TR2_SEND_ENDPOINT_H
#define TR2_SEND_ENDPOINT_H

#include "strbuf.h"
#include "strvec.h"

/* Where spans are sent, by the command line and OpenTelemetry's variables. */
struct tr2_endpoint {
	bool zipkin;
	bool protobuf;
	bool gzip;
	/* The environment says to send nothing, and `url` is empty. */
	bool disabled;
	/* Empty if none was named. It may hold a password: never print it. */
	struct strbuf url;
	struct strvec headers;
	int timeout_ms;
	const char *certificate, *client_certificate, *client_key;
};

/* clang-format off */
#define TR2_ENDPOINT_INIT { .url = STRBUF_INIT, .headers = STRVEC_INIT }
/* clang-format on */

/*
 * Either URL, or both, may be NULL. Return 0, or the result of error() if they
 * are bad. A bad variable only earns a warning: it is shared with other
 * programs, and may be right for them.
 */
int tr2_endpoint_configure(struct tr2_endpoint *endpoint, const char *otlp_url,
			   const char *zipkin_url);
void tr2_endpoint_release(struct tr2_endpoint *endpoint);

#endif /* TR2_SEND_ENDPOINT_H */
