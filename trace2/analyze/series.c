#include "git-compat-util.h"
#include "trace2/analyze/series.h"

#define MILLISECOND INT64_C(1000)
#define SECOND	    (1000 * MILLISECOND)
#define MINUTE	    (60 * SECOND)
#define HOUR	    (60 * MINUTE)

/* Later times, beyond the year 2255, would not be exact as numbers of JSON. */
#define LATEST_US (INT64_C(1) << 53)

/* The ranges are a quarter of this apart at first. The first has all below. */
#define FIRST_DOUBLING_US 256

/*
 * Each step is a multiple of the one before, so that whole slices can be merged.
 * After the last, they double.
 */
/* clang-format off */
static const int64_t steps_us[] = {
	10 * MILLISECOND, 50 * MILLISECOND, 100 * MILLISECOND, 500 * MILLISECOND,
	SECOND, 5 * SECOND, 15 * SECOND, 30 * SECOND,
	MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE,
	HOUR, 3 * HOUR, 6 * HOUR,
};
/* clang-format on */

static int64_t next_step(int64_t step_us)
{
	for (size_t i = 0; i < ARRAY_SIZE(steps_us); i++)
		if (steps_us[i] > step_us)
			return steps_us[i];
	return 2 * step_us;
}

int64_t tr2_series_range_us(size_t range)
{
	int64_t quarter_us = (int64_t)(FIRST_DOUBLING_US / 4) << range / 4;

	return range ? quarter_us * (int64_t)(4 + range % 4) : 0;
}

static size_t range_of(int64_t us)
{
	int64_t quarters = us / (FIRST_DOUBLING_US / 4);
	int64_t range = 0;

	for (; quarters >= 8; quarters /= 2)
		range += 4;
	return tr2_min(range + tr2_max(quarters - 4, 0), TR2_SERIES_RANGES - 1);
}

int64_t tr2_series_percentile(const struct tr2_series_totals *totals, int percent)
{
	int64_t count = totals->total[TR2_GROUP_COUNT];
	int64_t rank = (count * percent + 99) / 100;

	for (size_t i = 0; rank < count && i + 1 < TR2_SERIES_RANGES; i++) {
		int64_t from_us, to_us;

		if (rank > totals->by_range[i]) {
			rank -= totals->by_range[i];
			count -= totals->by_range[i];
			continue;
		}
		from_us = tr2_series_range_us(i);
		to_us = tr2_min(tr2_series_range_us(i + 1), totals->longest_us);
		return from_us + (to_us - from_us) * rank / (totals->by_range[i] + INT64_C(1));
	}
	return totals->longest_us;
}

static void clear_totals(struct tr2_series_totals *totals)
{
	memset(totals, 0, sizeof(*totals));
	tr2_groups_clear_measures(totals->total);
}

static void add_entry(struct tr2_series_totals *totals,
		      const struct tr2_series_entry *entry)
{
	int64_t busy_us = entry->measures[TR2_GROUP_BUSY];

	tr2_groups_add_measures(totals->total, entry->measures);
	totals->failed += entry->failed;
	totals->longest_us = tr2_max(totals->longest_us, busy_us);
	totals->by_range[range_of(busy_us)]++;
}

static void merge_totals(struct tr2_series_totals *into,
			 const struct tr2_series_totals *from)
{
	tr2_groups_add_measures(into->total, from->total);
	into->failed += from->failed;
	into->longest_us = tr2_max(into->longest_us, from->longest_us);
	for (size_t i = 0; i < TR2_SERIES_RANGES; i++)
		into->by_range[i] += from->by_range[i];
}

static int64_t weight_of(const int64_t *measures)
{
	return tr2_sum(tr2_max(measures[TR2_GROUP_CPU], 1), measures[TR2_GROUP_BUSY]);
}

/*
 * Where there is no room, a new name takes the place with the least claim, and
 * inherits that claim. Otherwise a client that polls would never get in: with
 * 48 clones of 1 s each in the slice, each of its requests of 5 ms would be the
 * least, and be thrown out by the next name. This way a name that has more than
 * a 48th of the slice is sure to be there at the end.
 */
static size_t make_room(struct tr2_series_names *names)
{
	int64_t least_claim = INT64_MAX;
	size_t least = 0;

	if (names->nr < TR2_SERIES_MAX_NAMES) {
		names->items[names->nr] = xmalloc(sizeof(*names->items[0]));
		return names->nr++;
	}
	for (size_t i = 0; i < TR2_SERIES_MAX_NAMES; i++) {
		least = names->claims[i] < least_claim ? i : least;
		least_claim = tr2_min(least_claim, names->claims[i]);
	}
	free(names->items[least]->text);
	return least;
}

static bool is_same(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static struct tr2_series_totals *claim(struct tr2_series_names *names,
				       const char *text, unsigned int hash,
				       int64_t weight)
{
	size_t at = 0;

	while (at < names->nr &&
	       (names->hashes[at] != hash || !is_same(names->items[at]->text, text)))
		at++;
	if (at == names->nr) {
		at = make_room(names);
		names->hashes[at] = hash;
		names->items[at]->text = xstrdup_or_null(text);
		clear_totals(&names->items[at]->totals);
	}
	names->claims[at] = tr2_sum(names->claims[at], weight);
	return &names->items[at]->totals;
}

void tr2_series_add_name(struct tr2_series_names *names, const char *text,
			 const struct tr2_series_entry *entry)
{
	size_t len = text ? strlen(text) : 0;
	unsigned int hash = text ? tr2_hash(text, len, 0) : 0;

	if (len <= TR2_SERIES_MAX_NAME)
		add_entry(claim(names, text, hash, weight_of(entry->measures)), entry);
}

static void free_slice(struct tr2_series_slice *slice)
{
	for (size_t key = 0; slice && key < TR2_SERIES_MAX_KEYS; key++) {
		struct tr2_series_names *names = &slice->keys[key];

		for (size_t i = 0; i < names->nr; i++) {
			free(names->items[i]->text);
			free(names->items[i]);
		}
	}
	free(slice);
}

static void merge_names(struct tr2_series_names *into,
			const struct tr2_series_names *from)
{
	for (size_t i = 0; i < from->nr; i++) {
		const struct tr2_series_name *name = from->items[i];

		merge_totals(claim(into, name->text, from->hashes[i],
				   weight_of(name->totals.total)),
			     &name->totals);
	}
}

static void lengthen_slices(struct tr2_series *series)
{
	struct tr2_series longer = { .step_us = next_step(series->step_us) };
	int64_t factor = longer.step_us / series->step_us;

	longer.first = series->first / factor;
	longer.last = series->last / factor;
	for (int64_t n = series->first; n <= series->last; n++) {
		struct tr2_series_slice *from = series->slices[n % TR2_SERIES_MAX_SLICES];
		struct tr2_series_slice **into =
			&longer.slices[n / factor % TR2_SERIES_MAX_SLICES];

		if (!*into) {
			*into = from;
		} else if (from) {
			merge_totals(&(*into)->totals, &from->totals);
			for (size_t key = 0; key < TR2_SERIES_MAX_KEYS; key++)
				merge_names(&(*into)->keys[key], &from->keys[key]);
			free_slice(from);
		}
	}
	*series = longer;
}

int64_t tr2_series_number(const struct tr2_series *series, int64_t time_us)
{
	return tr2_min(tr2_max(time_us, 0), LATEST_US) / series->step_us;
}

static bool has_room_for(const struct tr2_series *series, int64_t number)
{
	return tr2_max(series->last, number) - tr2_min(series->first, number) <
	       TR2_SERIES_MAX_SLICES;
}

struct tr2_series_slice *tr2_series_add(struct tr2_series *series, int64_t time_us,
					const struct tr2_series_entry *entry)
{
	struct tr2_series_slice **slice;
	int64_t number;

	if (!series->step_us) {
		series->step_us = steps_us[0];
		series->first = series->last = tr2_series_number(series, time_us);
	}
	while (!has_room_for(series, number = tr2_series_number(series, time_us)))
		lengthen_slices(series);
	series->first = tr2_min(series->first, number);
	series->last = tr2_max(series->last, number);

	slice = &series->slices[number % TR2_SERIES_MAX_SLICES];
	if (!*slice) {
		CALLOC_ARRAY(*slice, 1);
		clear_totals(&(*slice)->totals);
	}
	add_entry(&(*slice)->totals, entry);
	return *slice;
}

struct tr2_series_slice *tr2_series_at(struct tr2_series *series, int64_t time_us)
{
	return series->slices[tr2_series_number(series, time_us) % TR2_SERIES_MAX_SLICES];
}

void tr2_series_catch_up(struct tr2_series *series, size_t key)
{
	for (size_t i = 0; i < TR2_SERIES_MAX_SLICES; i++) {
		struct tr2_series_slice *slice = series->slices[i];

		if (slice)
			merge_totals(claim(&slice->keys[key], NULL, 0,
					   weight_of(slice->totals.total)),
				     &slice->totals);
	}
}

const struct tr2_series_slice *tr2_series_get(const struct tr2_series *series,
					      int64_t number)
{
	return series->slices[number % TR2_SERIES_MAX_SLICES];
}

/* A name matters if it has much of any of the things that a chart may show. */
static double largest_share(const struct tr2_series_name *name,
			    const struct tr2_series_slice *slice)
{
	static const enum tr2_group_measure shown[] = {
		TR2_GROUP_CPU, TR2_GROUP_BUSY, TR2_GROUP_COUNT
	};
	double largest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shown); i++) {
		double share = (double)name->totals.total[shown[i]] /
			       tr2_max(slice->totals.total[shown[i]], 1);

		if (share > largest)
			largest = share;
	}
	return largest;
}

static int heaviest_first(const void *one, const void *two, void *slice)
{
	const struct tr2_series_name *a = *(const struct tr2_series_name *const *)one;
	const struct tr2_series_name *b = *(const struct tr2_series_name *const *)two;
	double difference = largest_share(b, slice) - largest_share(a, slice);

	if (difference)
		return difference > 0 ? 1 : -1;
	return strcmp(a->text ? a->text : "", b->text ? b->text : "");
}

void tr2_series_finish(struct tr2_series *series)
{
	for (size_t i = 0; i < TR2_SERIES_MAX_SLICES; i++) {
		struct tr2_series_slice *slice = series->slices[i];

		for (size_t key = 0; slice && key < TR2_SERIES_MAX_KEYS; key++)
			QSORT_S(slice->keys[key].items, slice->keys[key].nr,
				heaviest_first, slice);
	}
}

void tr2_series_release(struct tr2_series *series)
{
	for (size_t i = 0; i < TR2_SERIES_MAX_SLICES; i++)
		free_slice(series->slices[i]);
}
