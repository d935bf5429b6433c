#include "git-compat-util.h"
#include "trace2/analyze/changes/changes.h"

/*
 * Finds what `explain` says of only one input. Mostly that goes with a change
 * that is known already, and is then just a word in its line.
 */

/* A finding that goes with no change must cost this much, and this share of all time. */
#define ALONE_US    250000
#define ALONE_SHARE 0.02

static char *key_of(const struct tr2_finding *finding)
{
	return xstrfmt("%s %s", finding->cause, finding->repo ? finding->repo : "");
}

static bool is_cause(const struct tr2_finding *finding, const char *name)
{
	return name && !strcmp(finding->cause, name);
}

static bool explains_state(const struct tr2_finding *finding, const struct tr2_change_entry *change)
{
	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++)
		if (change->traits & TR2_TRAIT_BIT(id) &&
		    is_cause(finding, tr2_traits[id].cause))
			return true;

	/* New refs may well be loose ones, which is not told apart. */
	return change->traits & TR2_TRAIT_BIT(TR2_TRAIT_REFS) &&
	       is_cause(finding, tr2_traits[TR2_TRAIT_LOOSE_REFS].cause);
}

/* How well a finding goes with a change; 0 if not at all. */
static int fit_of(const struct tr2_finding *finding, const struct tr2_stream *repo,
		  const struct tr2_change_entry *change)
{
	if (repo && !tr2_shares_have(&change->repos, repo->key.repo))
		return 0;
	if (finding->fatal || change->type == TR2_CHANGE_FAILURES)
		return finding->fatal && change->type == TR2_CHANGE_FAILURES;
	if (explains_state(finding, change))
		return 4;
	if (tr2_changes_cause_rank(change->activity, finding->cause) ||
	    (change->effect &&
	     tr2_changes_cause_rank(change->effect->activity, finding->cause)))
		return 3;
	if (!finding->repo || change->type == TR2_CHANGE_WAIT)
		return 0;
	if (change->type != TR2_CHANGE_REQUESTS)
		return 2;
	return is_cause(finding, "repeated-request") ? 4 : 1;
}

/* The busy time of one request, without its waits for a core. */
static double time_of_each(const struct tr2_flow *flow)
{
	return (flow->busy_us - flow->core_wait_us) / flow->count;
}

/*
 * `explain` has thresholds. A cost that is just below one on Monday, and just
 * above it on Tuesday, has not changed. Nor has one that adds up to enough only
 * in the longer input. So the other input must have had its chance to show it,
 * and it must be far above any threshold, or the requests must have got slower.
 */
static bool stands_alone(const struct tr2_changes *changes, const struct tr2_finding *finding,
			 const struct tr2_stream *repo, enum tr2_side side)
{
	const struct tr2_comparison_side *sides = changes->comparison->sides;
	const struct tr2_flow *with = repo ? &repo->flow[side] : &sides[side].all;
	const struct tr2_flow *without = repo ? &repo->flow[!side] : &sides[!side].all;
	double count[TR2_SIDE_NR] = { 0 }, chance, rise;

	if (!with->count || !without->count)
		return false;
	chance = without->count / with->count;
	count[side] = finding->commands;

	/* One crash is news, but a server kills a process now and then. */
	if (finding->fatal)
		return side == TR2_AFTER &&
		       finding->commands * chance >= (is_cause(finding, "killed") ? 3 : 0.5);

	/* The other waits come and go with whatever else the machine is doing. */
	if (!repo && tr2_changes_are_hasty(changes) && !is_cause(finding, "slow-hook"))
		return false;
	if (finding->cost_us < ALONE_US || finding->cost_us * chance < 2 * ALONE_US ||
	    finding->cost_us < ALONE_SHARE * sides[side].all.busy_us ||
	    tr2_noise_of_counts(count, side == TR2_AFTER ? 1 / chance : chance,
				tr2_changes_least_burst(changes)) < changes->limit)
		return false;
	rise = (time_of_each(with) - time_of_each(without)) * with->count;
	if (is_cause(finding, "repeated-request"))
		return finding->cost_us >= (with->busy_us - with->core_wait_us) / 2;
	return rise >= finding->cost_us / 2.0 &&
	       time_of_each(with) >= 1.15 * time_of_each(without);
}

/* A finding has measured what a state costs, even if the requests vary too much to show it. */
static void adopt(struct tr2_change_entry *change, const struct tr2_finding *finding, double us)
{
	change->finding = finding;
	if (change->type == TR2_CHANGE_STATE && !change->effect &&
	    explains_state(finding, change))
		change->cost_us = us;
}

/* The costliest findings come first, so of those that fit alike a change keeps the first. */
static void add_finding(struct tr2_changes *changes, size_t nr_known,
			const struct tr2_finding *finding, enum tr2_side side)
{
	const struct tr2_stream *repo = tr2_comparison_repo(changes->comparison, finding->repo);
	struct tr2_change_entry *best = NULL;
	double us = side == TR2_AFTER ? finding->cost_us :
					-finding->cost_us * changes->scale.factor;
	int best_fit = 0;

	if (finding->repo && !repo)
		return;
	for (size_t i = 0; i < nr_known; i++) {
		struct tr2_change_entry *change = changes->items[i];
		int fit = change->is_worse == (side == TR2_AFTER) ?
				  fit_of(finding, repo, change) :
				  0;

		if (fit > best_fit) {
			best = change;
			best_fit = fit;
		}
	}
	if (best && (!best->finding || best_fit > fit_of(best->finding, NULL, best)))
		adopt(best, finding, us);
	if (best || !stands_alone(changes, finding, repo, side))
		return;

	/* The causes that are not in a repository are waits. */
	tr2_changes_add(changes, &(struct tr2_change_entry){
					 .type = TR2_CHANGE_FINDING,
					 .is_worse = side == TR2_AFTER,
					 .stream = repo,
					 .finding = finding,
					 .cost_us = repo && !finding->fatal ? us : 0,
					 .wait_us = repo || finding->fatal ? 0 : us,
				 });
}

static bool by_cause(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (change->type != TR2_CHANGE_FINDING)
		return false;
	strbuf_addstr(key, change->finding->cause);
	return true;
}

static void add_side(struct tr2_changes *changes, size_t nr_known, enum tr2_side side)
{
	const struct tr2_findings *own = &changes->comparison->sides[side].findings;
	const struct tr2_findings *other = &changes->comparison->sides[!side].findings;
	struct strset known = STRSET_INIT;

	for (size_t i = 0; i < other->nr; i++) {
		char *key = key_of(other->items[i]);

		/* One that was merged stands for its cause in any repository. */
		strset_add(&known, other->items[i]->merged ? other->items[i]->cause : key);
		free(key);
	}
	for (size_t i = 0; i < own->nr; i++) {
		const struct tr2_finding *finding = own->items[i];
		char *key = key_of(finding);

		if (!finding->merged && !strset_contains(&known, key) &&
		    !strset_contains(&known, finding->cause))
			add_finding(changes, nr_known, finding, side);
		free(key);
	}
	strset_clear(&known);
}

void tr2_changes_find_findings(struct tr2_changes *changes)
{
	const struct tr2_comparison_side *sides = changes->comparison->sides;
	size_t nr_known = changes->nr;

	/* Most causes cannot be seen in a stock log. */
	if (!sides[TR2_BEFORE].with_cpu != !sides[TR2_AFTER].with_cpu)
		return;
	add_side(changes, nr_known, TR2_AFTER);
	add_side(changes, nr_known, TR2_BEFORE);
	tr2_changes_merge(changes, by_cause, 2);
}
