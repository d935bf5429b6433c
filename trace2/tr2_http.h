#ifndef TR2_HTTP_H
#define TR2_HTTP_H

#include "trace2.h"

/*
 * Divides the time of HTTP requests into phases, which gittrace2-regions(7)
 * lists. http.c says how far a request has come whenever it may have moved on;
 * nothing here needs libcurl.
 *
 * Each phase is a timer, so a process that hangs or is killed still shows what
 * it was waiting for. Only the steps of making a connection are counters,
 * because libcurl may not tell them apart until the connection is complete.
 */

/* What libcurl knows of a request. Times are sums over its redirects. */
struct tr2_http_progress {
	/* From the start to the end of each step; 0 if it has not ended. */
	int64_t lookup_us, connect_us, tls_us, ready_us;
	long redirects;
	long header_bytes; /* that were sent, also to a proxy */
	bool sending; /* some of a body of known size is still to be sent */
	bool receiving; /* the body of a successful answer has begun */
};

/* Zero it for each request. */
struct tr2_http_request {
	/* The caller sets these, as it knows more than libcurl tells. */
	bool is_push;
	bool streaming; /* the end of a body of unknown size is still to come */
	bool answered; /* as `receiving` */

	/* Private. */
	bool open;
	enum trace2_timer_id timer;
	uint64_t setup_start_ns;
	int64_t tunnel_asked_us;
	struct tr2_http_progress counted;
};

void tr2_http_start(struct tr2_http_request *request);

/* These two are for a request that is `open`. */
void tr2_http_update(struct tr2_http_request *request,
		     const struct tr2_http_progress *now);
void tr2_http_finish(struct tr2_http_request *request,
		     const struct tr2_http_progress *now);

/*
 * Whether the list `no_proxy`, which may be NULL, may exempt the host of `url`
 * from the proxy. A range of addresses is taken to hold every address.
 */
bool tr2_http_may_bypass_proxy(const char *url, const char *no_proxy);

#endif /* TR2_HTTP_H */
