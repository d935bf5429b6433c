#ifndef TR2_TREE_PROFILER_H
#define TR2_TREE_PROFILER_H

#include "trace2/tr2_subject.h"
#include "trace2/tree/text.h"
#include "trace2/tree/tick.h"
#include "trace2/tree/unwind.h"

/*
 * Samples of the stacks of all threads, as one tree of calls in a fixed table.
 * Threads add to it without a lock, so that no sample is lost to another.
 */

struct tr2_profiler_thread {
	struct tr2_tick tick;
	struct tr2_stack_bounds stack;
	struct tr2_subject_stack subjects;
};

/*
 * Start to sample the main thread, at start-up or after a fork. `fn` must call
 * tr2_profiler_sample(). Return -1, with errno ENOSYS if this system has no
 * profiler, or with the reason why the timer was refused.
 */
int tr2_profiler_start(struct tr2_profiler_thread *main_thread, int tid,
		       int rate, tr2_tick_fn *fn);

/* For each other thread. They do nothing unless the profiler has started. */
void tr2_profiler_thread_start(struct tr2_profiler_thread *thread, int tid);
void tr2_profiler_thread_exit(struct tr2_profiler_thread *thread);

/* The rest may be called from a signal handler. */

void tr2_profiler_sample(const struct tr2_profiler_thread *thread,
			 uint16_t node, unsigned int periods, void *context);

/*
 * Add the member "profile" to a record that has `nr_nodes`, if there is room.
 * The process has used `cpu_us`.
 */
void tr2_profiler_write(struct tr2_text *out, size_t nr_nodes, uint64_t cpu_us);
void tr2_profiler_clear(void);

#endif /* TR2_TREE_PROFILER_H */
