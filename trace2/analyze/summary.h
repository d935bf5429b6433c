#ifndef TR2_ANALYZE_SUMMARY_H
#define TR2_ANALYZE_SUMMARY_H

#include "hashmap.h"
#include "mem-pool.h"
#include "trace2/read/model.h"

/* Statistics over any number of commands, in bounded memory. */

/* Beyond this many rows, new names are counted as "(other)". */
#define TR2_SUMMARY_MAX_ROWS 8192

/* The kind of the row for a datum, whose values are shares in millionths. */
#define TR2_ROW_DATUM (TR2_NODE_THREAD + 1)

enum tr2_summary_column {
	TR2_COLUMN_COUNT,
	TR2_COLUMN_TOTAL,
	TR2_COLUMN_SELF,
	TR2_COLUMN_CPU, /* TR2_UNKNOWN if no call had one */
	TR2_COLUMN_P50,
	TR2_COLUMN_P95,
	TR2_COLUMN_P99,
	TR2_COLUMN_MAX,
	TR2_COLUMN_FAILED, /* exit codes other than 0; unfinished regions */
	TR2_COLUMN_KILLED,
	TR2_COLUMN_BUSY, /* of anything but a process, the same as the total */
	TR2_COLUMN_NR
};

/* All processes of one name, or all that has one name within those. */
struct tr2_summary_row {
	struct hashmap_entry entry;
	struct tr2_summary_row *command; /* NULL in the row of the processes */
	int kind; /* that of the nodes, or TR2_ROW_DATUM */
	const char *name;
	int64_t column[TR2_COLUMN_NR];
	int64_t outcomes[TR2_OUTCOME_NR]; /* of processes */
	int64_t states_us[TR2_STATE_NR]; /* of the processes that have them */

	/* Private: the values so far, sorted, as exact as there is room for. */
	struct tr2_summary_bucket *buckets;
	size_t nr, alloc;
	unsigned lost_bits;

	/* Private: the earliest value of a datum in the latest process. */
	const struct tr2_process *seen_in;
	uint64_t seen_at;
	int64_t earliest;
};

/* What commands are ranked by. */
enum tr2_summary_measure {
	TR2_MEASURE_WALL,
	TR2_MEASURE_BUSY,
	TR2_MEASURE_CPU,
	TR2_MEASURE_NR
};

struct tr2_summary_slow {
	int64_t start_us, us[TR2_MEASURE_NR];
	enum tr2_outcome outcome;
	bool failed;
	char *name, *sid, *repo;
};

struct tr2_summary {
	struct tr2_summary_row **rows;
	size_t nr, alloc;
	uint64_t commands, failed;

	int64_t outcomes[TR2_OUTCOME_NR]; /* of commands */

	/* By each measure, slowest first. */
	struct tr2_summary_ranking {
		struct tr2_summary_slow *slowest;
		size_t nr;
	} rankings[TR2_MEASURE_NR];
	size_t slowest_max;

	/* Private. */
	struct hashmap map;
	struct mem_pool pool;
	size_t buckets;
};

void tr2_summary_init(struct tr2_summary *summary, size_t slowest);
void tr2_summary_release(struct tr2_summary *summary);
void tr2_summary_add(struct tr2_summary *summary,
		     const struct tr2_command *command);

/* Fill in the percentiles, after the last command. */
void tr2_summary_finish(struct tr2_summary *summary);

/* The row that matches one of another summary, or NULL. */
struct tr2_summary_row *tr2_summary_find(const struct tr2_summary *summary,
					 const struct tr2_summary_row *like);

#endif /* TR2_ANALYZE_SUMMARY_H */
