#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_http.h"
#include "urlmatch.h"

static void switch_to(struct tr2_http_request *request,
		      enum trace2_timer_id timer)
{
	if (request->timer == timer)
		return;
	trace2_timer_stop(request->timer);
	request->timer = timer;
	trace2_timer_start(timer);
}

void tr2_http_start(struct tr2_http_request *request)
{
	if (!trace2_is_enabled())
		return;
	request->open = true;
	request->counted = (struct tr2_http_progress){ 0 };
	request->timer = TRACE2_TIMER_ID_HTTP_SETUP;
	request->setup_start_ns = getnanotime();
	trace2_timer_start(request->timer);
	trace2_counter_add(TRACE2_COUNTER_ID_HTTP_REQUESTS, 1);
}

static int64_t us_in_setup(const struct tr2_http_request *request)
{
	return (getnanotime() - request->setup_start_ns) / 1000;
}

static void count_us(enum trace2_counter_id counter, int64_t us)
{
	if (us > 0)
		trace2_counter_add(counter, us);
}

/*
 * Share out the time until the request could be sent. If it never could, the
 * step after the last one that ended gets the rest: with a lookup that ended
 * at 2 ms and a failure at 30 s, all but 2 ms were spent connecting.
 */
static void count_setup(struct tr2_http_request *request,
			const struct tr2_http_progress *now, bool ready)
{
	struct tr2_http_progress *counted = &request->counted;
	int64_t end = ready ? now->ready_us - counted->ready_us :
			      us_in_setup(request);
	int64_t looked_up = now->lookup_us - counted->lookup_us;
	int64_t connected = now->connect_us - counted->connect_us;

	if (!ready && !looked_up)
		looked_up = end;
	if (!connected || (ready && now->tls_us == counted->tls_us))
		connected = end;
	if (request->tunnel_asked_us && request->tunnel_asked_us < connected)
		connected = request->tunnel_asked_us;
	count_us(TRACE2_COUNTER_ID_HTTP_LOOKUP, looked_up);
	count_us(TRACE2_COUNTER_ID_HTTP_CONNECT, connected - looked_up);
	count_us(TRACE2_COUNTER_ID_HTTP_TLS, end - connected);
	*counted = *now;
	request->tunnel_asked_us = 0;
}

void tr2_http_update(struct tr2_http_request *request,
		     const struct tr2_http_progress *now)
{
	long redirects = now->redirects - request->counted.redirects;

	if (redirects > 0) {
		trace2_counter_add(TRACE2_COUNTER_ID_HTTP_REQUESTS, redirects);
		request->counted.redirects = now->redirects;
		request->setup_start_ns = getnanotime();
		switch_to(request, TRACE2_TIMER_ID_HTTP_SETUP);
	}
	if (now->ready_us != request->counted.ready_us) {
		count_setup(request, now, true);
		switch_to(request, request->is_push ?
					   TRACE2_TIMER_ID_HTTP_UPLOAD :
					   TRACE2_TIMER_ID_HTTP_FIRST_BYTE);
	}
	if (request->timer == TRACE2_TIMER_ID_HTTP_SETUP) {
		/* libcurl may not count us as connected without the tunnel. */
		if (!request->tunnel_asked_us &&
		    now->header_bytes > request->counted.header_bytes)
			request->tunnel_asked_us = us_in_setup(request);
		return;
	}

	if (request->streaming || now->sending)
		switch_to(request, TRACE2_TIMER_ID_HTTP_UPLOAD);
	else if (request->is_push)
		switch_to(request, TRACE2_TIMER_ID_HTTP_AFTER_PACK);
	else if (request->answered || now->receiving)
		switch_to(request, TRACE2_TIMER_ID_HTTP_DOWNLOAD);
	else
		switch_to(request, TRACE2_TIMER_ID_HTTP_FIRST_BYTE);
}

void tr2_http_finish(struct tr2_http_request *request,
		     const struct tr2_http_progress *now)
{
	tr2_http_update(request, now);
	if (request->timer == TRACE2_TIMER_ID_HTTP_SETUP)
		count_setup(request, now, false);
	trace2_timer_stop(request->timer);
	request->open = false;
}

static bool is_in_domain(const char *host, size_t host_len, const char *domain,
			 size_t len)
{
	if (len && *domain == '.') {
		domain++;
		len--;
	}
	if (len && domain[len - 1] == '.')
		len--;
	return len && len <= host_len &&
	       !strncasecmp(host + host_len - len, domain, len) &&
	       (len == host_len || host[host_len - len - 1] == '.');
}

bool tr2_http_may_bypass_proxy(const char *url, const char *no_proxy)
{
	struct url_info info;
	const char *host;
	size_t host_len;
	bool is_address, found = false;

	if (!no_proxy)
		return false;
	if (!strcmp(no_proxy, "*") || !url || !url_normalize(url, &info))
		return true;

	host = info.url + info.host_off;
	host_len = info.host_len;
	is_address = strspn(host, "0123456789.") >= host_len;
	if (*host == '[' && host_len > 2) {
		is_address = true;
		host++;
		host_len -= 2;
	}
	while (!found && *no_proxy) {
		size_t len = strcspn(no_proxy, ", \t");

		found = is_in_domain(host, host_len, no_proxy, len) ||
			(is_address && memchr(no_proxy, '/', len));
		no_proxy += len + !!no_proxy[len];
	}
	free(info.url);
	return found;
}
