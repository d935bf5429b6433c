#ifndef TR2_READ_PERF_LOG_H
#define TR2_READ_PERF_LOG_H

/*
 * Reads GIT_TRACE2_PERF logs, by making an event of each line.
 *
 * What a line lacks is a sid: it says only how deep its process is. That is
 * enough while one process runs at each depth. When several do, a line goes to
 * the one whose clock and open regions fit it best, and all of them are marked
 * as inferred.
 *
 * The lines of a GIT_TRACE2 log go the same way; see perf_normal.h.
 */

struct tr2_perf_log;
struct tr2_stitcher;

/* Who gets the result. A wrapped line has the number of its first piece. */
struct tr2_perf_log_client {
	const char *path;

	/* Must add the event to the stitcher. `json` ends in NUL. */
	void (*event_fn)(uint64_t line_nr, const char *json, size_t len,
			 int64_t time_us, void *data);

	/* A line is left out, or lacks something. */
	void (*damage_fn)(uint64_t line_nr, const char *message, void *data);

	void *data;
};

/* Takes one log at a time, and finds the processes so far in `stitcher`. */
struct tr2_perf_log *tr2_perf_log_new(struct tr2_stitcher *stitcher);
void tr2_perf_log_free(struct tr2_perf_log *log);

void tr2_perf_log_begin(struct tr2_perf_log *log,
			const struct tr2_perf_log_client *client);

/* Return false if the line is neither a perf line nor the rest of one. */
bool tr2_perf_log_take(struct tr2_perf_log *log, uint64_t line_nr,
		       const char *text, size_t len);

/* Whether a line is JSON, rather than a line for people that quotes some. */
bool tr2_perf_log_is_json(const char *text, size_t len);

/* The source has events or records, which say all that GIT_TRACE2 does. */
void tr2_perf_log_ignore_normal(struct tr2_perf_log *log);

/* The log has ended. Return whether it had any perf line. */
bool tr2_perf_log_end(struct tr2_perf_log *log);

#endif /* TR2_READ_PERF_LOG_H */
