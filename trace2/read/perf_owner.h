#ifndef TR2_READ_PERF_OWNER_H
#define TR2_READ_PERF_OWNER_H

#include "list.h"
#include "trace2/read/model.h"

/* Which process a line of a perf log is from, and which one started that. */

struct tr2_perf_line;
struct tr2_stitcher;

struct tr2_perf_owner {
	struct list_head list;
	int depth;
	int64_t origin_us; /* the time at which its t_abs is 0 */
	size_t indent; /* the dots that its main thread is at */
	const char *negotiation; /* for perf_log.c */

	/* Private. */
	int64_t last_us; /* the latest t_abs */
	int64_t clock_us; /* the origin by the log's clock, if any */
	unsigned command; /* a hash of the name that its arguments give it */
	bool started, named, exited, replaced, ended;
	bool has_own_file, in_earlier_log;
	bool brief, guessed;
	int64_t levels, spawn_id;
	enum tr2_link link;
	char sid[FLEX_ARRAY];
};

struct tr2_perf_owners {
	struct list_head recent; /* last heard of first */
	size_t nr;
	uint64_t started; /* in this log */
	int64_t now_us; /* the latest time in it */
};

void tr2_perf_owners_init(struct tr2_perf_owners *owners);
void tr2_perf_owners_release(struct tr2_perf_owners *owners);

/* No more lines will come for the processes so far. */
void tr2_perf_owners_next_log(struct tr2_perf_owners *owners);

/* NULL if the line is the first of a process. */
struct tr2_perf_owner *tr2_perf_owner_find(struct tr2_perf_owners *owners,
					   struct tr2_stitcher *stitcher,
					   const struct tr2_perf_line *line);

/* Make up a sid for such a process, in the log called `path`. */
struct tr2_perf_owner *tr2_perf_owner_start(struct tr2_perf_owners *owners,
					    struct tr2_stitcher *stitcher,
					    const struct tr2_perf_line *line,
					    const char *path);

/* Once the stitcher has the process, tell it what no event can say. */
void tr2_perf_owner_place(const struct tr2_perf_owner *owner,
			  struct tr2_stitcher *stitcher);

/* Remember a line of `owner`, and return its time. */
int64_t tr2_perf_owner_note(struct tr2_perf_owners *owners,
			    struct tr2_perf_owner *owner,
			    const struct tr2_perf_line *line);

#endif /* TR2_READ_PERF_OWNER_H */
