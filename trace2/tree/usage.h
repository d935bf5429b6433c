#ifndef TR2_TREE_USAGE_H
#define TR2_TREE_USAGE_H

#include "trace2/tr2_tree_format.h"

/*
 * What the operating system knows about this process and its threads.
 * All of it may be called from a signal handler.
 */

#define TR2_CPU_UNKNOWN (-1)

/* A CPU clock, which any thread can read. */
struct tr2_usage_clock {
	long id;
	bool valid;
};

struct tr2_usage_clock tr2_usage_process_clock(void);
struct tr2_usage_clock tr2_usage_thread_clock(void);

/* In nanoseconds, or TR2_CPU_UNKNOWN. */
int64_t tr2_usage_cpu(struct tr2_usage_clock clock);

/* The CPU time, in nanoseconds, of children waited for since the last call. */
int64_t tr2_usage_reaped_cpu(void);

/* The kernel's id for the calling thread, as profilers show it, or 0. */
int tr2_usage_thread_id(void);

/* CLOCK_MONOTONIC in microseconds, or 0. */
uint64_t tr2_usage_monotonic(void);

/* Call at start-up, and with `from_now` to count from zero again. */
void tr2_usage_start(bool from_now);

/*
 * Bring `usage` up to date, and return the process's CPU clock. Peak memory can
 * be costly to learn; unless `thorough`, it stays as it is in that case.
 */
int64_t tr2_usage_get(uint64_t usage[TR2_TREE_USAGE_NR], bool thorough);

#endif /* TR2_TREE_USAGE_H */
