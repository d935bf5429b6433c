#include "git-compat-util.h"
#include "trace2/analyze/changes/changes.h"

/*
 * Finds more or fewer requests, and who is behind them. Each place is tested by
 * itself, and then the rest of its kind. Callers only explain what is found so:
 * that one address has taken over from another is no change to the server.
 */

/* A count must move by this factor. */
#define FACTOR 1.25

/* If a side has too few of a kind to tell, believe that so many may come at once. */
#define UNKNOWN_BURST 10

/* A few requests are never worth a line by themselves if they cost less. */
#define GIANT_US 1000000

/* Requests of one kind. */
struct survey {
	struct tr2_changes *changes;
	struct tr2_stream *kind;

	/* How many of them tend to come at once, on the calmer side. */
	double burst;

	/* The limit of surprise for a test of each repository. */
	double repo_limit;
};

static double usual_factor(const struct tr2_changes *changes)
{
	return changes->scale.factor * changes->scale.common;
}

/*
 * One job may send 50 requests within a minute, and sampling keeps or drops them
 * together. Ten such jobs are no more of a surprise than ten lone requests. That
 * shows in the variance of the counts of each minute, which for lone requests
 * equals their mean. Return the sum of the squared deviations, which is the
 * number of requests times the size of a burst.
 */
static double unevenness(const struct tr2_changes *changes, const struct tr2_stream *stream,
			 enum tr2_side side)
{
	const struct tr2_flow *flow = &stream->flow[side];
	double largest = 0;

	/* In a script, each loop would look like a burst. */
	if (!changes->has_pace[side])
		return 0;
	for (size_t i = 0; i < TR2_FLOW_SLOTS; i++) {
		double slots = changes->length_us[side] / tr2_flow_slot_us[i];
		double squares =
			slots < 4 ? 0 :
				    flow->squares[i] - flow->count * flow->count / slots;

		if (squares > largest)
			largest = squares;
	}
	return largest;
}

static double burst_of_kind(const struct tr2_changes *changes, const struct tr2_stream *kind)
{
	double least = 0;

	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		double squares = 0, count = 0;

		for (const struct tr2_stream *place = kind->places; place;
		     place = place->next) {
			squares += unevenness(changes, place, side);
			count += place->flow[side].count;
		}
		if (count < UNKNOWN_BURST && changes->has_pace[side])
			return UNKNOWN_BURST;
		if (!count)
			return 1;
		if (!side || squares / count < least)
			least = squares / count;
	}
	return least > 1 ? least : 1;
}

/*
 * A flood is a burst too, so on the busier side we believe in no larger ones than
 * its kind always has. But if that side is the longer by far, the other may simply
 * have missed a job that runs each night.
 */
static double burst_of(const struct survey *survey, const struct tr2_stream *stream,
		       bool is_more)
{
	double largest = tr2_changes_least_burst(survey->changes);

	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		double count = stream->flow[side].count;
		double burst = count ? unevenness(survey->changes, stream, side) / count : 0;

		if (side == is_more && burst > survey->burst &&
		    survey->changes->length_us[side] < 2 * survey->changes->length_us[!side])
			burst = survey->burst;
		if (burst > largest)
			largest = burst;
	}
	return largest;
}

/* The requests of a stream that no change has told of yet. */
static double untold(const struct tr2_stream *stream, enum tr2_side side)
{
	double count = stream->flow[side].count - stream->told[side];

	return count > 0 ? count : 0;
}

static double excess_of(const struct tr2_stream *stream, double factor)
{
	return untold(stream, TR2_AFTER) - untold(stream, TR2_BEFORE) * factor;
}

static bool has_moved_from(const struct survey *survey, const struct tr2_stream *stream,
			   double factor, bool is_more)
{
	double count[] = { untold(stream, TR2_BEFORE), untold(stream, TR2_AFTER) };

	/* What was forgotten counts against a change. */
	count[!is_more] += stream->flow[!is_more].forgotten;
	if (is_more ? count[TR2_AFTER] <= count[TR2_BEFORE] * factor * FACTOR :
		      count[TR2_AFTER] * FACTOR >= count[TR2_BEFORE] * factor)
		return false;
	return tr2_noise_of_counts(count, factor, burst_of(survey, stream, is_more)) >=
	       survey->changes->limit;
}

/* A job that runs each hour has not become rarer because all others have doubled. */
static bool has_moved(const struct survey *survey, const struct tr2_stream *stream)
{
	const struct tr2_changes *changes = survey->changes;
	bool is_more = excess_of(stream, usual_factor(changes)) > 0;

	return has_moved_from(survey, stream, usual_factor(changes), is_more) &&
	       has_moved_from(survey, stream, changes->scale.factor, is_more);
}

/* What so many more requests of this stream have cost. */
static double cost_of(const struct survey *survey, const struct tr2_stream *stream,
		      double excess)
{
	const struct tr2_flow *flow = stream->flow;
	double before = tr2_changes_cost(survey->changes, &flow[TR2_BEFORE]);
	double after = tr2_changes_cost(survey->changes, &flow[TR2_AFTER]);
	double rise = after - before * usual_factor(survey->changes);

	if (!flow[TR2_BEFORE].count)
		return excess * after / flow[TR2_AFTER].count;

	/* The new ones may differ from the others, which only the totals show. */
	if (!stream->repricing && stream->key.level == TR2_STREAM_PLACE &&
	    (rise > 0) == (excess > 0))
		return rise;
	return excess * before / flow[TR2_BEFORE].count;
}

/* Nobody is told apart by a version of Git that all of them have. */
static bool is_everybody(const struct tr2_stream *stream, const struct tr2_stream *whole)
{
	if (strcmp(stream->key.caller_key, "agent"))
		return false;
	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		if (stream->flow[side].count < 0.9 * whole->flow[side].count)
			return false;
	return true;
}

static void add_callers(struct tr2_change_entry *change, const struct tr2_stream *whole,
			double factor)
{
	for (const struct tr2_stream *caller = whole->callers; caller; caller = caller->next) {
		double excess = excess_of(caller, factor);

		if (!is_everybody(caller, whole))
			tr2_change_add_caller(change, caller,
					      change->is_worse ? excess : -excess);
	}
}

static void tell(struct tr2_stream *whole, const struct tr2_stream *part)
{
	for (size_t side = 0; whole && side < TR2_SIDE_NR; side++)
		whole->told[side] += part->flow[side].count;
}

static struct tr2_change_entry *add_change(const struct survey *survey,
					   const struct tr2_stream *stream)
{
	double factor = usual_factor(survey->changes), excess = excess_of(stream, factor);
	struct tr2_change_entry *change = tr2_changes_add(
		survey->changes,
		&(struct tr2_change_entry){
			.type = TR2_CHANGE_REQUESTS,
			.is_worse = excess > 0,
			.stream = stream,
			.cost_us = cost_of(survey, stream, excess),
			.count = { untold(stream, TR2_BEFORE), untold(stream, TR2_AFTER) },
			.expected = untold(stream, TR2_BEFORE) * factor,
		});

	add_callers(change, stream, factor);
	return change;
}

/*
 * Five clones of a huge repository are too few to be more than chance. But if
 * there were none on the other side, and they are a quarter of all the cost, then
 * they are what changed. Fewer will do if they dwarf all else, and even one if
 * its kind is new.
 */
static bool is_giant(const struct survey *survey, const struct tr2_stream *place)
{
	const struct tr2_changes *changes = survey->changes;
	enum tr2_side side = place->flow[TR2_AFTER].count ? TR2_AFTER : TR2_BEFORE;
	const struct tr2_flow *flow = &place->flow[side], *other = &place->flow[!side];
	double chance = side == TR2_AFTER ? 1 / usual_factor(changes) : usual_factor(changes);
	double whole = tr2_changes_cost(changes, &changes->comparison->sides[side].all);
	double us = tr2_changes_cost(changes, flow), burst = burst_of(survey, place, side);
	bool dwarfs = us >= 0.75 * whole;

	if (other->count || other->forgotten || us < whole / 4 || us < GIANT_US)
		return false;
	if (!survey->kind->flow[!side].count && dwarfs)
		return chance >= 0.5;
	return chance * flow->count >= (dwarfs ? 2.5 : 4.5) * (burst > 1 ? burst : 1);
}

/* Whether its repository is on one side only, and has enough requests of all kinds together. */
static bool is_in_stranger(const struct survey *survey, const struct tr2_stream *place)
{
	const struct tr2_stream *repo = place->repo;
	double count[TR2_SIDE_NR];
	bool is_new;

	if (!repo)
		return false;
	is_new = repo->flow[TR2_AFTER].count;
	if (repo->flow[!is_new].count || repo->flow[!is_new].forgotten)
		return false;
	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		count[side] = repo->flow[side].count;
	return tr2_noise_of_counts(count, usual_factor(survey->changes),
				   burst_of(survey, repo, is_new)) >= survey->repo_limit;
}

static void test_place(const struct survey *survey, struct tr2_stream *place)
{
	if (!has_moved(survey, place) && !is_giant(survey, place) &&
	    !is_in_stranger(survey, place))
		return;
	add_change(survey, place);
	tell(place, place);
	tell(survey->kind, place);
	for (const struct tr2_stream *pair = place->callers; pair; pair = pair->next)
		tell(pair->caller, pair);
}

/* One who visits each repository once adds a little everywhere, and a tenth in all. */
static bool has_crawler(const struct survey *survey)
{
	double factor = usual_factor(survey->changes), all = excess_of(survey->kind, factor);
	const double count[] = { untold(survey->kind, TR2_BEFORE),
				 untold(survey->kind, TR2_AFTER) };

	if (!all || tr2_noise_of_counts(count, factor, 1) < 2)
		return false;
	for (const struct tr2_stream *caller = survey->kind->callers; caller;
	     caller = caller->next) {
		double share = excess_of(caller, factor) / all;

		if (share > 0.67 && share < 1.5 && has_moved(survey, caller))
			return true;
	}
	return false;
}

static double factor_of(const struct tr2_change_entry *change)
{
	return change->is_worse ? (change->count[TR2_AFTER] + 1) / (change->expected + 1) :
				  (change->expected + 1) / (change->count[TR2_AFTER] + 1);
}

/* Its places are the changes from `first` on. */
static void test_rest(const struct survey *survey, size_t first)
{
	struct tr2_changes *changes = survey->changes;
	size_t end = changes->nr;
	struct tr2_change_entry *lead;
	double factor, cost_us = 0, count = 0;

	if (!has_moved(survey, survey->kind) && !has_crawler(survey))
		return;
	lead = add_change(survey, survey->kind);
	for (const struct tr2_stream *place = survey->kind->places; place;
	     place = place->next) {
		double excess = excess_of(place, usual_factor(changes));
		double us = excess ? cost_of(survey, place, excess) : 0;

		tr2_change_add_repo(lead, place, lead->is_worse ? us : -us);
		cost_us += us;
		count += excess;
	}

	/* The places know their prices better, as far as they were not forgotten. */
	if (!changes->comparison->streams.is_partial && (cost_us > 0) == (count > 0))
		lead->cost_us = cost_us;

	/* Those that stood out by themselves may be just the busiest. */
	factor = factor_of(lead);
	for (size_t i = first; i < end; i++)
		if (changes->items[i]->is_worse == lead->is_worse &&
		    factor_of(changes->items[i]) < 2 * factor)
			tr2_change_take(lead, changes->items[i]);

	tell(survey->kind, survey->kind);
	for (struct tr2_stream *caller = survey->kind->callers; caller; caller = caller->next)
		tell(caller, caller);
}

/* The requests that no other change tells of have moved alike, so say that once. */
static void add_common(struct tr2_changes *changes)
{
	const struct tr2_comparison *comparison = changes->comparison;
	const struct tr2_flow *before = &comparison->sides[TR2_BEFORE].all;
	double factor = changes->scale.factor, common = changes->scale.common;
	struct tr2_change_entry *change = tr2_changes_add(
		changes,
		&(struct tr2_change_entry){
			.type = TR2_CHANGE_REQUESTS,
			.is_worse = common > 1,
			.cost_us = tr2_changes_cost(changes, before) * factor * (common - 1),
		});

	for (size_t i = 0; i < comparison->streams.nr; i++) {
		const struct tr2_stream *stream = comparison->streams.items[i];

		if (stream->key.level == TR2_STREAM_REPO)
			tr2_change_add_repo(
				change, stream,
				tr2_changes_cost(changes, &stream->flow[TR2_BEFORE]));
		if (!tr2_stream_is_kind(stream))
			continue;
		add_callers(change, stream, factor);
		for (size_t side = 0; side < TR2_SIDE_NR; side++)
			change->count[side] += untold(stream, side);
	}
	change->expected = change->count[TR2_BEFORE] * factor;
}

static bool is_specific(const struct tr2_change_entry *change)
{
	return change->type == TR2_CHANGE_REQUESTS && change->stream;
}

static bool by_caller(struct strbuf *key, const struct tr2_change_entry *change)
{
	const struct tr2_share *caller = tr2_shares_main(&change->callers);

	if (!is_specific(change) || !caller)
		return false;
	strbuf_addstr(key, caller->name);
	return true;
}

/* Two callers are two causes, unless the repository itself has come or gone. */
static bool by_repo(struct strbuf *key, const struct tr2_change_entry *change)
{
	const struct tr2_stream *repo =
		change->repos.nr == 1 ? change->repos.items[0]->stream : NULL;

	if (!is_specific(change) || !repo ||
	    (tr2_shares_main(&change->callers) && repo->flow[!change->is_worse].count))
		return false;
	strbuf_addstr(key, repo->key.repo);
	return true;
}

static bool by_kind(struct strbuf *key, const struct tr2_change_entry *change)
{
	if (!is_specific(change) || tr2_shares_main(&change->callers))
		return false;
	strbuf_addstr(key, change->kinds.items[0]->name);
	return true;
}

void tr2_changes_find_requests(struct tr2_changes *changes)
{
	const struct tr2_streams *streams = &changes->comparison->streams;
	size_t repos = 0;

	for (size_t i = 0; i < streams->nr; i++)
		repos += streams->items[i]->key.level == TR2_STREAM_REPO;
	for (size_t i = 0; i < streams->nr; i++) {
		struct survey survey = { changes, streams->items[i],
					 .repo_limit = tr2_noise_limit(repos) };
		size_t first = changes->nr;

		if (!tr2_stream_is_kind(survey.kind))
			continue;
		survey.burst = burst_of_kind(changes, survey.kind);
		for (struct tr2_stream *place = survey.kind->places; place; place = place->next)
			test_place(&survey, place);
		test_rest(&survey, first);
	}
	if (changes->scale.common != 1)
		add_common(changes);
	tr2_changes_merge(changes, by_repo, 2);
	tr2_changes_merge(changes, by_caller, 2);
	tr2_changes_merge(changes, by_kind, 3);
}
