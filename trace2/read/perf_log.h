#ifndef TR2_READ_PERF_LOG_H
#define TR2_READ_PERF_LOG_H

/*
 * Reads GIT_TRACE2_PERF logs, by making an event of each line.
 *
 * What a line lacks is a sid: it says only how deep its process is. That is
 * enough while one process runs at each depth. When several do, a line goes to
 * the one whose clock and open regions fit it best, and all of them are marked
 * as inferred.
 */

struct tr2_perf_log;
struct tr2_source;

/* Takes one source at a time. */
struct tr2_perf_log *tr2_perf_log_new(void);
void tr2_perf_log_free(struct tr2_perf_log *log);

/* Return false if the line is neither a perf line nor the rest of one. */
bool tr2_perf_log_take(struct tr2_perf_log *log, struct tr2_source *source,
		       const char *text, size_t len);

/* The source has ended. */
void tr2_perf_log_end(struct tr2_perf_log *log, struct tr2_source *source);

#endif /* TR2_READ_PERF_LOG_H */
