#include "unit-test.h"
#include "trace2/read/json.h"
#include "trace2/read/redact.h"
#include "trace2/tr2_tree_format.h"

static struct tr2_json json = TR2_JSON_INIT;
static struct strbuf out = STRBUF_INIT;

void test_trace2_redact__cleanup(void)
{
	tr2_json_release(&json);
	strbuf_release(&out);
}

static void check_argv(const char *array, size_t limit, bool redact,
		       const char *expect)
{
	tr2_redact_argv(&out, tr2_json_parse(&json, array, strlen(array)),
			limit, redact);
	for (size_t i = 0; i < out.len; i++)
		if (!out.buf[i])
			out.buf[i] = '|';
	cl_assert_equal_s(out.buf, expect);
}

void test_trace2_redact__value_may_be_the_next_argument(void)
{
	const char argv[] = "[\"config\",\"http.extraHeader\",\"X: y\",\"z\"]";

	check_argv(argv, 100, true,
		   "config|http.extraHeader|" TR2_REDACTED "|z|");
	check_argv(argv, 100, false, "config|http.extraHeader|X: y|z|");
}

void test_trace2_redact__arguments_are_cut_after_the_first(void)
{
	check_argv("[\"program\",\"one\",\"two\"]", 3, true,
		   "program|" TR2_TREE_ELLIPSIS "|");
}

void test_trace2_redact__text_is_cut_between_characters(void)
{
	struct strbuf text = STRBUF_INIT;

	strbuf_addch(&text, '"');
	for (int i = 0; i < TR2_TREE_MAX_STRING; i++)
		strbuf_addstr(&text, "\xc3\xa9");
	strbuf_addch(&text, '"');
	tr2_redact_text(&out, tr2_json_parse(&json, text.buf, text.len), true);
	strbuf_release(&text);

	cl_assert_equal_i(out.len, TR2_TREE_MAX_STRING - 1);
	cl_assert(ends_with(out.buf, "\xc3\xa9" TR2_TREE_ELLIPSIS));
}
