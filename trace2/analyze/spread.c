#include "git-compat-util.h"
#include "trace2/analyze/spread.h"
#include "trace2/read/model.h"

/* Buckets in one spread; and in one spread once all have MANY_BUCKETS. */
#define MAX_BUCKETS  1024
#define FEW_BUCKETS  64
#define MANY_BUCKETS (256 * 1024)

/* Significant bits of a value when a spread is first made coarser. */
#define FIRST_BITS 10

/* From this many buckets on, a search costs more than a hint. */
#define HINTED_BUCKETS	 128
#define HINTS_PER_BUCKET 2

struct tr2_spread_bucket {
	int64_t value, weight;
};

/* The middle of the range of values that share their leading bits. */
static int64_t blur(const struct tr2_spread *spread, int64_t value)
{
	uint64_t low = (uint64_t)value >> (FIRST_BITS + 1 - spread->lost_bits);

	if (!spread->lost_bits)
		return value;
	for (int shift = 1; shift < 64; shift *= 2)
		low |= low >> shift;
	return (value & ~low) | (low - low / 2);
}

static void coarsen(struct tr2_spread *spread)
{
	size_t nr = 0;

	spread->lost_bits++;
	for (size_t i = 0; i < spread->nr; i++) {
		struct tr2_spread_bucket bucket = spread->buckets[i];

		bucket.value = blur(spread, bucket.value);
		if (nr && spread->buckets[nr - 1].value == bucket.value)
			bucket.weight = tr2_sum(bucket.weight,
						spread->buckets[--nr].weight);
		spread->buckets[nr++] = bucket;
	}
	spread->nr = nr;
}

static void make_room(struct tr2_spread *spread, size_t *buckets)
{
	size_t room = *buckets < MANY_BUCKETS ? MAX_BUCKETS : FEW_BUCKETS;

	while (spread->nr == spread->alloc) {
		if (spread->alloc >= room && spread->lost_bits < FIRST_BITS) {
			coarsen(spread);
			continue;
		}
		*buckets += spread->alloc;
		spread->alloc = spread->alloc ? 2 * spread->alloc : 4;
		REALLOC_ARRAY(spread->buckets, spread->alloc);
		FREE_AND_NULL(spread->hints);
		if (spread->alloc >= HINTED_BUCKETS)
			CALLOC_ARRAY(spread->hints, HINTS_PER_BUCKET * spread->alloc);
	}
}

/* Find the bucket for a value, or insert an empty one. There must be room. */
static size_t search(struct tr2_spread *spread, int64_t value)
{
	struct tr2_spread_bucket *at = spread->buckets;
	size_t nr;

	/* It has no branches, which would be mispredicted. */
	for (nr = spread->nr; nr > 1; nr -= nr / 2)
		at += at[nr / 2].value <= value ? nr / 2 : 0;
	if (!nr || at->value != value) {
		at += nr && at->value < value;
		MOVE_ARRAY(at + 1, at, spread->buckets + spread->nr++ - at);
		*at = (struct tr2_spread_bucket){ .value = value };
	}
	return at - spread->buckets;
}

/*
 * In a long log nearly every value has its bucket already, and the ten steps of a
 * search would each miss the cache. A hint may be stale, or another value's.
 */
static size_t find_bucket(struct tr2_spread *spread, int64_t value)
{
	uint64_t hash = (uint64_t)value * 0x9e3779b97f4a7c15 >> 32;
	uint16_t *hint;

	if (!spread->hints)
		return search(spread, value);
	hint = &spread->hints[hash * HINTS_PER_BUCKET * spread->alloc >> 32];
	if (*hint >= spread->nr || spread->buckets[*hint].value != value)
		*hint = search(spread, value);
	return *hint;
}

void tr2_spread_add(struct tr2_spread *spread, size_t *buckets, int64_t value,
		    int64_t weight)
{
	struct tr2_spread_bucket *bucket;

	if (weight <= 0)
		return;
	spread->max = tr2_max(spread->max, value);
	spread->count = tr2_sum(spread->count, weight);

	make_room(spread, buckets);
	bucket = &spread->buckets[find_bucket(spread, blur(spread, value))];
	bucket->weight = tr2_sum(bucket->weight, weight);
}

int64_t tr2_spread_percentile(const struct tr2_spread *spread, int percent)
{
	int64_t count = spread->count;
	int64_t rank = count / 100 * percent +
		       (count % 100 * percent + 99) / 100;

	for (size_t i = 0; i < spread->nr; i++) {
		rank -= spread->buckets[i].weight;
		if (rank <= 0)
			return tr2_min(spread->buckets[i].value,
				       spread->max);
	}
	return 0;
}

void tr2_spread_copy(struct tr2_spread *spread, size_t *buckets,
		     const struct tr2_spread *from)
{
	*spread = *from;
	if (from->hints)
		DUP_ARRAY(spread->hints, from->hints, HINTS_PER_BUCKET * from->alloc);
	ALLOC_ARRAY(spread->buckets, from->alloc);
	COPY_ARRAY(spread->buckets, from->buckets, from->nr);
	*buckets += from->alloc;
}

void tr2_spread_release(struct tr2_spread *spread)
{
	free(spread->buckets);
	free(spread->hints);
}
