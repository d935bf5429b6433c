#include "unit-test.h"
#include "trace2/tr2_tbuf.h"

void test_trace2_tbuf__every_day_has_the_date_that_gmtime_gives(void)
{
	/* The year 2100 has no leap day, if a time_t can reach it. */
	uint64_t end = sizeof(time_t) > 4 ? UINT64_C(5000000000) : INT32_MAX;

	for (uint64_t secs = 0; secs < end; secs += 86399) {
		time_t time = secs;
		struct tm expect, actual;

		cl_assert(gmtime_r(&time, &expect));
		tr2_tbuf_to_utc(secs, &actual);
		cl_assert_equal_i(actual.tm_year, expect.tm_year);
		cl_assert_equal_i(actual.tm_mon, expect.tm_mon);
		cl_assert_equal_i(actual.tm_mday, expect.tm_mday);
		cl_assert_equal_i(actual.tm_hour, expect.tm_hour);
		cl_assert_equal_i(actual.tm_min, expect.tm_min);
		cl_assert_equal_i(actual.tm_sec, expect.tm_sec);
	}
}
