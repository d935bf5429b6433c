#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/send/http.h"

#ifdef NO_CURL

struct tr2_http *tr2_http_new(const struct tr2_endpoint *endpoint UNUSED)
{
	error(_("cannot send spans: this Git was built without libcurl"));
	return NULL;
}

void tr2_http_free(struct tr2_http *http UNUSED)
{
}

void tr2_http_post(struct tr2_http *http UNUSED,
		   const struct strbuf *body UNUSED)
{
}

const struct tr2_http_reply *tr2_http_step(struct tr2_http *http UNUSED)
{
	return NULL;
}

void tr2_http_poll(struct tr2_http *http UNUSED, struct pollfd *fds UNUSED,
		   size_t nr UNUSED, int timeout_ms UNUSED)
{
}

#else

#include "git-curl-compat.h"
#include "trace2/send/endpoint.h"
#include "version.h"

#define MAX_REPLY	  (64 * 1024)
#define MAX_RETRY_AFTER_S (60 * 60)

struct tr2_http {
	CURLM *multi;
	CURL *curl;
	struct curl_slist *headers;
	struct tr2_http_reply reply;
	char error[CURL_ERROR_SIZE];
};

static size_t read_body(char *buf, size_t size, size_t nr, void *data)
{
	struct tr2_http_reply *reply = data;
	size_t len = size * nr, room = MAX_REPLY - reply->text.len;

	strbuf_add(&reply->text, buf, len < room ? len : room);
	return len;
}

static size_t read_header(char *buf, size_t size, size_t nr, void *data)
{
	struct tr2_http_reply *reply = data;
	char *line = xmemdupz(buf, size * nr);
	const char *value;

	if (skip_iprefix(line, "Retry-After:", &value)) {
		char *end;
		intmax_t seconds = strtoimax(value, &end, 10);

		if (end == value || end[strspn(end, " \t\r\n")])
			seconds = curl_getdate(value, NULL) - time(NULL);
		if (seconds > MAX_RETRY_AFTER_S)
			seconds = MAX_RETRY_AFTER_S;
		if (seconds > 0)
			reply->retry_after_ms = seconds * 1000;
	}
	free(line);
	return size * nr;
}

struct tr2_http *tr2_http_new(const struct tr2_endpoint *endpoint)
{
	const char *type = "Content-Type: application/json";
	struct tr2_http *http;
	CURL *curl;

	if (curl_global_init(CURL_GLOBAL_ALL) != CURLE_OK)
		die("curl_global_init failed");
	CALLOC_ARRAY(http, 1);
	strbuf_init(&http->reply.text, 0);
	http->multi = curl_multi_init();
	http->curl = curl = curl_easy_init();
	if (!http->multi || !curl)
		die("curl_easy_init failed");

	if (endpoint->protobuf)
		type = "Content-Type: application/x-protobuf";
	http->headers = curl_slist_append(NULL, type);
	http->headers = curl_slist_append(http->headers, "Expect:");
	if (endpoint->gzip)
		http->headers = curl_slist_append(http->headers,
						  "Content-Encoding: gzip");
	for (size_t i = 0; i < endpoint->headers.nr; i++)
		http->headers = curl_slist_append(http->headers,
						  endpoint->headers.v[i]);

	/* Redirects stay off: they lead to an endpoint that nobody named. */
	curl_easy_setopt(curl, CURLOPT_URL, endpoint->url.buf);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, http->headers);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, git_user_agent());
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)endpoint->timeout_ms);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->error);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, read_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &http->reply);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, read_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, &http->reply);
	if (endpoint->certificate)
		curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint->certificate);
	curl_easy_setopt(curl, CURLOPT_SSLCERT, endpoint->client_certificate);
	curl_easy_setopt(curl, CURLOPT_SSLKEY, endpoint->client_key);
	return http;
}

void tr2_http_free(struct tr2_http *http)
{
	if (!http)
		return;
	curl_multi_remove_handle(http->multi, http->curl);
	curl_easy_cleanup(http->curl);
	curl_multi_cleanup(http->multi);
	curl_slist_free_all(http->headers);
	curl_global_cleanup();
	strbuf_release(&http->reply.text);
	free(http);
}

void tr2_http_post(struct tr2_http *http, const struct strbuf *body)
{
	http->reply.status = 0;
	http->reply.retry_after_ms = 0;
	strbuf_reset(&http->reply.text);
	*http->error = '\0';
	curl_easy_setopt(http->curl, CURLOPT_POSTFIELDS, body->buf);
	curl_easy_setopt(http->curl, CURLOPT_POSTFIELDSIZE_LARGE,
			 (curl_off_t)body->len);
	curl_multi_add_handle(http->multi, http->curl);
}

static bool is_transient(CURLcode code)
{
	switch (code) {
	case CURLE_COULDNT_RESOLVE_PROXY:
	case CURLE_COULDNT_RESOLVE_HOST:
	case CURLE_COULDNT_CONNECT:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_SSL_CONNECT_ERROR:
	case CURLE_SEND_ERROR:
	case CURLE_RECV_ERROR:
	case CURLE_GOT_NOTHING:
	case CURLE_PARTIAL_FILE:
	case CURLE_HTTP2:
	case CURLE_HTTP2_STREAM:
		return true;
	default:
		return false;
	}
}

const struct tr2_http_reply *tr2_http_step(struct tr2_http *http)
{
	struct tr2_http_reply *reply = &http->reply;
	CURLMsg *message;
	CURLcode code;
	int left;

	curl_multi_perform(http->multi, &left);
	message = curl_multi_info_read(http->multi, &left);
	if (!message || message->msg != CURLMSG_DONE)
		return NULL;

	code = message->data.result;
	if (code == CURLE_OK) {
		curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE,
				  &reply->status);
	} else {
		reply->transient = is_transient(code);
		strbuf_reset(&reply->text);
		strbuf_addstr(&reply->text, *http->error ?
						    http->error :
						    curl_easy_strerror(code));
	}
	curl_multi_remove_handle(http->multi, http->curl);
	return reply;
}

void tr2_http_poll(struct tr2_http *http, struct pollfd *fds, size_t nr,
		   int timeout_ms)
{
	struct curl_waitfd *waits;

	CALLOC_ARRAY(waits, nr);
	for (size_t i = 0; i < nr; i++) {
		waits[i].fd = fds[i].fd;
		waits[i].events = CURL_WAIT_POLLIN;
	}
	curl_multi_wait(http->multi, waits, nr, timeout_ms, NULL);
	for (size_t i = 0; i < nr; i++)
		fds[i].revents = waits[i].revents ? POLLIN : 0;
	free(waits);
}

#endif /* NO_CURL */
