#include "unit-test.h"
#include "json-writer.h"

static struct json_writer jw = JSON_WRITER_INIT;

void test_json_writer__initialize(void)
{
	jw_array_begin(&jw, 0);
}

void test_json_writer__cleanup(void)
{
	jw_release(&jw);
}

static void check(const char *expect)
{
	jw_end(&jw);
	cl_assert_equal_s(jw.json.buf, expect);
}

void test_json_writer__escapes_at_the_start_middle_and_end(void)
{
	jw_array_string(&jw, "");
	jw_array_string(&jw, "\"a\\\\b\x1f");
	jw_array_string(&jw, "\n\r\t\f\b \x7f\xc3\xa9");
	check("[\"\",\"\\\"a\\\\\\\\b\\u001f\",\"\\n\\r\\t\\f\\b \x7f\xc3\xa9\"]");
}

void test_json_writer__extreme_integers(void)
{
	jw_array_intmax(&jw, 0);
	jw_array_intmax(&jw, -10);
	jw_array_intmax(&jw, INT64_MIN);
	jw_array_intmax(&jw, INT64_MAX);
	check("[0,-10,-9223372036854775808,9223372036854775807]");
}
