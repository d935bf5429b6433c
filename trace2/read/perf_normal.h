#ifndef TR2_READ_PERF_NORMAL_H
#define TR2_READ_PERF_NORMAL_H

/*
 * Reads a log of GIT_TRACE2, the "normal" target, as a perf log with no regions.
 *
 * Its lines lack even the depth of their process. That is worked out from the
 * numbers of children, from durations, and from the names like "push/gc" that
 * processes give themselves a few lines after they start.
 */

struct tr2_perf_line;
struct tr2_perf_normal;

struct tr2_perf_normal *tr2_perf_normal_new(void);
void tr2_perf_normal_free(struct tr2_perf_normal *log);

/* Hold a line back. Return false if it is not one that we need. */
bool tr2_perf_normal_take(struct tr2_perf_normal *log, uint64_t line_nr,
			  const char *text, size_t len);

/*
 * The oldest line that is held, or NULL if it has to wait for more, which it
 * need not `at_end`. It lasts until the next call.
 */
struct tr2_perf_line *tr2_perf_normal_next(struct tr2_perf_normal *log,
					   bool at_end);

#endif /* TR2_READ_PERF_NORMAL_H */
