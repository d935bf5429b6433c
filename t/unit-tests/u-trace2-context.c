#include "unit-test.h"
#include "trace2/tr2_context.h"

#define TRACE "0af7651916cd43dd8448eb211c80319c"
#define SPAN  "b7ad6b7169203331"

static void check_valid(const char *value, const char *expect)
{
	struct tr2_traceparent context;
	char actual[TR2_TRACEPARENT_LEN + 1];

	cl_assert_equal_i(tr2_traceparent_parse(&context, value), 0);
	tr2_traceparent_format(actual, &context);
	cl_assert_equal_s(actual, expect);
}

static void check_invalid(const char *value)
{
	struct tr2_traceparent context;

	cl_assert_equal_i(tr2_traceparent_parse(&context, value), -1);
}

void test_trace2_context__valid(void)
{
	check_valid("00-" TRACE "-" SPAN "-01", "00-" TRACE "-" SPAN "-01");
	check_valid(" 00-" TRACE "-" SPAN "-00\t", "00-" TRACE "-" SPAN "-00");
	check_valid("cc-" TRACE "-" SPAN "-03-more",
		    "00-" TRACE "-" SPAN "-03");
}

void test_trace2_context__reserved_flags_are_cleared(void)
{
	check_valid("00-" TRACE "-" SPAN "-ff", "00-" TRACE "-" SPAN "-03");
	check_valid("00-" TRACE "-" SPAN "-08", "00-" TRACE "-" SPAN "-00");
}

void test_trace2_context__malformed(void)
{
	check_invalid(NULL);
	check_invalid("");
	check_invalid("00-" TRACE "-" SPAN);
	check_invalid("00-" TRACE "-" SPAN "-1");
	check_invalid("00-" TRACE "-" SPAN "-01-more");
	check_invalid("cc-" TRACE "-" SPAN "-01.more");
	check_invalid("ff-" TRACE "-" SPAN "-01");
	check_invalid("00-" TRACE "-B7AD6B7169203331-01");
	check_invalid("00-" TRACE "-0000000000000000-01");
	check_invalid("00-00000000000000000000000000000000-" SPAN "-01");
}

/* The digests are those that sha256sum(1) gives. */
void test_trace2_context__span_ids(void)
{
	char id[TR2_SPAN_ID_HEXSZ + 1];

	tr2_span_id(id, "parent/self", NULL);
	cl_assert_equal_s(id, "3a98b7a7a5b9b3a5");
	tr2_child_span_id(id, "parent/self", 7);
	cl_assert_equal_s(id, "bf82eb48370d9c6e");
}
