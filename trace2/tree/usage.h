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

/*
 * Reading a CPU clock is a system call, and some commands have regions for each
 * commit. A gauge reads its clock after any pause, and otherwise at a limited
 * rate. In between it takes the thread to be running. Zero it to start.
 */
struct tr2_usage_gauge {
	uint64_t asked_us, read_us, paid_until_us;
	int64_t read_ns, told_ns;
};

/* Like tr2_usage_cpu(). Afterwards `read_us` is `now_us` if it was read. */
int64_t tr2_usage_estimate(struct tr2_usage_gauge *gauge,
			   struct tr2_usage_clock clock, uint64_t now_us);

/* The CPU time, in nanoseconds, of children waited for since the last call. */
int64_t tr2_usage_reaped_cpu(void);

/* The kernel's id for the calling thread, as profilers show it, or 0. */
int tr2_usage_thread_id(void);

/* CLOCK_MONOTONIC in microseconds, or 0. */
uint64_t tr2_usage_monotonic(void);

/*
 * Whether some milliseconds may have passed since the last call with this
 * `*last`. That costs a fraction of reading the exact time.
 */
bool tr2_usage_time_has_passed(long *last);

/* The totals of the process, including what it did before an exec. */
void tr2_usage_read(uint64_t usage[TR2_TREE_USAGE_NR]);

/* What tr2_usage_read() gave in the last call of tr2_usage_start(). */
const uint64_t *tr2_usage_at_start(void);

/* Call at start-up, and with `from_now` to count from zero again. */
void tr2_usage_start(bool from_now);

/*
 * Bring `usage` up to date, and return the process's CPU clock. Peak memory can
 * be costly to learn; unless `thorough`, it stays as it is in that case.
 */
int64_t tr2_usage_get(uint64_t usage[TR2_TREE_USAGE_NR], bool thorough);

/* Read the start of one of the kernel's files; it is empty on failure. */
void tr2_usage_read_file(const char *path, char *buf, size_t size);

/* The number that follows `label` in such a text, or 0. */
uint64_t tr2_usage_number_after(const char *text, const char *label);

#endif /* TR2_TREE_USAGE_H */
