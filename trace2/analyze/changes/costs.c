#include "git-compat-util.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/changes/changes.h"

/*
 * Finds requests that take more or less CPU than they did, or wait longer for
 * something. Each place is tested by itself, and then the rest of its kind
 * together, which finds a slow hook in a thousand repositories with a push each.
 */

/* With a change of state to expect it from, this much is enough. */
#define WEAK_SURPRISE 4
#define WEAK_FACTOR   1.25

/* Short inputs with no more places than this are taken for somebody's experiment. */
#define FEW_PLACES 4

/* What a request must gain or lose. */
struct bar {
	double factor, step_us;
};

/* A measure of the requests of one kind: their cost, or one of their waits. */
struct probe {
	struct tr2_changes *changes;
	struct tr2_stream *kind;
	const struct tr2_spent *wait; /* of the kind; NULL for the cost */
	struct tr2_scatter usual;
};

/* A script repeats itself, while on a server one fetch may be ten times the next. */
static struct tr2_scatter assumed_scatter(const struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;
	size_t places = 0;
	bool is_repeat;

	for (size_t i = 0; i < streams->nr && places <= FEW_PLACES; i++)
		places += streams->items[i]->key.level == TR2_STREAM_PLACE;
	is_repeat = tr2_changes_are_hasty(changes) &&
		    (changes->scale.is_exact || places <= FEW_PLACES);
	return tr2_scatter_assume(is_repeat ? 0.25 : 0.8);
}

/* How long requests took for want of a core, against how long they would have. */
static double stretch_of(const struct tr2_flow *flow)
{
	return flow->cpu_us > 0 ? 1 + flow->core_wait_us / flow->cpu_us : 1;
}

/*
 * The same command may take half as much CPU again when the machine is crowded,
 * and its waits vary far more. Over hours, much of that evens out.
 */
static struct bar bar_of(const struct probe *probe, const struct tr2_stream *stream,
			 bool is_worse)
{
	bool is_hasty = tr2_changes_are_hasty(probe->changes);
	double crowding = stretch_of(&stream->flow[is_worse]) /
			  stretch_of(&stream->flow[!is_worse]);
	struct bar bar;

	if (!probe->wait && probe->changes->by_cpu)
		return is_hasty ? (struct bar){ 1.8, 2000 } : (struct bar){ 1.25, 500 };
	if (!probe->wait)
		return is_hasty ? (struct bar){ 2.5, 20000 } : (struct bar){ 1.4, 2000 };
	if (!is_hasty)
		bar = (struct bar){ 1.5, 10000 };
	else
		bar = (struct bar){ 2, probe->wait->subject ? 50000 : 100000 };

	/* Hooks and clients on the same machine have waited for a core as well. */
	if (crowding > 1 && probe->wait->activity != TR2_ROLE(CORE))
		bar.factor *= crowding;
	return bar;
}

static const struct tr2_moments *moments_of(const struct probe *probe,
					    const struct tr2_stream *stream)
{
	static const struct tr2_moments none[TR2_SIDE_NR];
	const struct tr2_spent *spent;

	if (!probe->wait)
		return probe->changes->by_cpu ? stream->costs->cpu : stream->costs->own;
	spent = tr2_costs_find(stream->costs, probe->wait->activity, probe->wait->subject);
	return spent ? spent->us : none;
}

static void add_stream(struct tr2_shift *shift, const struct probe *probe,
		       const struct tr2_stream *stream)
{
	tr2_shift_add(shift, moments_of(probe, stream), stream->costs->count, &probe->usual);
}

static double change_of(const struct tr2_shift *shift)
{
	return shift->us[TR2_AFTER] - shift->us[TR2_BEFORE];
}

static bool clears(const struct tr2_shift *shift, struct bar bar, double limit)
{
	return tr2_change_size(change_of(shift)) >= bar.step_us * shift->count[TR2_AFTER] &&
	       tr2_shift_surprise(shift, bar.factor) >= limit;
}

/*
 * If a flood of cheap requests has joined the others, the mean falls, but nothing
 * has got cheaper. So beside a change in number, the total must go the same way.
 */
static bool is_diluted(const struct probe *probe, const struct tr2_stream *stream,
		       bool is_worse)
{
	const struct tr2_changes *changes = probe->changes;
	const struct tr2_moments *moments = moments_of(probe, stream);
	double factor = changes->scale.factor * changes->scale.common;
	double before = moments[TR2_BEFORE].sum * factor, after = moments[TR2_AFTER].sum;

	return (is_worse ? after <= 1.1 * before : after >= 0.9 * before) &&
	       tr2_noise_of_counts(stream->costs->count, factor, 1) >= changes->limit;
}

static bool has_moved(const struct probe *probe, const struct tr2_stream *stream,
		      const struct tr2_shift *shift)
{
	bool is_worse = change_of(shift) > 0;

	return clears(shift, bar_of(probe, stream, is_worse), probe->changes->limit) &&
	       !is_diluted(probe, stream, is_worse);
}

/* How much more of the cost went into an activity, over the requests after. */
static double rise_of(const struct probe *probe, const struct tr2_costs *costs,
		      const struct tr2_spent *like)
{
	const struct tr2_spent *spent = tr2_costs_find(costs, like->activity, like->subject);
	double us[TR2_SIDE_NR];

	if (!spent || !costs->count[TR2_BEFORE] || !costs->count[TR2_AFTER] ||
	    (!probe->changes->by_cpu && spent->subject))
		return 0;
	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		us[side] = probe->changes->by_cpu ? spent->cpu_us[side] : spent->us[side].sum;
	return us[TR2_AFTER] -
	       us[TR2_BEFORE] / costs->count[TR2_BEFORE] * costs->count[TR2_AFTER];
}

/* Name the activity that has the most of a change in cost, unless that is little. */
static void name_activity(struct tr2_change_entry *change, const struct probe *probe,
			  struct tr2_stream *const *streams, size_t nr)
{
	const struct tr2_costs *all = probe->kind->costs;
	double most = 0.25;

	for (size_t i = 0; i < all->nr; i++) {
		double share = 0;

		for (size_t j = 0; j < nr; j++)
			share += rise_of(probe, streams[j]->costs, &all->spent[i]) /
				 change->cost_us;
		if (share > most && all->spent[i].activity != &tr2_activity_other) {
			most = share;
			change->activity = all->spent[i].activity;
			change->subject = all->spent[i].subject;
		}
	}
}

/* `parts` are the streams that `shift` is made of. */
static struct tr2_change_entry *add_change(const struct probe *probe, const struct tr2_stream *stream,
					   const struct tr2_shift *shift,
					   struct tr2_stream *const *parts, size_t nr)
{
	struct tr2_change_entry change = { .stream = stream, .is_worse = change_of(shift) > 0 };
	struct tr2_change_entry *added;

	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		change.count[side] = shift->count[side];
		change.each_us[side] = shift->us[side] / shift->count[TR2_AFTER];
	}
	if (probe->wait) {
		change.type = TR2_CHANGE_WAIT;
		change.wait_us = change_of(shift);
		change.activity = probe->wait->activity;
		change.subject = probe->wait->subject;
	} else {
		change.type = TR2_CHANGE_COST;
		change.cost_us = change_of(shift);
		name_activity(&change, probe, parts, nr);
	}
	added = tr2_changes_add(probe->changes, &change);
	for (size_t i = 0; !probe->wait && i < nr; i++)
		parts[i]->repricing = added;
	return added;
}

/* Return whether the place has moved by itself. */
static bool test_place(const struct probe *probe, struct tr2_stream *place)
{
	struct tr2_shift shift = { 0 };

	add_stream(&shift, probe, place);
	if (has_moved(probe, place, &shift)) {
		add_change(probe, place, &shift, &place, 1);
		return true;
	}
	if (probe->wait || !tr2_changes_traits(probe->changes, place->repo) ||
	    !clears(&shift, (struct bar){ WEAK_FACTOR, 500 }, WEAK_SURPRISE))
		return false;
	add_change(probe, place, &shift, &place, 1)->is_weak = true;
	return true;
}

static void test_rest(const struct probe *probe, struct tr2_stream *const *places,
		      size_t nr)
{
	struct tr2_shift shift = { 0 };
	struct tr2_change_entry *change;

	for (size_t i = 0; i < nr; i++)
		add_stream(&shift, probe, places[i]);
	if (!has_moved(probe, probe->kind, &shift))
		return;
	change = add_change(probe, probe->kind, &shift, places, nr);
	for (size_t i = 0; i < nr; i++) {
		struct tr2_shift own = { 0 };

		add_stream(&own, probe, places[i]);
		tr2_change_add_repo(change, places[i],
				    change->is_worse ? change_of(&own) : -change_of(&own));
	}
}

/* No repository is on both sides, as when each job has a folder of its own. */
static void test_strangers(struct probe *probe)
{
	struct tr2_stream *kind = probe->kind;
	struct tr2_shift shift = { 0 };
	struct tr2_change_entry *change;

	probe->usual = assumed_scatter(probe->changes);
	add_stream(&shift, probe, kind);
	if (!has_moved(probe, kind, &shift))
		return;
	change = add_change(probe, kind, &shift, &kind, 1);
	for (const struct tr2_stream *place = kind->places; place; place = place->next)
		tr2_change_add_repo(change, place, moments_of(probe, place)[TR2_AFTER].sum);
}

static void run_probe(struct probe *probe)
{
	struct tr2_stream **rest = NULL;
	size_t nr = 0, alloc = 0;
	bool has_match = false;

	probe->usual = assumed_scatter(probe->changes);
	for (const struct tr2_stream *place = probe->kind->places; place; place = place->next)
		for (size_t side = 0; side < TR2_SIDE_NR; side++)
			tr2_scatter_add(&probe->usual, &moments_of(probe, place)[side],
					place->costs->count[side]);
	for (struct tr2_stream *place = probe->kind->places; place; place = place->next) {
		if (!place->costs->count[TR2_BEFORE] || !place->costs->count[TR2_AFTER])
			continue;
		has_match = true;
		if (test_place(probe, place))
			continue;
		ALLOC_GROW(rest, nr + 1, alloc);
		rest[nr++] = place;
	}
	if (!has_match)
		test_strangers(probe);
	else if (nr > 1)
		test_rest(probe, rest, nr);
	free(rest);
}

/* A stock log cannot tell waits from work, except those for a child. */
static bool is_compared(const struct tr2_changes *changes, const struct tr2_spent *spent)
{
	return spent->activity->kind == TR2_ACTIVITY_WAIT &&
	       spent->activity != TR2_ROLE(CORE) && (changes->by_cpu || spent->subject);
}

/* A want of cores is the machine's, whichever requests have suffered from it. */
static void test_cores(struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;
	const struct tr2_comparison_side *sides = changes->comparison->sides;
	const struct tr2_spent core = { .activity = TR2_ROLE(CORE) };
	struct probe probe = { .changes = changes,
			       .wait = &core,
			       .usual = assumed_scatter(changes) };
	struct bar bar = { 2, 5000 };
	struct tr2_shift shift = { 0 };
	bool is_worse;

	for (size_t i = 0; i < streams->nr; i++)
		if (tr2_stream_is_kind(streams->items[i]))
			add_stream(&shift, &probe, streams->items[i]);
	is_worse = change_of(&shift) > 0;
	if (tr2_changes_are_hasty(changes))
		bar = (struct bar){ 4, 1000000 };

	/* Work that takes twice as long also waits twice as long. */
	if (stretch_of(&sides[is_worse].all) >= 1.25 * stretch_of(&sides[!is_worse].all) &&
	    clears(&shift, bar, changes->limit))
		add_change(&probe, NULL, &shift, NULL, 0);
}

/* Twice the work brings twice the waits for the disk or the client. That is one change. */
static void join_work(struct tr2_change_entry *wait)
{
	struct tr2_change_entry *work = wait->stream->repricing;

	if (!wait->subject && work && !work->is_weak && work->is_worse == wait->is_worse &&
	    tr2_change_size(wait->wait_us) <= 2 * tr2_change_size(work->cost_us))
		tr2_change_take(work, wait);
}

void tr2_changes_find_costs(struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;

	for (size_t i = 0; i < streams->nr; i++) {
		struct tr2_stream *kind = streams->items[i];

		if (!tr2_stream_is_kind(kind))
			continue;
		run_probe(&(struct probe){ changes, kind });
		for (size_t j = 0; j < kind->costs->nr; j++)
			if (is_compared(changes, &kind->costs->spent[j]))
				run_probe(&(struct probe){ changes, kind,
							   &kind->costs->spent[j] });
	}
	for (size_t i = 0; i < changes->nr; i++)
		if (changes->items[i]->type == TR2_CHANGE_WAIT)
			join_work(changes->items[i]);
	if (changes->by_cpu)
		test_cores(changes);
	tr2_changes_sort(changes);
}

static bool is_about_a_wait(const struct tr2_change_entry *change)
{
	return (change->type == TR2_CHANGE_COST || change->type == TR2_CHANGE_WAIT) &&
	       change->activity && change->activity->kind == TR2_ACTIVITY_WAIT;
}

static bool is_about_work(const struct tr2_change_entry *change)
{
	return change->type == TR2_CHANGE_COST && !change->is_weak && !is_about_a_wait(change);
}

/* A hook may serve all repositories, and use CPU as well as take time. */
static bool by_wait(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (!is_about_a_wait(change) || change->is_weak)
		return false;
	strbuf_addf(key, "%s %s", change->activity->name,
		    change->subject ? change->subject : "");
	return true;
}

static bool by_repo(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (!is_about_work(change) || !change->stream->key.repo)
		return false;
	strbuf_addstr(key, change->stream->key.repo);
	return true;
}

static bool by_activity(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (!is_about_work(change))
		return false;
	strbuf_addstr(key, change->activity ? change->activity->name : "");
	return true;
}

static double factor_of(const struct tr2_change_entry *change)
{
	return (change->each_us[change->is_worse] + 1) /
	       (change->each_us[!change->is_worse] + 1);
}

/*
 * Where all of a kind have moved, the places that did so by themselves are just
 * the busiest. Where several kinds have, as on a slower machine, so have all.
 */
static void merge_widespread(struct tr2_changes *changes)
{
	for (size_t i = 0; i < changes->nr; i++) {
		struct tr2_change_entry *lead = changes->items[i];

		if (lead->is_taken || !is_about_work(lead) ||
		    lead->stream->key.level != TR2_STREAM_KIND)
			continue;
		for (size_t j = 0; j < changes->nr; j++) {
			struct tr2_change_entry *other = changes->items[j];

			if (i != j && !other->is_taken && is_about_work(other) &&
			    other->is_worse == lead->is_worse &&
			    factor_of(other) < 1.5 * factor_of(lead) &&
			    factor_of(lead) < 1.5 * factor_of(other))
				tr2_change_take(lead, other);
		}
	}
}

/* A new Git gets the blame or the credit for the largest change that is not local. */
static void add_version(struct tr2_changes *changes)
{
	const char *before = tr2_comparison_version(&changes->comparison->sides[TR2_BEFORE]);
	const char *after = tr2_comparison_version(&changes->comparison->sides[TR2_AFTER]);
	struct tr2_change_entry *version;

	if (!before || !after || !strcmp(before, after))
		return;
	version = tr2_changes_add(changes, &(struct tr2_change_entry){ .type = TR2_CHANGE_VERSION });
	for (size_t i = 0; i < changes->nr && !version->effect; i++) {
		struct tr2_change_entry *change = changes->items[i];

		if (!is_about_work(change) || change->repos.nr < 3)
			continue;
		version->is_worse = change->is_worse;
		tr2_change_take(version, change);
	}
	tr2_changes_sort(changes);
}

void tr2_changes_merge_costs(struct tr2_changes *changes)
{
	tr2_changes_merge(changes, by_wait, 2);
	merge_widespread(changes);
	tr2_changes_merge(changes, by_repo, 2);
	tr2_changes_merge(changes, by_activity, 3);
	add_version(changes);
}
