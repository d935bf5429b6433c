#include "unit-test.h"
#include "strvec.h"
#include "trace2.h"
#include "trace2/tree/sampling.h"

#define CALLER "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-"

void test_trace2_sampling__initialize(void)
{
	unsetenv(TRACE2_PARENT_SAMPLED_ENVIRONMENT);
	unsetenv("TRACEPARENT");
	unsetenv("traceparent");
}

void test_trace2_sampling__cleanup(void)
{
	test_trace2_sampling__initialize();
}

void test_trace2_sampling__share_decides_without_a_caller(void)
{
	cl_assert(tr2_sampling_decide(NULL));
	cl_assert(tr2_sampling_decide("1"));
	cl_assert(tr2_sampling_decide("1e0"));
	cl_assert(!tr2_sampling_decide("0"));
	cl_assert(!tr2_sampling_decide(".0"));
}

void test_trace2_sampling__caller_overrides_a_share(void)
{
	xsetenv("TRACEPARENT", CALLER "01", 1);
	cl_assert(tr2_sampling_decide("0"));
	xsetenv("TRACEPARENT", CALLER "00", 1);
	cl_assert(!tr2_sampling_decide("1"));
	cl_assert(tr2_sampling_decide(NULL));
}

void test_trace2_sampling__parent_overrides_both(void)
{
	xsetenv("TRACEPARENT", CALLER "01", 1);
	xsetenv(TRACE2_PARENT_SAMPLED_ENVIRONMENT, "0", 1);
	cl_assert(!tr2_sampling_decide("1"));
}

void test_trace2_sampling__child_is_told_once(void)
{
	struct strvec env = STRVEC_INIT;

	tr2_sampling_decide("0");
	tr2_sampling_tell_child(&env);
	tr2_sampling_tell_child(&env);
	cl_assert_equal_i(env.nr, 1);
	cl_assert_equal_s(env.v[0], TRACE2_PARENT_SAMPLED_ENVIRONMENT "=0");
	strvec_clear(&env);
}
