#ifndef TR2_ANALYZE_CHANGES_CHANGE_H
#define TR2_ANALYZE_CHANGES_CHANGE_H

#include "strmap.h"
#include "trace2/analyze/changes/scale.h"

/*
 * One difference between two inputs, and a list of them. Those that have one
 * cause are merged: a deleted graph takes in the fetches that it made dearer,
 * and the finding that came of it.
 */

enum tr2_change_type {
	TR2_CHANGE_REQUESTS, /* there are more or fewer */
	TR2_CHANGE_COST, /* each takes more or less CPU */
	TR2_CHANGE_WAIT, /* each waits more or less for something */
	TR2_CHANGE_FAILURES,
	TR2_CHANGE_STATE,
	TR2_CHANGE_VERSION,
	TR2_CHANGE_FINDING,
};

/* The repositories, callers or kinds that a change is about. */
struct tr2_shares {
	struct tr2_share {
		const char *name;
		const struct tr2_stream *stream;

		/* How much of the change is theirs; below 0 if they went the other way. */
		double weight;
	} * *items; /* once ranked: heaviest first, and only those above 0 */
	size_t nr, alloc;
	double total;

	/* Private. */
	struct strmap map;
};

struct tr2_change_entry {
	enum tr2_change_type type;

	/* More, dearer, slower or missing; or a finding that came. */
	bool is_worse;

	/*
	 * What is at stake, with all that it has taken in: how much more the second
	 * input has spent than it would have without this change.
	 */
	double cost_us, wait_us;

	struct tr2_shares repos, callers, kinds;

	/* The place, kind or repository in which it was found; NULL for all. */
	const struct tr2_stream *stream;

	/* The requests that it is about, and how many of them have failed. */
	double count[TR2_SIDE_NR], ended[TR2_SIDE_NR];
	enum tr2_ending ending;

	/* Those of the failed that a hook has refused. */
	double refused[TR2_SIDE_NR];

	/* For requests: how many there would have been. */
	double expected;

	/* For a cost or a wait: that of one request, and what most of it went into. */
	double each_us[TR2_SIDE_NR];
	const struct tr2_activity *activity;
	const char *subject;

	/* For a state: which trait leads, and the bits of all that are told. */
	enum tr2_trait_id trait;
	unsigned int traits;

	/* Of those that it has taken in: the largest cost or wait; or NULL. */
	const struct tr2_change_entry *effect;

	/* The finding that came or went with it, or NULL. */
	const struct tr2_finding *finding;

	/* It would not count if a change of state had not led us to expect it. */
	bool is_weak;

	/* Private. */
	double own_cost_us, own_wait_us;
	bool is_taken;
};

struct tr2_changes {
	const struct tr2_comparison *comparison;
	struct tr2_scale scale;

	/* Of each input; see period.h. */
	double length_us[TR2_SIDE_NR];
	bool has_pace[TR2_SIDE_NR];

	/* Costs are CPU time. If an input has none, they are busy time. */
	bool by_cpu;

	/* All of the second input; or of the first, scaled, if that is more. */
	double whole_cost_us, whole_busy_us;

	/* The surprise from which on a difference is a change. */
	double limit;

	struct tr2_change_entry **items;
	size_t nr, alloc;

	/* Private: all that were ever added. */
	struct tr2_change_entry **all;
	size_t all_nr, all_alloc;
};

/* Add a copy. It is about the repository and kind of its stream, if that has them. */
struct tr2_change_entry *tr2_changes_add(struct tr2_changes *changes,
					 const struct tr2_change_entry *change);
void tr2_changes_release(struct tr2_changes *changes);

/* Make `other` a part of `lead`. It leaves the list with the next sort. */
void tr2_change_take(struct tr2_change_entry *lead, struct tr2_change_entry *other);

/* Take it off the list with the next sort. */
void tr2_change_drop(struct tr2_change_entry *change);

/* Put the largest cost first, and then the longest wait. Rank all shares. */
void tr2_changes_sort(struct tr2_changes *changes);

/*
 * Merge the changes that go the same way and for which `key` adds the same text,
 * if they are at least so many. The largest leads. `key` may refuse a change.
 */
typedef bool tr2_change_key_fn(struct strbuf *key, const struct tr2_change_entry *change);
void tr2_changes_merge(struct tr2_changes *changes, tr2_change_key_fn *key, size_t at_least);

/* The cost of all requests of a flow. */
double tr2_changes_cost(const struct tr2_changes *changes, const struct tr2_flow *flow);

/* The least burst to assume. Below 1, requests come more evenly than by chance. */
double tr2_changes_least_burst(const struct tr2_changes *changes);

/* Whether an input is too short to have seen the machine in more than one mood. */
bool tr2_changes_are_hasty(const struct tr2_changes *changes);

void tr2_change_add_repo(struct tr2_change_entry *change, const struct tr2_stream *stream,
			 double weight);
void tr2_change_add_caller(struct tr2_change_entry *change, const struct tr2_stream *stream,
			   double weight);
void tr2_change_add_kind(struct tr2_change_entry *change, const struct tr2_stream *kind,
			 double weight);
bool tr2_shares_have(const struct tr2_shares *shares, const char *name);

/* The one that has over half of ranked shares, or NULL. */
const struct tr2_share *tr2_shares_main(const struct tr2_shares *shares);

static inline double tr2_change_size(double value)
{
	return value < 0 ? -value : value;
}

#endif /* TR2_ANALYZE_CHANGES_CHANGE_H */
