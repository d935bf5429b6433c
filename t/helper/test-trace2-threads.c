#include "test-tool.h"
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
int cmd__trace2_threads(int argc UNUSED, const char **argv UNUSED)
{
	pthread_t threads[NR_THREADS];
	int rounds = 100;

	start_threads(threads, emit_events, &rounds);
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return raise(SIGPIPE);
}
