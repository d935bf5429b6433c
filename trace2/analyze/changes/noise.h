#ifndef TR2_ANALYZE_CHANGES_NOISE_H
#define TR2_ANALYZE_CHANGES_NOISE_H

/*
 * Tells a change from chance. No two days are equal, and among thousands of
 * repositories some always look much busier or slower than they did.
 *
 * Each test gives a "surprise": the square of the number of standard deviations
 * by which the two sides differ. Chance gives about 1, and 9 once in 370 times.
 */

/* These index arrays. With `is_worse` as the index, one gets the side that has more. */
enum tr2_side {
	TR2_BEFORE,
	TR2_AFTER,
	TR2_SIDE_NR
};

/* The natural logarithm of a positive number. Git is not linked with libm. */
double tr2_noise_log(double value);

/* The surprise that chance will hardly reach in any of so many tests. */
double tr2_noise_limit(size_t tests);

/*
 * Two counts of arrivals, of which the second should be `scale` times the first.
 * `burst` is how many tend to come at once: 1 if each comes by itself.
 */
double tr2_noise_of_counts(const double count[TR2_SIDE_NR], double scale,
			   double burst);

/* Two shares: `part` of `whole` on each side. */
double tr2_noise_of_shares(const double part[TR2_SIDE_NR],
			   const double whole[TR2_SIDE_NR]);

/*
 * The sums over some times. A time of 0 adds nothing to them, so the number of
 * times is kept by the caller. Zero it to start.
 */
struct tr2_moments {
	double sum, squares;
	double log_sum, log_squares;
};

void tr2_moments_add(struct tr2_moments *moments, double us);
void tr2_moments_merge(struct tr2_moments *into, const struct tr2_moments *from);

/* How much the logarithms of like times differ. */
struct tr2_scatter {
	double squares, degrees;
};

/* To start with: a guess of the standard deviation, such as 0.25 for a quarter. */
struct tr2_scatter tr2_scatter_assume(double deviation);

void tr2_scatter_add(struct tr2_scatter *scatter,
		     const struct tr2_moments *moments, double count);

/*
 * How the times of requests have moved. Each pair that is added is compared
 * only with itself, so that more requests to a large repository do not look
 * like dearer requests. Zero it to start.
 */
struct tr2_shift {
	double count[TR2_SIDE_NR];

	/* What the requests of the second side take at the prices of each side. */
	double us[TR2_SIDE_NR];

	/* Private. */
	double weight, log_change, log_variance, degrees;
	double change, variance;
};

/* `usual` is the scatter of such requests elsewhere, for when these are few. */
void tr2_shift_add(struct tr2_shift *shift,
		   const struct tr2_moments moments[TR2_SIDE_NR],
		   const double count[TR2_SIDE_NR], const struct tr2_scatter *usual);

/* The surprise, or 0 unless the times have risen or fallen by this factor. */
double tr2_shift_surprise(const struct tr2_shift *shift, double factor);

#endif /* TR2_ANALYZE_CHANGES_NOISE_H */
