#include "unit-test.h"
#include "trace.h"

#ifndef GIT_WINDOWS_NATIVE
static void do_nothing(int signo UNUSED)
{
}
#endif

void test_sleep__signal_does_not_cut_it_short(void)
{
#ifndef GIT_WINDOWS_NATIVE
	struct sigaction action = { .sa_handler = do_nothing }, old;
	struct itimerval timer = { { 0, 2000 }, { 0, 2000 } }, off = { 0 };
	uint64_t start = getnanotime();

	cl_must_pass(sigaction(SIGALRM, &action, &old));
	cl_must_pass(setitimer(ITIMER_REAL, &timer, NULL));
	sleep_millisec(50);
	cl_must_pass(setitimer(ITIMER_REAL, &off, NULL));
	cl_must_pass(sigaction(SIGALRM, &old, NULL));
	cl_assert(getnanotime() - start >= 50 * 1000000);
#else
	cl_skip();
#endif
}
