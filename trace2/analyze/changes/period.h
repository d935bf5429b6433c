#ifndef TR2_ANALYZE_CHANGES_PERIOD_H
#define TR2_ANALYZE_CHANGES_PERIOD_H

#include "trace2/read/model.h"

/*
 * The time that an input covers. No log says when it was opened or closed, so
 * this goes by the ends of its commands, which may come in any order.
 */

#define TR2_PERIOD_MINUTE_US INT64_C(60000000)
#define TR2_PERIOD_SLOTS     (24 * 6)

/* Zero it to start. */
struct tr2_period {
	double commands, wall_us;

	/* Private. */
	double first_start_us, longest_us;
	struct tr2_period_day {
		int64_t first_us, last_us;
	} * days; /* in order */
	size_t nr, alloc;
	double by_time_of_day[TR2_PERIOD_SLOTS];
};

void tr2_period_add(struct tr2_period *period, const struct tr2_node *root);
void tr2_period_release(struct tr2_period *period);

/*
 * Its length for rates, without pauses of more than a day, as before a stray old
 * record. A command that began long before the log was opened does not stretch it.
 */
double tr2_period_us(const struct tr2_period *period);

/* Its length for people: from the first start to the last end, without such pauses. */
double tr2_period_span_us(const struct tr2_period *period);

/* Whether its commands, however few, were spread over some time and left most of it idle. */
bool tr2_period_is_sparse(const struct tr2_period *period);

/*
 * Whether commands came at a pace of their own, as on a server. A script runs
 * one after the other, so if it takes longer, that is no sign of less demand.
 */
bool tr2_period_has_pace(const struct tr2_period *period);

/*
 * How much busier than usual `whole` was at the time of day of `part`. It is 1
 * unless the first has a whole day, and the second much less.
 */
double tr2_period_rush(const struct tr2_period *whole, const struct tr2_period *part);

#endif /* TR2_ANALYZE_CHANGES_PERIOD_H */
