#ifndef TR2_TREE_VALUES_H
#define TR2_TREE_VALUES_H

#include "trace2/tr2_ctr.h"
#include "trace2/tr2_tmr.h"
#include "trace2/tree/tree.h"

/*
 * The data, errors, parameters, timers and counters that go with a tree, under
 * the same rules: a zeroed struct is empty, and nothing is allocated.
 */

struct tr2_values_datum {
	uint64_t key, time, count;
	int64_t number, sum;
	struct tr2_tree_string name;
	struct tr2_tree_string text; /* the value, unless it is a number */
	uint32_t edition; /* goes up when more than a number changes */
	uint16_t text_room, node, category, next_in_bucket;
	bool is_number, has_sum;
};

/* Errors have their own room, so that a full tree cannot crowd them out. */
struct tr2_values_error {
	uint64_t time;
	uint16_t node, len;
	char text[TR2_TREE_MAX_STRING];
};

/* A counter has only a `count`. */
struct tr2_values_meter {
	const void *metadata; /* identifies it, whichever kind it is */
	const char *category, *name;
	uint64_t count, total_ns, min_ns, max_ns;
	uint64_t count_before, total_ns_before; /* what earlier parts hold */
	uint16_t node, category_index;
	bool is_timer, running;
};

struct tr2_values {
	size_t nr_data, nr_errors, nr_params, nr_meters;
	size_t data_alloc, meters_alloc;
	uint16_t buckets[TR2_TREE_BUCKETS];
	struct tr2_values_datum *data; /* from 1 */
	struct tr2_values_meter *meters;
	struct tr2_tree_string *params;
	struct tr2_values_error *errors;
};

/* Return NULL if it was dropped. */
const struct tr2_values_datum *
tr2_values_add_datum(struct tr2_tree *tree, struct tr2_values *values,
		     uint16_t node, uint64_t now, const char *category,
		     const char *name, const char *value);

void tr2_values_add_error(struct tr2_tree *tree, struct tr2_values *values,
			  uint16_t node, uint64_t now, const char *message);

void tr2_values_add_param(struct tr2_tree *tree, struct tr2_values *values,
			  const char *scope, const char *key,
			  const char *value);

struct tr2_values_meter tr2_values_timer(const struct tr2_timer_metadata *meta,
					 const struct tr2_timer *timer);
struct tr2_values_meter tr2_values_counter(const struct tr2_counter_metadata
						   *meta,
					   const struct tr2_counter *counter);

/*
 * A meter of node 0 is the total so far, and replaces the last one; that of a
 * thread adds to its node. Its names must outlive the tree.
 */
void tr2_values_add_meter(struct tr2_tree *tree, struct tr2_values *values,
			  const struct tr2_values_meter *meter);

/* Start the next part: forget all, and count the totals from where they are. */
void tr2_values_resume(struct tr2_values *values);

#endif /* TR2_TREE_VALUES_H */
