#include "test-tool.h"
#include "run-command.h"
#include "thread-utils.h"
#include "trace2.h"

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

static void *time_forever(void *data UNUSED)
{
	while (trace2_is_enabled()) {
		trace2_timer_start(TRACE2_TIMER_ID_TEST1);
		trace2_timer_stop(TRACE2_TIMER_ID_TEST1);
	}
	return NULL;
}

static int exit_meanwhile(void)
{
	static pthread_t threads[NR_THREADS];
	static char buffer[1 << 22];

	/* Flushing this keeps the process alive after the atexit handlers. */
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	printf("%*s", (int)sizeof(buffer) - 1, "");
	start_threads(threads, time_forever, NULL);
	sleep_millisec(2);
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
