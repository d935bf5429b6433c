#include "git-compat-util.h"
#include "trace2/analyze/changes/noise.h"

#define LOG_OF_2 0.6931471805599453

/* The chance of a false alarm that we put up with in one comparison. */
#define FALSE_ALARMS 0.002

/*
 * Even a steady demand varies by some percent from one day to the next. Without
 * this, 1,010,000 requests after 1,000,000 would be a great surprise.
 */
#define DRIFT 0.07

/* This is added to a time before its logarithm is taken, so that 0 has one. */
#define FLOOR_US 1000.0

/* A few times are taken to scatter as usual. That weighs as much as this many of them. */
#define USUAL_DEGREES 8

/* The mean of fewer times than this says too little, as their tail is long. */
#define ENOUGH_FOR_A_MEAN 20

double tr2_noise_log(double value)
{
	double result = 0, x, power;

	if (!(value > 0) || value == value * 2)
		BUG("%g has no logarithm", value);
	while (value > 1.5) {
		value /= 2;
		result += LOG_OF_2;
	}
	while (value < 0.75) {
		value *= 2;
		result -= LOG_OF_2;
	}

	/* The series of 2 * artanh(x). Here x is at most a fifth. */
	power = x = (value - 1) / (value + 1);
	for (int i = 1; i < 16; i += 2) {
		result += 2 * power / i;
		power *= x * x;
	}
	return result;
}

double tr2_noise_limit(size_t tests)
{
	/* Chance exceeds a surprise of s less often than exp(-s / 2) / 4. */
	return 2 * tr2_noise_log((tests ? tests : 1) / (4 * FALSE_ALARMS));
}

/* One term of a test of the likelihood ratio. */
static double deviance(double seen, double expected)
{
	return seen > 0 && expected > 0 ? 2 * seen * tr2_noise_log(seen / expected) : 0;
}

double tr2_noise_of_counts(const double count[TR2_SIDE_NR], double scale,
			   double burst)
{
	double all = count[TR2_BEFORE] + count[TR2_AFTER];
	double share = scale / (1 + scale);

	return (deviance(count[TR2_BEFORE], all * (1 - share)) +
		deviance(count[TR2_AFTER], all * share)) /
	       (burst + DRIFT * DRIFT * all * share * (1 - share));
}

double tr2_noise_of_shares(const double part[TR2_SIDE_NR],
			   const double whole[TR2_SIDE_NR])
{
	double share, surprise = 0;

	if (whole[TR2_BEFORE] <= 0 || whole[TR2_AFTER] <= 0)
		return 0;
	share = (part[TR2_BEFORE] + part[TR2_AFTER]) /
		(whole[TR2_BEFORE] + whole[TR2_AFTER]);
	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		surprise += deviance(part[side], whole[side] * share) +
			    deviance(whole[side] - part[side],
				     whole[side] * (1 - share));
	return surprise;
}

void tr2_moments_add(struct tr2_moments *moments, double us)
{
	double logarithm;

	if (us <= 0)
		return;
	logarithm = tr2_noise_log(1 + us / FLOOR_US);
	moments->sum += us;
	moments->squares += us * us;
	moments->log_sum += logarithm;
	moments->log_squares += logarithm * logarithm;
}

void tr2_moments_merge(struct tr2_moments *into, const struct tr2_moments *from)
{
	into->sum += from->sum;
	into->squares += from->squares;
	into->log_sum += from->log_sum;
	into->log_squares += from->log_squares;
}

/* The sum of the squared distances from the mean. */
static double deviations(double sum, double squares, double count)
{
	double result = squares - sum * sum / count;

	return result > 0 ? result : 0;
}

void tr2_scatter_add(struct tr2_scatter *scatter,
		     const struct tr2_moments *moments, double count)
{
	if (count < 2)
		return;
	scatter->squares += deviations(moments->log_sum, moments->log_squares, count);
	scatter->degrees += count - 1;
}

struct tr2_scatter tr2_scatter_assume(double deviation)
{
	/* Two degrees of freedom are soon outweighed by what is seen. */
	return (struct tr2_scatter){ 2 * deviation * deviation, 2 };
}

static void add_logarithms(struct tr2_shift *shift,
			   const struct tr2_moments moments[TR2_SIDE_NR],
			   const double count[TR2_SIDE_NR],
			   const struct tr2_scatter *usual)
{
	double weight = 1 / (1 / count[TR2_BEFORE] + 1 / count[TR2_AFTER]);
	double change = moments[TR2_AFTER].log_sum / count[TR2_AFTER] -
			moments[TR2_BEFORE].log_sum / count[TR2_BEFORE];
	struct tr2_scatter own = { USUAL_DEGREES * usual->squares / usual->degrees,
				   USUAL_DEGREES };

	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		tr2_scatter_add(&own, &moments[side], count[side]);

	/* All pairs borrow the same degrees, so those count once. */
	shift->degrees += own.degrees - (shift->weight ? USUAL_DEGREES : 0);
	shift->weight += weight;
	shift->log_change += weight * change;
	shift->log_variance += weight * own.squares / own.degrees;
}

/*
 * A short input may lack the rare slow request, or have one by bad luck. So
 * take the variance of each side by itself or of both as one, whichever leaves
 * more room for chance.
 */
static void add_means(struct tr2_shift *shift,
		      const struct tr2_moments moments[TR2_SIDE_NR],
		      const double count[TR2_SIDE_NR])
{
	double before = count[TR2_BEFORE], after = count[TR2_AFTER];
	double apart = 0, together = 0;

	if (before < ENOUGH_FOR_A_MEAN || after < ENOUGH_FOR_A_MEAN)
		return;
	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		double squares = deviations(moments[side].sum, moments[side].squares,
					    count[side]);

		apart += squares / (count[side] - 1) / count[side];
		together += squares / (before + after - 2) * (1 / before + 1 / after);
	}
	shift->change += moments[TR2_AFTER].sum - moments[TR2_BEFORE].sum / before * after;
	shift->variance += after * after * (apart > together ? apart : together);
}

void tr2_shift_add(struct tr2_shift *shift,
		   const struct tr2_moments moments[TR2_SIDE_NR],
		   const double count[TR2_SIDE_NR], const struct tr2_scatter *usual)
{
	if (count[TR2_BEFORE] < 1 || count[TR2_AFTER] < 1)
		return;
	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		shift->count[side] += count[side];
		shift->us[side] += moments[side].sum / count[side] * count[TR2_AFTER];
	}
	add_logarithms(shift, moments, count, usual);
	add_means(shift, moments, count);
}

/*
 * There are two ways to get slower. If all requests take twice as long, their
 * logarithms show it, however long the tail. If one in twenty takes a hundred
 * times as long, only the mean does.
 */
double tr2_shift_surprise(const struct tr2_shift *shift, double factor)
{
	double before = shift->us[TR2_BEFORE], after = shift->us[TR2_AFTER];
	double sign = after > before ? 1 : -1;
	double of_all = 0, of_some = 0;

	if (!shift->weight || (after <= before * factor && before <= after * factor))
		return 0;

	/* One outlier must not make up for what the others lack of the factor. */
	if (sign * shift->log_change / shift->weight >= 0.7 * tr2_noise_log(factor)) {
		double t = shift->log_change * shift->log_change / shift->log_variance;

		/* The variance is itself an estimate, which Student's t allows for. */
		of_all = shift->degrees * tr2_noise_log(1 + t / shift->degrees);
	}
	if (sign * shift->change >= sign * (after - before) / 2 && shift->variance > 0)
		of_some = shift->change * shift->change / shift->variance;
	return of_all > of_some ? of_all : of_some;
}
