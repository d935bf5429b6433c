#include "git-compat-util.h"
#include "trace2/analyze/changes/period.h"

#define HOUR_US (60 * TR2_PERIOD_MINUTE_US)
#define DAY_US	(24 * HOUR_US)
#define SLOT_US (DAY_US / TR2_PERIOD_SLOTS)

/* Further days extend a neighbour. */
#define MAX_DAYS 1024

/* A job that runs each day leaves pauses of a little over 24 hours. */
#define LONGEST_PAUSE_US (26 * HOUR_US)

/* The times of fewer commands say little about the time between them. */
#define ENOUGH_COMMANDS 10

static size_t slot_of(int64_t us)
{
	return us % DAY_US / SLOT_US;
}

void tr2_period_add(struct tr2_period *period, const struct tr2_node *root)
{
	int64_t us = tr2_max(root->end_us, 0);
	size_t at = period->nr;
	double start_us = (double)us - root->wall_us;
	struct tr2_period_day *day;

	if (!period->commands || start_us < period->first_start_us)
		period->first_start_us = start_us;
	if (root->wall_us > period->longest_us)
		period->longest_us = root->wall_us;
	period->commands++;
	period->wall_us += root->wall_us;
	period->by_time_of_day[slot_of(us)]++;

	while (at && period->days[at - 1].first_us / DAY_US > us / DAY_US)
		at--;
	if (period->nr < MAX_DAYS &&
	    (!at || period->days[at - 1].first_us / DAY_US < us / DAY_US)) {
		ALLOC_GROW(period->days, period->nr + 1, period->alloc);
		MOVE_ARRAY(period->days + at + 1, period->days + at, period->nr - at);
		period->days[at++] = (struct tr2_period_day){ us, us };
		period->nr++;
	}
	day = &period->days[at ? at - 1 : 0];
	day->first_us = tr2_min(day->first_us, us);
	day->last_us = tr2_max(day->last_us, us);
}

void tr2_period_release(struct tr2_period *period)
{
	free(period->days);
}

static double between_ends_us(const struct tr2_period *period)
{
	double us = 0;

	for (size_t i = 0; i < period->nr; i++) {
		const struct tr2_period_day *day = &period->days[i];

		us += day->last_us - day->first_us;
		if (i && day->first_us - day[-1].last_us <= LONGEST_PAUSE_US)
			us += day->first_us - day[-1].last_us;
	}
	return us;
}

double tr2_period_us(const struct tr2_period *period)
{
	double us = between_ends_us(period);

	/* Twelve commands, five minutes apart, stand for an hour and not for 55 minutes. */
	return period->commands > 1 ? us * period->commands / (period->commands - 1) :
				      period->wall_us;
}

double tr2_period_span_us(const struct tr2_period *period)
{
	double us;

	if (!period->nr)
		return 0;
	us = period->days[0].first_us - period->first_start_us + between_ends_us(period);
	return us > period->longest_us ? us : period->longest_us;
}

bool tr2_period_is_sparse(const struct tr2_period *period)
{
	double us = tr2_period_us(period);

	return us >= TR2_PERIOD_MINUTE_US / 6 && period->wall_us < us / 20;
}

bool tr2_period_has_pace(const struct tr2_period *period)
{
	return period->commands >= ENOUGH_COMMANDS &&
	       (tr2_period_us(period) >= 5 * TR2_PERIOD_MINUTE_US ||
		tr2_period_is_sparse(period));
}

double tr2_period_rush(const struct tr2_period *whole, const struct tr2_period *part)
{
	double commands = 0, slots = 0;
	int64_t first_us, last_us;

	if (!part->nr || tr2_period_us(whole) < 23 * HOUR_US)
		return 1;
	first_us = part->days[0].first_us;
	last_us = part->days[part->nr - 1].last_us;
	if (last_us - first_us > 20 * HOUR_US)
		return 1;
	for (int64_t us = first_us - first_us % SLOT_US; us <= last_us; us += SLOT_US) {
		commands += whole->by_time_of_day[slot_of(us)];
		slots++;
	}
	return commands < ENOUGH_COMMANDS ?
		       1 :
		       commands / slots / (whole->commands / TR2_PERIOD_SLOTS);
}
