#ifndef TR2_ANALYZE_CHANGES_CHANGES_H
#define TR2_ANALYZE_CHANGES_CHANGES_H

#include "trace2/analyze/changes/change.h"

/*
 * What has changed between two inputs, beyond chance and enough to matter.
 *
 * A total has moved because there are more requests, or because each is dearer.
 * If 100 fetches of 10 ms became 300 of 30 ms, then 2 s are put down to the 200
 * further ones, at the old price, and 6 s to the new price of all 300.
 */

/*
 * Call it once, after all commands were added. The changes point into the
 * comparison, and are in the order of tr2_changes_sort().
 */
void tr2_changes_find(struct tr2_changes *changes, struct tr2_comparison *comparison);

/* How much of the difference in cost is in none of the changes. */
double tr2_changes_unexplained(const struct tr2_changes *changes);

/* The repository that has the most of that and is in no change, if that is much; or NULL. */
const struct tr2_stream *tr2_changes_suspect(const struct tr2_changes *changes);

/* The steps of tr2_changes_find(), in order. Each is in the file of that name. */
void tr2_changes_find_costs(struct tr2_changes *changes);
void tr2_changes_find_requests(struct tr2_changes *changes);
void tr2_changes_find_failures(struct tr2_changes *changes);
void tr2_changes_find_states(struct tr2_changes *changes);
void tr2_changes_merge_costs(struct tr2_changes *changes); /* costs.c */
void tr2_changes_find_findings(struct tr2_changes *changes);

/* The bits of the traits of a repository that have changed; `repo` may be NULL. */
unsigned int tr2_changes_traits(const struct tr2_changes *changes,
				const struct tr2_stream *repo);

/* Where the activity has this cause in its list, from 1 on; or 0. */
size_t tr2_changes_cause_rank(const struct tr2_activity *activity, const char *cause);

#endif /* TR2_ANALYZE_CHANGES_CHANGES_H */
