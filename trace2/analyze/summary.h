#ifndef TR2_ANALYZE_SUMMARY_H
#define TR2_ANALYZE_SUMMARY_H

#include "hashmap.h"
#include "mem-pool.h"
#include "trace2/analyze/spread.h"
#include "trace2/read/model.h"

/* Statistics over any number of commands, in bounded memory. */

/* Beyond this many rows, new names are counted as "(other)". */
#define TR2_SUMMARY_MAX_ROWS 8192

/* The kind of the row for a datum, whose values are shares in millionths. */
#define TR2_ROW_DATUM (TR2_NODE_THREAD + 1)

/*
 * The kinds of rows for comparisons. That of a number has its total. That of a
 * word is named "<name>=<value>", and counts the processes that had it.
 */
#define TR2_ROW_NUMBER (TR2_NODE_THREAD + 2)
#define TR2_ROW_WORD   (TR2_NODE_THREAD + 3)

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
	int kind; /* that of the nodes, or one of TR2_ROW_* */
	const char *name;
	int64_t column[TR2_COLUMN_NR];
	int64_t outcomes[TR2_OUTCOME_NR]; /* of processes */
	int64_t put_away[TR2_OUTCOME_NR]; /* of those; all count as killed too */
	int64_t states_us[TR2_STATE_NR]; /* of the processes that have them */

	struct tr2_spread spread;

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
	bool failed, put_away;
	char *name, *sid, *repo;
	const char *service; /* for people, in place of `name`; or NULL */
};

struct tr2_summary {
	struct tr2_summary_row **rows;
	size_t nr, alloc;
	uint64_t commands, failed;
	uint64_t put_away; /* of those that failed; see service.h */
	int64_t cpu_us; /* of all commands, or TR2_UNKNOWN */

	int64_t outcomes[TR2_OUTCOME_NR]; /* of commands */

	/* By each measure, slowest first. */
	struct tr2_summary_ranking {
		struct tr2_summary_slow *slowest;
		size_t nr;
	} rankings[TR2_MEASURE_NR];
	size_t slowest_max;

	/* Set before the first command, to get the rows for comparisons. */
	bool with_facts;

	/* Likewise, to save the time for the rows of data. */
	bool without_data;

	/* Private. */
	struct hashmap map;
	struct mem_pool pool;
	size_t buckets;
};

void tr2_summary_init(struct tr2_summary *summary, size_t slowest);
void tr2_summary_release(struct tr2_summary *summary);
void tr2_summary_add(struct tr2_summary *summary,
		     const struct tr2_command *command);

/* Fill in the counts, percentiles and maxima, after the last command. */
void tr2_summary_finish(struct tr2_summary *summary);

/* The row that matches one of another summary, or NULL. */
struct tr2_summary_row *tr2_summary_find(const struct tr2_summary *summary,
					 const struct tr2_summary_row *like);

#endif /* TR2_ANALYZE_SUMMARY_H */
