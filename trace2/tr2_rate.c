#include "git-compat-util.h"
#include "parse.h"
#include "trace2/tr2_rate.h"

#if TR2_CAN_SAMPLE
#include <sys/syscall.h>
#endif

/* A prime, so as not to fall into step with the work. */
#define ALWAYS_ON_RATE 19

int tr2_rate_parse(const char *value)
{
	int rate;

	if (!value)
		return 0;
	if (!strtol_i(value, 10, &rate))
		return rate < 0 || rate > TR2_RATE_MAX ? -1 : rate;
	rate = git_parse_maybe_bool_text(value);
	return rate > 0 ? ALWAYS_ON_RATE : rate;
}

int tr2_rate_probe(void)
{
#if TR2_CAN_SAMPLE
	sigset_t blocked;
	int timer;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	if (sigismember(&blocked, SIGURG)) {
		errno = EBUSY;
		return -1;
	}
	if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, NULL, &timer))
		return -1;
	syscall(SYS_timer_delete, timer);
	return 0;
#else
	errno = ENOSYS;
	return -1;
#endif
}
