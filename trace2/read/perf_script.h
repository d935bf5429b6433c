#ifndef TR2_READ_PERF_SCRIPT_H
#define TR2_READ_PERF_SCRIPT_H

#include "string-list.h"

/*
 * Reads the text that Linux's "perf script" prints. Unlike perf.data it has
 * the names of functions, so it can be read on another machine.
 */

struct tr2_perf_event {
	const char *comm; /* the kernel's name for the program */
	int64_t pid; /* 0 unless perf was told "-F +pid" */
	int64_t tid;
	int64_t time_us;

	/* If not 0, this is no sample: the thread started this one. */
	int64_t new_pid, new_tid;

	int64_t cpu_us; /* the time that the sample stands for */

	/*
	 * Names of functions, innermost first, in valid UTF-8. Those of the
	 * kernel end in "_[k]". A stack that is whole ends at main() or at
	 * the start of its thread.
	 */
	struct string_list stack;
	bool whole;

	/* A header has confirmed that times are on CLOCK_MONOTONIC. */
	bool clock_known;
};

#define TR2_PERF_ADVICE                                                                \
	N_("take the samples with 'perf record -k CLOCK_MONOTONIC -e cpu-clock -g',\n" \
	   "and print them with 'perf script --header --show-task-events -F +pid'")

typedef void tr2_perf_event_fn(const struct tr2_perf_event *event, void *data);

/* Call `fn` for each event in the file. Return 0, or the result of error(). */
int tr2_perf_script_read(const char *path, tr2_perf_event_fn *fn, void *data);

#endif /* TR2_READ_PERF_SCRIPT_H */
