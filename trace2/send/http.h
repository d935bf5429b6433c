#ifndef TR2_SEND_HTTP_H
#define TR2_SEND_HTTP_H

#include "strbuf.h"

/*
 * One POST at a time to a tracing back end, without blocking.
 *
 * This does not go through http.c: a repository's "http.*" settings and the
 * user's credential helpers are meant for Git servers, and must neither be
 * offered to a back end nor prompt in a daemon.
 */

struct tr2_endpoint;
struct tr2_http;

struct tr2_http_reply {
	/* The HTTP status, or 0 if there was no complete reply. */
	long status;
	/*
	 * Without a status: whether to blame the network rather than our setup.
	 */
	bool transient;
	int64_t retry_after_ms;
	/* The start of the body, or the error if there is no status. */
	struct strbuf text;
};

/* Report an error and return NULL if Git was built without libcurl. */
struct tr2_http *tr2_http_new(const struct tr2_endpoint *endpoint);
void tr2_http_free(struct tr2_http *http);

/* `body` must stay valid until the reply has been returned. */
void tr2_http_post(struct tr2_http *http, const struct strbuf *body);

/* Make progress. Return the reply, valid until the next POST, or NULL. */
const struct tr2_http_reply *tr2_http_step(struct tr2_http *http);

/* Like poll() for POLLIN, but also return when the POST needs a step. */
void tr2_http_poll(struct tr2_http *http, struct pollfd *fds, size_t nr,
		   int timeout_ms);

#endif /* TR2_SEND_HTTP_H */
