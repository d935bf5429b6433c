#ifndef TR2_ANALYZE_GROUPS_H
#define TR2_ANALYZE_GROUPS_H

#include "hashmap.h"
#include "strbuf.h"
#include "trace2/analyze/spread.h"
#include "trace2/read/model.h"

/*
 * Totals of commands, each with all that it started, by the values of some
 * keys, in bounded memory.
 *
 * When there are too many groups, the smaller half is merged into one. So a
 * group that matters is ranked however late it first appears, but its totals
 * may lack what it had before it was merged.
 */

struct tr2_account_entry;

#define TR2_GROUPS_MAX	    16384
#define TR2_GROUPS_MAX_KEYS 8

enum tr2_group_measure {
	TR2_GROUP_CPU,
	TR2_GROUP_WALL,
	TR2_GROUP_BUSY,
	TR2_GROUP_MEMORY, /* the peak of any one process, in KiB */
	TR2_GROUP_BYTES,
	TR2_GROUP_COUNT,
	TR2_GROUP_MEASURE_NR
};

struct tr2_group {
	struct hashmap_entry entry;
	int64_t total[TR2_GROUP_MEASURE_NR]; /* or TR2_UNKNOWN */
	struct tr2_spread busy;

	/* For each key a value and a NUL; see tr2_group_value(). */
	char *values;
	size_t len;
};

struct tr2_groups {
	/* Set these, zero the rest, and call tr2_groups_init(). */
	const char **keys;
	size_t nr_keys;
	enum tr2_group_measure sort_by;

	/*
	 * Programs count on `command` and `outcome` to be those of the root.
	 * People get the service behind a front, and "put away"; see service.h.
	 */
	bool for_programs;

	struct tr2_group **items; /* largest first, once finished */
	size_t nr, alloc;
	struct tr2_group all, merged; /* these have no values */

	/* Which of the keys some command had a value for. */
	bool seen[TR2_GROUPS_MAX_KEYS];

	/* Private. */
	struct hashmap map;
	struct strbuf scratch;
	size_t buckets, value_bytes;
};

void tr2_groups_init(struct tr2_groups *groups);
void tr2_groups_add(struct tr2_groups *groups,
		    const struct tr2_command *command);
void tr2_groups_finish(struct tr2_groups *groups);
void tr2_groups_release(struct tr2_groups *groups);

/* The value of the key with this index, or NULL if its commands have none. */
const char *tr2_group_value(const struct tr2_group *group, size_t index);

/* Add the value of `key` for a command. Return false if it has none. */
bool tr2_groups_add_value(struct strbuf *out, const struct tr2_command *command,
			  const char *key);

/* What one command adds to a group. */
void tr2_groups_measure(const struct tr2_command *command,
			int64_t measures[TR2_GROUP_MEASURE_NR]);

/* What it adds to the group of one of its activities. */
void tr2_groups_measure_activity(const struct tr2_command *command,
				 const struct tr2_account_entry *entry,
				 int64_t measures[TR2_GROUP_MEASURE_NR]);

/* Start totals, and add to them, as a group does. */
void tr2_groups_clear_measures(int64_t totals[TR2_GROUP_MEASURE_NR]);
void tr2_groups_add_measures(int64_t totals[TR2_GROUP_MEASURE_NR],
			     const int64_t measures[TR2_GROUP_MEASURE_NR]);

/* For groups of one key: add a command whose value, which may be NULL, is at hand. */
void tr2_groups_add_measured(struct tr2_groups *groups, const char *value,
			     const int64_t *measures);

/* For those too, before all else: add commands that had no value for the key. */
void tr2_groups_catch_up(struct tr2_groups *groups, const struct tr2_group *earlier);

#endif /* TR2_ANALYZE_GROUPS_H */
