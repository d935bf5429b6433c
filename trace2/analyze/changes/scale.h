#ifndef TR2_ANALYZE_CHANGES_SCALE_H
#define TR2_ANALYZE_CHANGES_SCALE_H

#include "trace2/analyze/changes/comparison.h"

/* How many requests to expect after, for each one before, if nothing has changed. */

enum tr2_scale_basis {
	/* The lengths of the inputs. */
	TR2_SCALE_CLOCK,

	/* The same, and how busy the longer was at the time of day of the shorter. */
	TR2_SCALE_TIME_OF_DAY,

	/* What most kinds of requests did, since the lengths say too little. */
	TR2_SCALE_MIX,

	/* Neither says enough, so counts are taken as they are, but for sampling. */
	TR2_SCALE_NONE,
};

struct tr2_scale {
	enum tr2_scale_basis basis;
	double factor;

	/* How much nearly all requests have moved beyond that; 1 if they have not. */
	double common;

	/* An input is too short to have a pace of its own, or is the run of a script. */
	bool is_short;

	/* The requests seem to come from a script or a timer, whose bursts are no chance. */
	bool is_script;

	/* Most counts are exactly as expected, so they were not left to chance. */
	bool is_exact;
};

struct tr2_scale tr2_scale_find(const struct tr2_comparison *comparison);

#endif /* TR2_ANALYZE_CHANGES_SCALE_H */
