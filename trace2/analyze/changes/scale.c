#include "git-compat-util.h"
#include "trace2/analyze/changes/scale.h"

/* A stream that is further off than this surprise does not follow a factor. */
#define OUTLIER 7.0

/* The ratios of so many large streams are tried as the factor of all. */
#define MAX_TRIES 24

/* Two factors are alike if they differ by less. */
#define ALIKE 1.3

/* With fewer kinds of requests in both inputs, there is no telling what most of them do. */
#define SEVERAL_KINDS 3

static bool is_within(double a, double b, double factor)
{
	return a <= b * factor && b <= a * factor;
}

static double surprise_of(const struct tr2_stream *stream, double factor)
{
	const double count[] = { stream->flow[TR2_BEFORE].count,
				 stream->flow[TR2_AFTER].count };

	return tr2_noise_of_counts(count, factor, 1);
}

/* Once streams were forgotten, the rest are no fair choice. */
static bool has_a_vote(const struct tr2_streams *streams, const struct tr2_stream *stream)
{
	enum tr2_stream_level level = stream->key.level;

	if (!stream->kind)
		return false;
	if (streams->is_partial)
		return level == TR2_STREAM_KIND;
	return level == TR2_STREAM_PLACE || level == TR2_STREAM_PAIR;
}

/* However far off a stream is, it counts as one, so that a flood cannot outvote the rest. */
static double misfit(const struct tr2_streams *streams, double factor)
{
	double sum = 0;

	for (size_t i = 0; i < streams->nr; i++) {
		double surprise;

		if (!has_a_vote(streams, streams->items[i]))
			continue;
		surprise = surprise_of(streams->items[i], factor);
		sum += surprise < OUTLIER ? surprise : OUTLIER;
	}
	return sum;
}

/* The ratio of those streams that follow `factor`. */
static double refine(const struct tr2_streams *streams, double factor)
{
	double count[TR2_SIDE_NR] = { 0 };

	for (size_t i = 0; i < streams->nr; i++) {
		const struct tr2_stream *stream = streams->items[i];

		if (!has_a_vote(streams, stream) || surprise_of(stream, factor) >= OUTLIER)
			continue;
		for (size_t side = 0; side < TR2_SIDE_NR; side++)
			count[side] += stream->flow[side].count;
	}
	return count[TR2_BEFORE] && count[TR2_AFTER] ? count[TR2_AFTER] / count[TR2_BEFORE] :
						       factor;
}

static int by_count(const void *one, const void *two)
{
	const struct tr2_flow *a = (*(const struct tr2_stream *const *)one)->flow;
	const struct tr2_flow *b = (*(const struct tr2_stream *const *)two)->flow;
	double more = b[TR2_BEFORE].count - a[TR2_BEFORE].count;

	return (more > 0) - (more < 0);
}

/*
 * The factor that most streams follow. If polls went from 20 to 80, while clones
 * and pushes stayed at 5 each, that is 1, and not the 3 of the totals. Another
 * factor must fit clearly better to win over the one that is `expected`.
 */
static double find_mix(const struct tr2_comparison *comparison, double expected)
{
	const struct tr2_streams *streams = &comparison->streams;
	double best = expected, least = misfit(streams, expected) - OUTLIER / 2;
	double tries[MAX_TRIES];
	struct tr2_stream **sorted;
	size_t nr = 0;

	tries[nr++] = comparison->sides[TR2_AFTER].all.count /
		      comparison->sides[TR2_BEFORE].all.count;
	DUP_ARRAY(sorted, streams->items, streams->nr);
	STABLE_QSORT(sorted, streams->nr, by_count);
	for (size_t i = 0; i < streams->nr && nr < MAX_TRIES; i++) {
		const struct tr2_flow *flow = sorted[i]->flow;

		if (has_a_vote(streams, sorted[i]) && flow[TR2_BEFORE].count &&
		    flow[TR2_AFTER].count)
			tries[nr++] = flow[TR2_AFTER].count / flow[TR2_BEFORE].count;
	}
	free(sorted);

	for (size_t i = 0; i < nr; i++) {
		double sum = misfit(streams, tries[i]);

		if (sum < least) {
			least = sum;
			best = tries[i];
		}
	}
	return best == expected ? expected : refine(streams, best);
}

static bool is_shared(const struct tr2_stream *stream)
{
	return stream->flow[TR2_BEFORE].count && stream->flow[TR2_AFTER].count;
}

/*
 * Whether both inputs have several kinds of requests, and most of these follow the
 * factor. One that is taken from a single kind would cancel any change in that kind.
 */
static bool is_borne_out(const struct tr2_streams *streams, double factor)
{
	size_t shared = 0, followers = 0;

	for (size_t i = 0; i < streams->nr; i++) {
		const struct tr2_stream *kind = streams->items[i];
		double surprise;

		if (!tr2_stream_is_kind(kind) || !is_shared(kind))
			continue;
		shared++;
		surprise = surprise_of(kind, factor);
		followers += surprise < 1 ||
			     (surprise < OUTLIER &&
			      is_within(kind->flow[TR2_AFTER].count,
					kind->flow[TR2_BEFORE].count * factor, 1.5));
	}
	return shared >= SEVERAL_KINDS && 2 * followers > shared;
}

/* Whether two in three kinds of requests are far nearer to `mix` than to `factor`. */
static bool is_common(const struct tr2_streams *streams, double mix, double factor)
{
	size_t kinds = 0, followers = 0, shared = 0;
	double gain = 0;

	for (size_t i = 0; i < streams->nr; i++) {
		const struct tr2_stream *stream = streams->items[i];
		double to_mix, to_factor;

		if (!tr2_stream_is_kind(stream))
			continue;
		to_mix = surprise_of(stream, mix);
		to_factor = surprise_of(stream, factor);

		/* It has too few requests to take sides. */
		if (to_mix < 2 && to_factor < 2)
			continue;
		kinds++;
		if (to_mix >= to_factor / 2)
			continue;
		followers++;
		shared += is_shared(stream);
		gain += to_factor - to_mix;
	}
	return shared >= 2 && 3 * followers >= 2 * kinds &&
	       gain >= tr2_noise_limit(streams->nr);
}

/* By chance, a count of 3 or more is hit exactly in at most one of six tries. */
static bool is_exact(const struct tr2_streams *streams, double factor)
{
	size_t places = 0, exact = 0;

	for (size_t i = 0; i < streams->nr; i++) {
		const struct tr2_stream *stream = streams->items[i];
		double before = stream->flow[TR2_BEFORE].count;
		double after = stream->flow[TR2_AFTER].count;

		if (stream->key.level != TR2_STREAM_PLACE || before < 3 || after < 3)
			continue;
		places++;
		exact += is_within(after, before * factor, 1.001);
	}
	return exact >= 3 && 3 * exact >= 2 * places;
}

/*
 * Whether half of those who asked for something did so exactly as often in both
 * inputs. With one push and one clone on each side, beside 10 and 40 polls, the
 * counts are too small to rule out that all are four times as many. But two runs
 * of a script are the likelier story.
 */
static bool is_mostly_equal(const struct tr2_streams *streams)
{
	size_t all = 0, equal = 0;
	double requests = 0;

	for (size_t i = 0; i < streams->nr; i++) {
		const struct tr2_stream *stream = streams->items[i];

		if (!has_a_vote(streams, stream) || stream->callers)
			continue;
		all++;
		if (stream->flow[TR2_BEFORE].count != stream->flow[TR2_AFTER].count)
			continue;
		equal++;
		requests += stream->flow[TR2_AFTER].count;
	}
	return requests >= 2 && 2 * equal >= all;
}

static double sampled_share(const struct tr2_comparison_side *side)
{
	return side->sampled / side->all.count;
}

/*
 * A script that goes through ssh leaves the server idle for most of the time, as
 * real clients do. It gives itself away by having as many requests of most kinds
 * in both runs, of which one took longer because it had more to do, or by a little.
 */
static bool is_script(const struct tr2_comparison *comparison, double clock)
{
	const struct tr2_period *longer = &comparison->sides[clock > 1].period;
	const struct tr2_period *shorter = &comparison->sides[clock <= 1].period;
	double minutes = tr2_period_us(longer) / TR2_PERIOD_MINUTE_US;

	if (minutes > 120 || !is_within(find_mix(comparison, clock), 1, 1.1))
		return false;
	if (minutes < 5 && is_within(clock, 1, 2.5) && is_exact(&comparison->streams, 1))
		return true;
	return !is_within(clock, 1, ALIKE) &&
	       (longer->commands > ALIKE * shorter->commands ||
		longer->wall_us > 2 * shorter->wall_us);
}

/* Whether one input has a pace, and the other is long enough to be held against that. */
static bool has_rough_rates(const struct tr2_comparison *comparison)
{
	const struct tr2_period *before = &comparison->sides[TR2_BEFORE].period;
	const struct tr2_period *after = &comparison->sides[TR2_AFTER].period;

	return (tr2_period_has_pace(before) && tr2_period_is_sparse(after)) ||
	       (tr2_period_has_pace(after) && tr2_period_is_sparse(before));
}

/*
 * A script may have been run five times as often, or have taken five times as
 * long because a hook slept. So go by the mix, unless that is far off although
 * the inputs are equally long, or too few kinds bear it out. Return the mix, or
 * the factor if there is none.
 */
static double scale_by_mix(struct tr2_scale *scale, const struct tr2_comparison *comparison,
			   double clock, double sampling)
{
	bool is_rerun = is_mostly_equal(&comparison->streams);
	double mix = is_rerun ? 1 : find_mix(comparison, sampling);

	scale->is_short = true;
	scale->basis = TR2_SCALE_NONE;
	scale->factor = sampling;
	if (!is_borne_out(&comparison->streams, mix)) {
		if (is_rerun) {
			scale->factor = 1;
		} else if (!scale->is_script && has_rough_rates(comparison)) {
			scale->basis = TR2_SCALE_CLOCK;
			scale->factor = clock;
		}
		mix = scale->factor;
	} else if (!is_within(clock, sampling, ALIKE) || is_within(mix, sampling, 2.5)) {
		scale->basis = TR2_SCALE_MIX;
		scale->factor = mix;
	}
	scale->is_exact = is_exact(&comparison->streams, scale->factor);
	return mix;
}

/* The time of day is a rough guide, so it gives way to a mix that is near. Return the mix. */
static double scale_by_clock(struct tr2_scale *scale, const struct tr2_comparison *comparison,
			     double clock)
{
	const struct tr2_period *before = &comparison->sides[TR2_BEFORE].period;
	const struct tr2_period *after = &comparison->sides[TR2_AFTER].period;
	double rush = tr2_period_rush(before, after) / tr2_period_rush(after, before);
	double mix = find_mix(comparison, clock);

	scale->basis = TR2_SCALE_CLOCK;
	scale->factor = clock;
	scale->is_script = is_exact(&comparison->streams, 1) ||
			   is_exact(&comparison->streams, refine(&comparison->streams, clock));
	if (!is_within(rush, 1, 1.1) && mix != clock) {
		scale->basis = TR2_SCALE_TIME_OF_DAY;
		scale->factor = is_within(mix, clock * rush, ALIKE) ? mix : clock * rush;
	}
	return mix;
}

struct tr2_scale tr2_scale_find(const struct tr2_comparison *comparison)
{
	const struct tr2_comparison_side *before = &comparison->sides[TR2_BEFORE];
	const struct tr2_comparison_side *after = &comparison->sides[TR2_AFTER];
	struct tr2_scale scale = { .basis = TR2_SCALE_NONE, .factor = 1, .common = 1 };
	double sampling, clock, mix;

	if (!before->all.count || !after->all.count)
		return scale;
	sampling = sampled_share(after) / sampled_share(before);
	clock = sampling * (tr2_period_us(&after->period) + 1) /
		(tr2_period_us(&before->period) + 1);
	scale.is_script = is_script(comparison, clock);
	if (!scale.is_script && tr2_period_has_pace(&before->period) &&
	    tr2_period_has_pace(&after->period))
		mix = scale_by_clock(&scale, comparison, clock);
	else
		mix = scale_by_mix(&scale, comparison, clock, sampling);
	if (!is_within(mix, scale.factor, ALIKE) &&
	    is_common(&comparison->streams, mix, scale.factor))
		scale.common = mix / scale.factor;
	return scale;
}
