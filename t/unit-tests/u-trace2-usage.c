#include "unit-test.h"
#include "trace2/tree/usage.h"

#define WORK_NS (20 * 1000 * 1000)

#ifndef NO_POSIX_GOODIES
static void work(void)
{
	struct tr2_usage_clock clock = tr2_usage_process_clock();
	int64_t start = tr2_usage_cpu(clock);

	while (start != TR2_CPU_UNKNOWN &&
	       tr2_usage_cpu(clock) - start < WORK_NS)
		; /* nothing */
}
#endif

void test_trace2_usage__invalid_clock_is_unknown(void)
{
#ifndef NO_POSIX_GOODIES
	struct tr2_usage_clock none = { 0 };

	cl_assert_equal_i(tr2_usage_cpu(none), TR2_CPU_UNKNOWN);
#else
	cl_skip();
#endif
}

void test_trace2_usage__child_is_counted_once(void)
{
#ifndef NO_POSIX_GOODIES
	pid_t pid;

	if (!tr2_usage_process_clock().valid)
		cl_skip();
	tr2_usage_reaped_cpu();
	cl_must_pass(pid = fork());
	if (!pid) {
		work();
		_exit(0);
	}
	cl_assert_equal_i(waitpid(pid, NULL, 0), pid);
	cl_assert(tr2_usage_reaped_cpu() >= WORK_NS / 2);
	cl_assert_equal_i(tr2_usage_reaped_cpu(), 0);
#else
	cl_skip();
#endif
}
