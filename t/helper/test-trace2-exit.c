#include "test-tool.h"
#include "thread-utils.h"
#include "trace2.h"
#include "trace2/tr2_tmr.h"
#include "write-or-die.h"

/* Be inside Trace2, past the check that it is on, while it is shut down. */
static void *time_across_exit(void *data)
{
	const int *fds = data;
	char buf[8192];

	tr2_start_timer(TRACE2_TIMER_ID_TEST1);
	write_or_die(fds[1], "", 1);
	while (trace2_is_enabled())
		sleep_millisec(1);
	tr2_stop_timer(TRACE2_TIMER_ID_TEST1);
	while (xread(fds[0], buf, sizeof(buf)) > 0)
		; /* let the process end */
	return NULL;
}

int cmd__trace2_exit(int argc UNUSED, const char **argv UNUSED)
{
	static char buffer[1 << 22];
	static int thread_fds[2];
	int output[2], ready[2];
	pthread_t thread;

	if (!trace2_is_enabled() || pipe(output) || pipe(ready) ||
	    dup2(output[1], 1) < 0)
		die("need a Trace2 target and two pipes");
	thread_fds[0] = output[0];
	thread_fds[1] = ready[1];
	if (pthread_create(&thread, NULL, time_across_exit, thread_fds))
		die("cannot create a thread");
	xread(ready[0], buffer, 1);

	/*
	 * Flushing this keeps the process alive after the atexit handlers.
	 * Leave room: stdio need not use all of a buffer before it flushes.
	 */
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	printf("%*s", (int)sizeof(buffer) / 2, "");
	return 0;
}
