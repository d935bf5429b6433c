#include "git-compat-util.h"
#include "gettext.h"
#include "string-list.h"
#include "trace2/send/endpoint.h"
#include "trace2/export/otel.h"

#define DEFAULT_TIMEOUT_MS 10000

/* An empty variable is one that is not set. */
static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static void ignore(const char *name, const char *value)
{
	warning(_("ignoring the unsupported value '%s' of %s"), value, name);
}

/* These return -1, and change nothing, for a value that they do not know. */
typedef int setter_fn(struct tr2_endpoint *endpoint, const char *value);

static int set_disabled(struct tr2_endpoint *endpoint, const char *value)
{
	if (!strcasecmp(value, "true"))
		endpoint->disabled = true;
	else if (strcasecmp(value, "false"))
		return -1;
	return 0;
}

static int set_protocol(struct tr2_endpoint *endpoint, const char *value)
{
	if (!strcasecmp(value, "http/protobuf")) {
		endpoint->protobuf = true;
		return 0;
	}
	return strcasecmp(value, "http/json") ? -1 : 0;
}

static int set_compression(struct tr2_endpoint *endpoint, const char *value)
{
	if (!strcasecmp(value, "gzip"))
		endpoint->gzip = true;
	else if (strcasecmp(value, "none"))
		return -1;
	return 0;
}

static int set_timeout(struct tr2_endpoint *endpoint, const char *value)
{
	int ms;

	if (strtol_i(value, 10, &ms) || ms < 0)
		return -1;
	endpoint->timeout_ms = ms;
	return 0;
}

/* Return whether the variable is set to something that `set` takes. */
static bool apply(struct tr2_endpoint *endpoint, const char *name,
		  setter_fn *set)
{
	const char *value = variable(name);

	if (!value)
		return false;
	if (!set(endpoint, value))
		return true;
	ignore(name, value);
	return false;
}

#define FOR_TRACES(name) "OTEL_EXPORTER_OTLP_TRACES_" name
#define FOR_ALL(name)	 "OTEL_EXPORTER_OTLP_" name

#define APPLY_OTLP(endpoint, name, set)                      \
	do {                                                 \
		if (!apply(endpoint, FOR_TRACES(name), set)) \
			apply(endpoint, FOR_ALL(name), set); \
	} while (0)

#define OTLP_VARIABLE(name) \
	variable(variable(FOR_TRACES(name)) ? FOR_TRACES(name) : FOR_ALL(name))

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
		return -1;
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

/*
 * The headers for all signals are no substitute for bad ones, as their key may
 * be that of another back end.
 */
static void set_headers(struct tr2_endpoint *endpoint, const char *text)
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
	if (ret) {
		/* The text is not shown, since this is where API keys go. */
		warning(_("ignoring the OTLP headers, which are not of the form 'name=value,...'"));
		strvec_clear(&endpoint->headers);
	}
}

static int configure_otlp(struct tr2_endpoint *endpoint, const char *url,
			  enum path_rule rule)
{
	APPLY_OTLP(endpoint, "PROTOCOL", set_protocol);
	APPLY_OTLP(endpoint, "COMPRESSION", set_compression);
	APPLY_OTLP(endpoint, "TIMEOUT", set_timeout);
	endpoint->certificate = OTLP_VARIABLE("CERTIFICATE");
	endpoint->client_certificate = OTLP_VARIABLE("CLIENT_CERTIFICATE");
	endpoint->client_key = OTLP_VARIABLE("CLIENT_KEY");
	set_headers(endpoint, OTLP_VARIABLE("HEADERS"));
	return set_url(endpoint, url, rule);
}

static int configure_zipkin(struct tr2_endpoint *endpoint, const char *url,
			    enum path_rule rule)
{
	endpoint->zipkin = true;
	apply(endpoint, "OTEL_EXPORTER_ZIPKIN_TIMEOUT", set_timeout);
	return set_url(endpoint, url, rule);
}

enum exporter {
	EXPORTER_NONE = 1 << 0,
	EXPORTER_OTLP = 1 << 1,
	EXPORTER_ZIPKIN = 1 << 2,
};

static unsigned chosen_exporters(void)
{
	static const char name[] = "OTEL_TRACES_EXPORTER";
	struct string_list list = STRING_LIST_INIT_DUP;
	const char *value = variable(name);
	unsigned chosen = 0;

	string_list_split_f(&list, value ? value : "", ",", -1,
			    STRING_LIST_SPLIT_TRIM |
				    STRING_LIST_SPLIT_NONEMPTY);
	for (size_t i = 0; i < list.nr; i++) {
		value = list.items[i].string;
		if (!strcasecmp(value, "none"))
			chosen |= EXPORTER_NONE;
		else if (!strcasecmp(value, "otlp"))
			chosen |= EXPORTER_OTLP;
		else if (!strcasecmp(value, "zipkin"))
			chosen |= EXPORTER_ZIPKIN;
		else
			ignore(name, value);
	}
	string_list_clear(&list, 0);
	return chosen ? chosen : EXPORTER_OTLP | EXPORTER_ZIPKIN;
}

/* A bad URL is not replaced by the next: the headers were not meant for it. */
static void configure_from_environment(struct tr2_endpoint *endpoint,
				       unsigned exporters)
{
	static const struct {
		const char *name;
		enum exporter exporter;
		enum path_rule rule;
	} urls[] = {
		{ FOR_TRACES("ENDPOINT"), EXPORTER_OTLP, PATH_AS_GIVEN },
		{ FOR_ALL("ENDPOINT"), EXPORTER_OTLP, PATH_APPEND },
		{ "OTEL_EXPORTER_ZIPKIN_ENDPOINT", EXPORTER_ZIPKIN,
		  PATH_AS_GIVEN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(urls); i++) {
		const char *url = variable(urls[i].name);

		if (!url || !(exporters & urls[i].exporter))
			continue;
		if (urls[i].exporter == EXPORTER_OTLP ?
			    configure_otlp(endpoint, url, urls[i].rule) :
			    configure_zipkin(endpoint, url, urls[i].rule))
			warning(_("not sending spans: %s is not an http:// or https:// URL"),
				urls[i].name);
		return;
	}
}

static int turn_off(struct tr2_endpoint *endpoint, const char *name)
{
	warning(_("not sending spans: turned off by %s"), name);
	endpoint->disabled = true;
	return 0;
}

int tr2_endpoint_configure(struct tr2_endpoint *endpoint, const char *otlp_url,
			   const char *zipkin_url)
{
	unsigned exporters;

	if (otlp_url && zipkin_url)
		return error(_("options '%s' and '%s' cannot be used together"),
			     "--otlp", "--zipkin");

	apply(endpoint, "OTEL_SDK_DISABLED", set_disabled);
	if (endpoint->disabled)
		return turn_off(endpoint, "OTEL_SDK_DISABLED");
	exporters = chosen_exporters();
	if (exporters == EXPORTER_NONE)
		return turn_off(endpoint, "OTEL_TRACES_EXPORTER");

	endpoint->timeout_ms = DEFAULT_TIMEOUT_MS;
	if (!otlp_url && !zipkin_url)
		configure_from_environment(endpoint, exporters);
	else if (otlp_url ?
			 configure_otlp(endpoint, otlp_url, PATH_IF_MISSING) :
			 configure_zipkin(endpoint, zipkin_url,
					  PATH_IF_MISSING))
		return error(_("the endpoint is not an http:// or https:// URL"));
	return 0;
}

void tr2_endpoint_release(struct tr2_endpoint *endpoint)
{
	strbuf_release(&endpoint->url);
	strvec_clear(&endpoint->headers);
}
