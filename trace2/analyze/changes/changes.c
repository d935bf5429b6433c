#include "git-compat-util.h"
#include "trace2/analyze/changes/changes.h"

/* A change matters from this share of all time, or of all requests. */
#define TIME_SHARE    0.01
#define REQUEST_SHARE 0.05

/* Whoever waits this much longer notices, however small a part of the whole they are. */
#define NOTICED_US 100000

static double share_of(double part, const struct tr2_comparison_side *side)
{
	return side->all.count ? part / side->all.count : 1;
}

static double larger(double a, double b)
{
	return a > b ? a : b;
}

/*
 * What only one input knows, and would make all of its requests look new: the
 * server's log may cover just one, or one may be the log of a stock Git.
 */
static unsigned int one_sided(const struct tr2_comparison_side *before,
			      const struct tr2_comparison_side *after)
{
	unsigned int what = 0;

	if (tr2_change_size(share_of(before->with_rpc, before) -
			    share_of(after->with_rpc, after)) > 0.15)
		what |= TR2_STREAMS_RPC;
	if (tr2_change_size(share_of(before->with_cpu, before) -
			    share_of(after->with_cpu, after)) > 0.15)
		what |= TR2_STREAMS_REQUEST | TR2_STREAMS_REPO;
	return what;
}

static void prepare(struct tr2_changes *changes, struct tr2_comparison *comparison)
{
	struct tr2_comparison_side *before = &comparison->sides[TR2_BEFORE];
	struct tr2_comparison_side *after = &comparison->sides[TR2_AFTER];
	struct tr2_streams *streams = &comparison->streams;
	size_t tests = 0;

	tr2_streams_blur(streams, one_sided(before, after));
	tr2_streams_finish(streams);
	tr2_findings_finish(&before->findings);
	tr2_findings_finish(&after->findings);
	for (size_t i = 0; i < streams->nr; i++)
		tests += !!streams->items[i]->costs;

	*changes = (struct tr2_changes){
		.comparison = comparison,
		.scale = tr2_scale_find(comparison),
		.by_cpu = share_of(before->with_cpu, before) >= 0.9 &&
			  share_of(after->with_cpu, after) >= 0.9,
		.limit = tr2_noise_limit(2 * tests),
	};
	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		const struct tr2_period *period = &comparison->sides[side].period;

		changes->length_us[side] = tr2_period_us(period);

		/* If time counts for nothing, it does not matter when requests came. */
		changes->has_pace[side] = !changes->scale.is_script &&
					  changes->scale.basis != TR2_SCALE_NONE &&
					  tr2_period_has_pace(period);
	}
	changes->whole_cost_us = larger(tr2_changes_cost(changes, &after->all),
					tr2_changes_cost(changes, &before->all) *
						changes->scale.factor);
	changes->whole_busy_us = larger(after->all.busy_us,
					before->all.busy_us * changes->scale.factor);
}

static bool matters(const struct tr2_changes *changes, const struct tr2_change_entry *change)
{
	const struct tr2_comparison_side *sides = changes->comparison->sides;

	if (change->is_weak)
		return false;
	if (tr2_change_size(change->cost_us) >= TIME_SHARE * changes->whole_cost_us ||
	    tr2_change_size(change->wait_us) >= TIME_SHARE * changes->whole_busy_us)
		return true;
	switch (change->type) {
	case TR2_CHANGE_REQUESTS:
		return tr2_change_size(change->count[TR2_AFTER] - change->expected) >=
		       REQUEST_SHARE *
			       larger(sides[TR2_AFTER].all.count,
				      sides[TR2_BEFORE].all.count * changes->scale.factor);
	case TR2_CHANGE_COST:
	case TR2_CHANGE_WAIT:
		return tr2_change_size(change->each_us[TR2_AFTER] -
				       change->each_us[TR2_BEFORE]) >= NOTICED_US;
	default:
		return true;
	}
}

void tr2_changes_find(struct tr2_changes *changes, struct tr2_comparison *comparison)
{
	prepare(changes, comparison);
	if (!comparison->sides[TR2_BEFORE].all.count || !comparison->sides[TR2_AFTER].all.count)
		return;
	tr2_changes_find_costs(changes);
	tr2_changes_find_requests(changes);
	tr2_changes_find_failures(changes);
	tr2_changes_find_states(changes);
	tr2_changes_merge_costs(changes);

	/* Small changes may have added up to a large one, so they go only now. */
	for (size_t i = 0; i < changes->nr; i++)
		if (!matters(changes, changes->items[i]))
			tr2_change_drop(changes->items[i]);
	tr2_changes_sort(changes);
	tr2_changes_find_findings(changes);
	tr2_changes_sort(changes);
}

double tr2_changes_unexplained(const struct tr2_changes *changes)
{
	const struct tr2_flow *before = &changes->comparison->sides[TR2_BEFORE].all;
	const struct tr2_flow *after = &changes->comparison->sides[TR2_AFTER].all;
	double us = tr2_changes_cost(changes, after) -
		    tr2_changes_cost(changes, before) * changes->scale.factor;

	/* Busy time has the waits in it. */
	for (size_t i = 0; i < changes->nr; i++)
		us -= changes->items[i]->cost_us +
		      (changes->by_cpu ? 0 : changes->items[i]->wait_us);
	return before->count && after->count ? us : 0;
}

static bool is_told(const struct tr2_changes *changes, const struct tr2_stream *repo)
{
	for (size_t i = 0; i < changes->nr; i++)
		if (changes->items[i]->repos.nr == 1 &&
		    tr2_shares_have(&changes->items[i]->repos, repo->key.repo))
			return true;
	return false;
}

const struct tr2_stream *tr2_changes_suspect(const struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;
	const struct tr2_stream *suspect = NULL;
	double all = tr2_changes_unexplained(changes), most = 0.5;

	for (size_t i = 0; all && i < streams->nr; i++) {
		const struct tr2_stream *repo = streams->items[i];
		double us = tr2_changes_cost(changes, &repo->flow[TR2_AFTER]) -
			    tr2_changes_cost(changes, &repo->flow[TR2_BEFORE]) *
				    changes->scale.factor * changes->scale.common;

		if (repo->key.level == TR2_STREAM_REPO && us / all > most &&
		    !is_told(changes, repo)) {
			most = us / all;
			suspect = repo;
		}
	}
	return suspect;
}

size_t tr2_changes_cause_rank(const struct tr2_activity *activity, const char *cause)
{
	for (size_t i = 0; activity && cause && activity->causes && activity->causes[i]; i++)
		if (!strcmp(activity->causes[i], cause))
			return i + 1;
	return 0;
}
