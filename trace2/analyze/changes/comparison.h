#ifndef TR2_ANALYZE_CHANGES_COMPARISON_H
#define TR2_ANALYZE_CHANGES_COMPARISON_H

#include "trace2/analyze/changes/period.h"
#include "trace2/analyze/changes/streams.h"
#include "trace2/analyze/findings.h"

/*
 * Gathers two inputs, in bounded memory, for changes.h to say how they differ:
 *
 *	tr2_comparison_init(&comparison);
 *	tr2_comparison_add(&comparison, TR2_BEFORE, command);	for each
 *	tr2_comparison_add(&comparison, TR2_AFTER, command);	in any order
 *	tr2_changes_find(&changes, &comparison);
 *	tr2_changes_json(&jw, &changes);			view/changes.h
 *	tr2_changes_release(&changes);
 *	tr2_comparison_release(&comparison);
 */

struct tr2_comparison_side {
	struct tr2_period period;
	struct tr2_findings findings;
	struct tr2_flow all;

	/* How many commands had these. */
	double with_cpu, with_rpc;

	/* The sum of trace2.treeSample over the commands; 1 for each that does not say. */
	double sampled;

	/* Private. */
	char *version;
	int64_t version_lead;
	struct tr2_clues_history history;
};

struct tr2_comparison {
	struct tr2_comparison_side sides[TR2_SIDE_NR];
	struct tr2_streams streams;
};

void tr2_comparison_init(struct tr2_comparison *comparison);
void tr2_comparison_add(struct tr2_comparison *comparison, enum tr2_side side,
			const struct tr2_command *command);
void tr2_comparison_release(struct tr2_comparison *comparison);

/* The version of Git that clearly most commands had, or NULL. */
const char *tr2_comparison_version(const struct tr2_comparison_side *side);

/* The stream of the repository at this path, or NULL. */
struct tr2_stream *tr2_comparison_repo(const struct tr2_comparison *comparison,
				       const char *path);

#endif /* TR2_ANALYZE_CHANGES_COMPARISON_H */
