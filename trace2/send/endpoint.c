#include "git-compat-util.h"
#include "gettext.h"
#include "string-list.h"
#include "trace2/send/endpoint.h"
#include "trace2/export/otel.h"

#define DEFAULT_TIMEOUT_MS 10000

static const char *setting(const char *prefix, const char *name)
{
	char *variable = xstrfmt("OTEL_EXPORTER_%s_%s", prefix, name);
	const char *value = getenv(variable);

	free(variable);
	return value && *value ? value : NULL;
}

static const char *otlp_setting(const char *name)
{
	const char *value = setting("OTLP_TRACES", name);

	return value ? value : setting("OTLP", name);
}

enum path_rule {
	PATH_AS_GIVEN,
	PATH_IF_MISSING,
	PATH_APPEND,
};

static int set_url(struct tr2_endpoint *endpoint, const char *url,
		   enum path_rule rule)
{
	const char *host, *path, *query;

	if ((!skip_iprefix(url, "http://", &host) &&
	     !skip_iprefix(url, "https://", &host)) ||
	    !strcspn(host, "/?#"))
		return error(_("the endpoint is not an http:// or https:// URL"));
	path = host + strcspn(host, "/?#");
	query = path + strcspn(path, "?#");

	strbuf_add(&endpoint->url, url, query - url);
	if (rule == PATH_APPEND ||
	    (rule == PATH_IF_MISSING && query - path <= 1)) {
		strbuf_complete(&endpoint->url, '/');
		strbuf_addstr(&endpoint->url,
			      endpoint->zipkin ? "api/v2/spans" : "v1/traces");
	}
	strbuf_addstr(&endpoint->url, query);
	return 0;
}

static int set_headers(struct tr2_endpoint *endpoint, const char *text)
{
	struct string_list pairs = STRING_LIST_INIT_DUP;
	int ret = tr2_otel_parse_pairs(&pairs, text);

	for (size_t i = 0; !ret && i < pairs.nr; i++) {
		const char *name = pairs.items[i].string,
			   *value = pairs.items[i].util;

		if (strpbrk(name, ": \t\r\n") || strpbrk(value, "\r\n"))
			ret = -1;
		else
			strvec_pushf(&endpoint->headers, "%s: %s", name, value);
	}
	string_list_clear(&pairs, 1);
	/* The text is not shown, since this is where API keys go. */
	if (ret)
		return error(_(
			"the OTLP headers are not of the form 'name=value,name=value'"));
	return 0;
}

static int set_timeout(struct tr2_endpoint *endpoint, const char *text)
{
	endpoint->timeout_ms = DEFAULT_TIMEOUT_MS;
	if (text && (strtol_i(text, 10, &endpoint->timeout_ms) ||
		     endpoint->timeout_ms < 0))
		return error(_("the exporter's time-out '%s' is not a number of milliseconds"),
			     text);
	return 0;
}

static int configure_otlp(struct tr2_endpoint *endpoint, const char *url,
			  enum path_rule rule)
{
	const char *protocol = otlp_setting("PROTOCOL");
	const char *compression = otlp_setting("COMPRESSION");

	/* Whatever takes "http/protobuf" is expected to take JSON as well. */
	if (protocol && !starts_with(protocol, "http/"))
		return error(_("the OTLP protocol '%s' is not supported; use 'http/json'"),
			     protocol);
	endpoint->gzip = compression && !strcasecmp(compression, "gzip");
	if (compression && !endpoint->gzip && strcasecmp(compression, "none"))
		return error(_("the OTLP compression '%s' is not supported"),
			     compression);

	endpoint->certificate = otlp_setting("CERTIFICATE");
	endpoint->client_certificate = otlp_setting("CLIENT_CERTIFICATE");
	endpoint->client_key = otlp_setting("CLIENT_KEY");
	if (set_headers(endpoint, otlp_setting("HEADERS")) ||
	    set_timeout(endpoint, otlp_setting("TIMEOUT")))
		return -1;
	return set_url(endpoint, url, rule);
}

static int configure_zipkin(struct tr2_endpoint *endpoint, const char *url,
			    enum path_rule rule)
{
	endpoint->zipkin = true;
	if (set_timeout(endpoint, setting("ZIPKIN", "TIMEOUT")))
		return -1;
	return set_url(endpoint, url, rule);
}

int tr2_endpoint_configure(struct tr2_endpoint *endpoint, const char *otlp_url,
			   const char *zipkin_url)
{
	const char *traces = setting("OTLP_TRACES", "ENDPOINT");
	const char *base = setting("OTLP", "ENDPOINT");
	const char *zipkin = setting("ZIPKIN", "ENDPOINT");

	if (otlp_url && zipkin_url)
		return error(_("options '%s' and '%s' cannot be used together"),
			     "--otlp", "--zipkin");
	if (otlp_url)
		return configure_otlp(endpoint, otlp_url, PATH_IF_MISSING);
	if (zipkin_url)
		return configure_zipkin(endpoint, zipkin_url, PATH_IF_MISSING);
	if (traces)
		return configure_otlp(endpoint, traces, PATH_AS_GIVEN);
	if (base)
		return configure_otlp(endpoint, base, PATH_APPEND);
	if (zipkin)
		return configure_zipkin(endpoint, zipkin, PATH_AS_GIVEN);
	return 0;
}

void tr2_endpoint_release(struct tr2_endpoint *endpoint)
{
	strbuf_release(&endpoint->url);
	strvec_clear(&endpoint->headers);
}
