#include "git-compat-util.h"
#include "trace2/analyze/changes/changes.h"

/* Finds repositories whose state has changed, and gives them the costs that came of it. */

/* These are counted as a command works, so another command may count otherwise. */
#define COUNTED                                                                \
	(TR2_TRAIT_BIT(TR2_TRAIT_REFS) | TR2_TRAIT_BIT(TR2_TRAIT_LOOSE_REFS) | \
	 TR2_TRAIT_BIT(TR2_TRAIT_LOOSE_OBJECTS))

/* Whether the kind of request that saw the larger number came on the other side too. */
static bool is_witnessed(const struct tr2_streams *streams, const struct tr2_stream *repo,
			 enum tr2_trait_id id)
{
	enum tr2_side side = tr2_repo_state_is_worse(repo->state, id) ? TR2_AFTER : TR2_BEFORE;
	const struct tr2_stream *kind = repo->state->seen[id][side].witness, *place;
	struct tr2_stream_key key;

	if (!kind)
		return false;
	key = kind->key;
	tr2_streams_blur_key(streams, &key);
	kind = tr2_streams_find(streams, &key);
	key.level = TR2_STREAM_PLACE;
	key.repo = repo->key.repo;
	place = tr2_streams_find(streams, &key);
	return (place ? place : kind)->flow[!side].count;
}

unsigned int tr2_changes_traits(const struct tr2_changes *changes,
				const struct tr2_stream *repo)
{
	unsigned int doubtful = 0;

	if (!repo || !tr2_repo_state_changes(repo->state, 0))
		return 0;
	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++)
		if (COUNTED & TR2_TRAIT_BIT(id) &&
		    !is_witnessed(&changes->comparison->streams, repo, id))
			doubtful |= TR2_TRAIT_BIT(id);
	return tr2_repo_state_changes(repo->state, doubtful);
}

/* How well a change of state explains a cost or a wait; 0 if not at all. */
static size_t fit_of(const struct tr2_change_entry *state, const struct tr2_change_entry *effect)
{
	const struct tr2_trait *trait = &tr2_traits[state->trait];
	const struct tr2_activity *activity = effect->activity;
	size_t rank = tr2_changes_cause_rank(activity, trait->cause);

	if (state->is_worse != effect->is_worse || (trait->needs_effect && effect->is_weak))
		return 0;
	if (rank)
		return 100 - rank;

	/* A client takes its time over a long list of refs, but a hook is its own cause. */
	if (activity && activity->kind == TR2_ACTIVITY_WAIT)
		return !effect->subject && state->trait == TR2_TRAIT_REFS &&
		       tr2_changes_cause_rank(activity, "slow-client");
	return trait->needs_effect ? 1 : 2;
}

/* `states` has an entry for each trait, which is NULL unless that has changed. */
static void explain(struct tr2_change_entry **states, struct tr2_change_entry *effect)
{
	struct tr2_change_entry *best = NULL;

	for (size_t id = 0; id < TR2_TRAIT_NR; id++)
		if (states[id] &&
		    fit_of(states[id], effect) > (best ? fit_of(best, effect) : 0))
			best = states[id];
	if (best)
		tr2_change_take(best, effect);
}

/* A repack changes many things at once. Those that made no difference need no line. */
static void settle(struct tr2_change_entry **states, bool is_worse)
{
	struct tr2_change_entry *lead = NULL;

	for (size_t id = 0; id < TR2_TRAIT_NR; id++) {
		struct tr2_change_entry *state = states[id];

		if (state && state->is_worse == is_worse &&
		    (state->effect || !tr2_traits[id].needs_effect) &&
		    (!lead || tr2_change_size(state->cost_us) > tr2_change_size(lead->cost_us)))
			lead = state;
	}
	for (size_t id = 0; id < TR2_TRAIT_NR; id++) {
		struct tr2_change_entry *state = states[id];

		if (!state || state->is_worse != is_worse || state->effect || state == lead)
			continue;
		if (!tr2_traits[id].needs_effect ||
		    (lead && lead->effect && !lead->effect->is_weak))
			tr2_change_take(lead, state);
		else
			tr2_change_drop(state);
	}
}

static void add_repo(struct tr2_changes *changes, struct strmap *by_repo,
		     const struct tr2_stream *repo)
{
	unsigned int traits = tr2_changes_traits(changes, repo);
	struct tr2_change_entry **states;

	if (!traits)
		return;
	CALLOC_ARRAY(states, TR2_TRAIT_NR);
	strmap_put(by_repo, repo->key.repo, states);
	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++)
		if (traits & TR2_TRAIT_BIT(id))
			states[id] = tr2_changes_add(
				changes,
				&(struct tr2_change_entry){
					.type = TR2_CHANGE_STATE,
					.is_worse = tr2_repo_state_is_worse(repo->state, id),
					.stream = repo,
					.trait = id,
					.traits = TR2_TRAIT_BIT(id),
				});
}

static bool by_traits(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (change->type != TR2_CHANGE_STATE)
		return false;
	strbuf_addf(key, "%x", change->traits);
	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++)
		if (change->traits & TR2_TRAIT_BIT(id) && tr2_traits[id].words)
			strbuf_addf(key, " %" PRId64,
				    tr2_repo_state_value(change->stream->state, id, TR2_AFTER));
	return true;
}

void tr2_changes_find_states(struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;
	struct strmap by_repo = STRMAP_INIT;
	size_t nr_effects = changes->nr;
	struct hashmap_iter iter;
	struct strmap_entry *entry;

	for (size_t i = 0; i < streams->nr; i++)
		if (streams->items[i]->key.level == TR2_STREAM_REPO)
			add_repo(changes, &by_repo, streams->items[i]);
	for (size_t i = 0; i < nr_effects; i++) {
		struct tr2_change_entry *effect = changes->items[i];
		struct tr2_change_entry **states;

		if ((effect->type != TR2_CHANGE_COST && effect->type != TR2_CHANGE_WAIT) ||
		    !effect->repos.nr)
			continue;
		states = strmap_get(&by_repo, effect->repos.items[0]->name);

		/* What has hit many repositories is ours if the worst three have changed. */
		for (size_t j = 1; states && j < effect->repos.nr && j < 3; j++)
			if (!strmap_contains(&by_repo, effect->repos.items[j]->name))
				states = NULL;
		if (states)
			explain(states, effect);
	}
	strmap_for_each_entry(&by_repo, &iter, entry) {
		settle(entry->value, true);
		settle(entry->value, false);
	}
	strmap_clear(&by_repo, 1);
	tr2_changes_merge(changes, by_traits, 3);
}
