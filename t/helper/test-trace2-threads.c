#include "test-tool.h"
#include "run-command.h"
#include "thread-utils.h"
#include "trace2.h"
#include "trace2/tr2_tmr.h"
#include "write-or-die.h"

#define NR_THREADS 8

static void *emit_events(void *rounds)
{
	trace2_thread_start("worker");
	for (int i = 0; i < *(const int *)rounds; i++) {
		trace2_region_enter("test", "round", NULL);
		trace2_region_leave("test", "round", NULL);
	}
	trace2_thread_exit();
	return NULL;
}

static void start_threads(pthread_t *threads, void *(*fn)(void *), void *data)
{
	for (size_t i = 0; i < NR_THREADS; i++)
		if (pthread_create(&threads[i], NULL, fn, data))
			die("cannot create a thread");
}

/* Should die of the signal, whatever the threads did meanwhile. */
static int raise_sigpipe_afterwards(void)
{
	pthread_t threads[NR_THREADS];
	int rounds = 100;

	start_threads(threads, emit_events, &rounds);
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return raise(SIGPIPE);
}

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

static int exit_meanwhile(void)
{
	static char buffer[1 << 22];
	static int thread_fds[2];
	int output[2], ready[2];
	pthread_t thread;

	if (!trace2_is_enabled() || pipe(output) || pipe(ready) || dup2(output[1], 1) < 0)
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

int cmd__trace2_threads(int argc, const char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "sigpipe"))
		return raise_sigpipe_afterwards();
	if (argc == 2 && !strcmp(argv[1], "exit"))
		return exit_meanwhile();
	if (argc == 2 && !strcmp(argv[1], "check-pipe"))
		check_pipe(EPIPE);
	usage("test-tool trace2-threads <case>");
}
