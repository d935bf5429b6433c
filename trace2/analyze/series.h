#ifndef TR2_ANALYZE_SERIES_H
#define TR2_ANALYZE_SERIES_H

#include "trace2/analyze/groups.h"

/*
 * The totals of groups.h over time, in bounded memory. A command counts in the
 * slice of time in which it started. Commands may come in any order; whenever
 * they span too many slices, the slices get longer.
 *
 * Each slice keeps its own heaviest names for each key, so a user who made one
 * peak is there however little they did on the rest of the day. What the names
 * of a slice lack of its total is that of the names that had no room.
 */

#define TR2_SERIES_MAX_SLICES 200
#define TR2_SERIES_MAX_KEYS   9
#define TR2_SERIES_MAX_NAMES  48
#define TR2_SERIES_MAX_NAME   512 /* bytes; a longer one gets no room */

/* Busy times are counted in four ranges for each doubling, up to over an hour. */
#define TR2_SERIES_RANGES 96

struct tr2_series_totals {
	int64_t total[TR2_GROUP_MEASURE_NR]; /* or TR2_UNKNOWN */
	int64_t failed, longest_us;
	uint32_t by_range[TR2_SERIES_RANGES];
};

struct tr2_series_name {
	char *text; /* NULL for the commands that have no value for the key */
	struct tr2_series_totals totals;
};

struct tr2_series_names {
	size_t nr;
	struct tr2_series_name *items[TR2_SERIES_MAX_NAMES];

	/* Private, and apart from the items so that they are quick to search. */
	unsigned int hashes[TR2_SERIES_MAX_NAMES];
	int64_t claims[TR2_SERIES_MAX_NAMES];
};

struct tr2_series_slice {
	struct tr2_series_totals totals;
	struct tr2_series_names keys[TR2_SERIES_MAX_KEYS];
};

/* Zero it to start. */
struct tr2_series {
	/* Slice n begins at n * step_us. The step is 0 while there is none. */
	int64_t step_us, first, last;

	/* Private: by their number, modulo the size. */
	struct tr2_series_slice *slices[TR2_SERIES_MAX_SLICES];
};

/* What one command adds. */
struct tr2_series_entry {
	int64_t measures[TR2_GROUP_MEASURE_NR];
	bool failed;
};

/* The number of the slice for this time, as long as the step stays what it is. */
int64_t tr2_series_number(const struct tr2_series *series, int64_t time_us);

/* Add to the total of a slice, and return that, to be used until the next call. */
struct tr2_series_slice *tr2_series_add(struct tr2_series *series, int64_t time_us,
					const struct tr2_series_entry *entry);

/* The slice for a time that has been added. */
struct tr2_series_slice *tr2_series_at(struct tr2_series *series, int64_t time_us);

/* Begin a key late: all commands so far have had no value for it. */
void tr2_series_catch_up(struct tr2_series *series, size_t key);

/* Add to a name, which may be NULL, in one of the `keys` of a slice. */
void tr2_series_add_name(struct tr2_series_names *names, const char *text,
			 const struct tr2_series_entry *entry);

/* NULL if no command started in it. */
const struct tr2_series_slice *tr2_series_get(const struct tr2_series *series,
					      int64_t number);

/* Sort the names of each slice, heaviest first. Nothing may be added after that. */
void tr2_series_finish(struct tr2_series *series);
void tr2_series_release(struct tr2_series *series);

/* The least busy time that counts in a range, or that would in the one after all. */
int64_t tr2_series_range_us(size_t range);

/* An estimate, within the range that the true value is in. */
int64_t tr2_series_percentile(const struct tr2_series_totals *totals, int percent);

#endif /* TR2_ANALYZE_SERIES_H */
