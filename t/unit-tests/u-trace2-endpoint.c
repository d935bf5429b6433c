#include "unit-test.h"
#include "trace2/send/endpoint.h"

#define OTLP "OTEL_EXPORTER_OTLP_"

static void clear_environment(void)
{
	static const char *const names[] = {
		"ENDPOINT", "HEADERS", "TIMEOUT", "PROTOCOL", "COMPRESSION"
	};
	static const char *const exporters[] = { "OTLP", "OTLP_TRACES",
						 "ZIPKIN" };

	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(names); j++) {
			char *variable = xstrfmt("OTEL_EXPORTER_%s_%s",
						 exporters[i], names[j]);

			unsetenv(variable);
			free(variable);
		}
	}
	unsetenv("OTEL_SDK_DISABLED");
	unsetenv("OTEL_TRACES_EXPORTER");
}

void test_trace2_endpoint__initialize(void)
{
	clear_environment();
}

void test_trace2_endpoint__cleanup(void)
{
	clear_environment();
}

static void check_url(const char *otlp, const char *zipkin, const char *expect)
{
	struct tr2_endpoint endpoint = TR2_ENDPOINT_INIT;

	cl_must_pass(tr2_endpoint_configure(&endpoint, otlp, zipkin));
	cl_assert_equal_s(endpoint.url.buf, expect);
	tr2_endpoint_release(&endpoint);
}

void test_trace2_endpoint__there_is_no_default(void)
{
	check_url(NULL, NULL, "");
}

void test_trace2_endpoint__url_without_a_path_gets_the_usual_one(void)
{
	check_url("http://example.com?a=b", NULL,
		  "http://example.com/v1/traces?a=b");
	check_url("http://example.com/own", NULL, "http://example.com/own");
	check_url(NULL, "http://example.com/",
		  "http://example.com/api/v2/spans");
}

void test_trace2_endpoint__the_more_specific_setting_wins(void)
{
	setenv(OTLP "ENDPOINT", "http://example.com/base", 1);
	check_url(NULL, NULL, "http://example.com/base/v1/traces");
	setenv(OTLP "TRACES_ENDPOINT", "http://example.org", 1);
	check_url(NULL, NULL, "http://example.org");
	check_url("http://example.net/own", NULL, "http://example.net/own");
}

void test_trace2_endpoint__the_exporter_can_be_chosen(void)
{
	setenv(OTLP "ENDPOINT", "http://example.com", 1);
	setenv("OTEL_EXPORTER_ZIPKIN_ENDPOINT", "http://example.org", 1);
	setenv("OTEL_TRACES_EXPORTER", "Zipkin", 1);
	check_url(NULL, NULL, "http://example.org");
	setenv("OTEL_TRACES_EXPORTER", "zipkin, otlp", 1);
	check_url(NULL, NULL, "http://example.com/v1/traces");
}

static void keep_quiet(const char *format UNUSED, va_list args UNUSED)
{
}

void test_trace2_endpoint__a_bad_value_yields_to_the_general_one(void)
{
	struct tr2_endpoint endpoint = TR2_ENDPOINT_INIT;
	report_fn warn = get_warn_routine();

	setenv(OTLP "TRACES_TIMEOUT", "soon", 1);
	setenv(OTLP "TIMEOUT", "7", 1);
	setenv(OTLP "TRACES_HEADERS", "bad", 1);
	setenv(OTLP "HEADERS", "key=of-another", 1);
	set_warn_routine(keep_quiet);
	cl_must_pass(tr2_endpoint_configure(&endpoint, "http://example.com",
					    NULL));
	set_warn_routine(warn);
	cl_assert_equal_i(endpoint.timeout_ms, 7);
	cl_assert_equal_i(endpoint.headers.nr, 0);
	tr2_endpoint_release(&endpoint);
}

void test_trace2_endpoint__headers_are_decoded(void)
{
	struct tr2_endpoint endpoint = TR2_ENDPOINT_INIT;

	setenv(OTLP "HEADERS", "a = b%20c, d=e=f", 1);
	cl_must_pass(tr2_endpoint_configure(&endpoint, "http://example.com",
					    NULL));
	cl_assert_equal_i(endpoint.headers.nr, 2);
	cl_assert_equal_s(endpoint.headers.v[0], "a: b c");
	cl_assert_equal_s(endpoint.headers.v[1], "d: e=f");
	tr2_endpoint_release(&endpoint);
}
