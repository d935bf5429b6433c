#ifndef TR2_VIEW_EXAMPLES_H
#define TR2_VIEW_EXAMPLES_H

#include "trace2/analyze/series.h"

/*
 * The few commands that a page shows one by one: those with the highest score of
 * all, and those of each slice of a series, so that any stretch of time has some.
 * Only their JSON is kept. Zero it to start.
 */

#define TR2_EXAMPLES_OVERALL   50
#define TR2_EXAMPLES_PER_SLICE 2

struct tr2_example;

struct tr2_examples {
	/* Private. Each list has the best first, and NULL in its free places. */
	struct tr2_example *overall[TR2_EXAMPLES_OVERALL];
	struct tr2_example *by_slice[TR2_SERIES_MAX_SLICES][TR2_EXAMPLES_PER_SLICE];
	int64_t step_us;
};

/*
 * Offer a command that `series` has got already. If it is wanted, which is rare,
 * return a buffer for its JSON; otherwise NULL.
 */
struct strbuf *tr2_examples_offer(struct tr2_examples *examples,
				  const struct tr2_series *series,
				  int64_t time_us, int64_t score);

/* Write as many as fit in `room` bytes, as an array. */
void tr2_examples_write(struct strbuf *out, struct tr2_examples *examples,
			size_t room);

void tr2_examples_release(struct tr2_examples *examples);

#endif /* TR2_VIEW_EXAMPLES_H */
