#include "git-compat-util.h"
#include "trace2/analyze/changes/changes.h"

/* Finds a larger or smaller share of requests that fail, or that are cut off. */

/* How a share must move. Whether a web server cuts a backend off is a race. */
static const struct {
	double factor, step;
} bars[TR2_ENDING_NR] = {
	[TR2_ENDING_FAILED] = { 2, 0.005 },
	[TR2_ENDING_CUT_OFF] = { 4, 0.1 },
};

struct tally {
	double count[TR2_SIDE_NR], ended[TR2_SIDE_NR], cpu_us[TR2_SIDE_NR];
	double refused[TR2_SIDE_NR];
	double good_cpu_us; /* of those that did not fail, on both sides */
};

static void add_to_tally(struct tally *tally, const struct tr2_stream *stream,
			 enum tr2_ending ending, int sign)
{
	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		tally->count[side] += sign * stream->flow[side].count;
		tally->ended[side] += sign * stream->costs->ended[ending][side];
		if (ending == TR2_ENDING_FAILED)
			tally->refused[side] += sign * stream->costs->refused[side];
		tally->cpu_us[side] += sign * stream->costs->failed_cpu_us[side];
		tally->good_cpu_us += sign * stream->costs->cpu[side].sum;
	}
}

static double share_of(const struct tally *tally, enum tr2_side side)
{
	return tally->count[side] > 0 ? tally->ended[side] / tally->count[side] : 0;
}

static bool is_worse(const struct tally *tally)
{
	return share_of(tally, TR2_AFTER) > share_of(tally, TR2_BEFORE);
}

/*
 * However few they are, it is news if all requests fail where none of their kind
 * did, provided that they are several, or much of the input.
 */
static bool is_plain(const struct tr2_changes *changes, const struct tally *tally,
		     const struct tr2_stream *kind)
{
	enum tr2_side side = is_worse(tally) ? TR2_AFTER : TR2_BEFORE;

	return share_of(tally, side) == 1 && !kind->costs->ended[TR2_ENDING_FAILED][!side] &&
	       (tally->count[side] >= 3 ||
		4 * tally->count[side] >= changes->comparison->sides[side].all.count);
}

/* A request that dies early has not said what it wants, and so is of a kind of its own. */
static bool is_all_new(const struct tr2_changes *changes, const struct tally *tally)
{
	return share_of(tally, is_worse(tally)) >= 0.9 &&
	       tr2_noise_of_counts(tally->ended, changes->scale.factor * changes->scale.common,
				   tr2_changes_least_burst(changes)) >= changes->limit;
}

static bool has_moved(const struct tr2_changes *changes, const struct tally *tally,
		      const struct tr2_stream *kind, enum tr2_ending ending)
{
	double high = share_of(tally, is_worse(tally)), low = share_of(tally, !is_worse(tally));

	if (tally->count[TR2_BEFORE] < 1 || tally->count[TR2_AFTER] < 1)
		return ending == TR2_ENDING_FAILED && is_all_new(changes, tally);
	if (high - low < bars[ending].step ||
	    (high < low * bars[ending].factor &&
	     (ending != TR2_ENDING_FAILED || high - low < 0.3)))
		return false;
	return tr2_noise_of_shares(tally->ended, tally->count) >= changes->limit ||
	       (ending == TR2_ENDING_FAILED && is_plain(changes, tally, kind));
}

/* What the further failures have cost, less what those requests would have otherwise. */
static double cost_of(const struct tally *tally)
{
	double scale = tally->count[TR2_AFTER] / tally->count[TR2_BEFORE];
	double more = tally->ended[TR2_AFTER] - tally->ended[TR2_BEFORE] * scale;
	double good = 0;

	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		good += tally->count[side] - tally->ended[side];
	return tally->cpu_us[TR2_AFTER] - tally->cpu_us[TR2_BEFORE] * scale -
	       (good >= 1 ? more * tally->good_cpu_us / good : 0);
}

static struct tr2_change_entry *add_change(struct tr2_changes *changes, const struct tally *tally,
					   const struct tr2_stream *stream, enum tr2_ending ending)
{
	struct tr2_change_entry change = {
		.type = TR2_CHANGE_FAILURES,
		.is_worse = is_worse(tally),
		.stream = stream,
		.ending = ending,
	};

	if (changes->by_cpu && ending == TR2_ENDING_FAILED && tally->count[TR2_BEFORE] >= 1)
		change.cost_us = cost_of(tally);
	COPY_ARRAY(change.count, tally->count, TR2_SIDE_NR);
	COPY_ARRAY(change.ended, tally->ended, TR2_SIDE_NR);
	COPY_ARRAY(change.refused, tally->refused, TR2_SIDE_NR);
	return tr2_changes_add(changes, &change);
}

static void test_kind(struct tr2_changes *changes, const struct tr2_stream *kind,
		      enum tr2_ending ending)
{
	struct tally rest = { 0 };
	struct tr2_change_entry *lead;

	add_to_tally(&rest, kind, ending, 1);
	for (const struct tr2_stream *place = kind->places; place; place = place->next) {
		struct tally own = { 0 };

		add_to_tally(&own, place, ending, 1);
		if (!has_moved(changes, &own, kind, ending))
			continue;
		add_change(changes, &own, place, ending);
		add_to_tally(&rest, place, ending, -1);
	}
	if (!has_moved(changes, &rest, kind, ending))
		return;
	lead = add_change(changes, &rest, kind, ending);
	for (const struct tr2_stream *place = kind->places; place; place = place->next) {
		struct tally own = { 0 };
		double usual;

		add_to_tally(&own, place, ending, 1);
		if (has_moved(changes, &own, kind, ending))
			continue;
		usual = own.count[lead->is_worse] * share_of(&own, !lead->is_worse);
		tr2_change_add_repo(lead, place, own.ended[lead->is_worse] - usual);
	}
}

static bool by_repo(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (change->type != TR2_CHANGE_FAILURES || change->repos.nr != 1)
		return false;
	strbuf_addf(key, "%d %s", change->ending, change->repos.items[0]->name);
	return true;
}

/* A message mostly has a path or an id in it, but not in its first words. */
static bool by_error(struct strbuf *key, const struct tr2_change_entry *change)
{
	const char *error;

	if (change->type != TR2_CHANGE_FAILURES)
		return false;
	error = change->ending == TR2_ENDING_FAILED ?
			change->stream->costs->error[change->is_worse] :
			NULL;
	strbuf_addf(key, "%d ", change->ending);
	if (error)
		strbuf_add(key, error, strcspn(error, "'\"/0123456789"));
	return true;
}

/* Whether the change in the number of requests is just another view of their failing. */
static bool follows_from(const struct tr2_change_entry *requests, const struct tr2_change_entry *failures)
{
	const struct tr2_stream *a = requests->stream, *b = failures->stream;

	if (requests->type != TR2_CHANGE_REQUESTS || requests->is_taken || !a ||
	    failures->count[!failures->is_worse] >= 1)
		return false;
	if (requests->is_worse == failures->is_worse)
		return a == b;
	return b->key.repo && requests->repos.nr == 1 &&
	       !strcmp(requests->repos.items[0]->name, b->key.repo);
}

void tr2_changes_find_failures(struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;
	size_t nr_known = changes->nr;

	for (size_t i = 0; i < streams->nr; i++) {
		const struct tr2_stream *kind = streams->items[i];

		if (!tr2_stream_is_kind(kind))
			continue;
		for (enum tr2_ending ending = 0; ending < TR2_ENDING_NR; ending++)
			test_kind(changes, kind, ending);
	}
	for (size_t i = nr_known; i < changes->nr; i++)
		for (size_t j = 0; j < nr_known; j++)
			if (follows_from(changes->items[j], changes->items[i]))
				tr2_change_take(changes->items[i], changes->items[j]);
	tr2_changes_merge(changes, by_repo, 2);
	tr2_changes_merge(changes, by_error, 2);
}
