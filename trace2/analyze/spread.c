#include "git-compat-util.h"
#include "trace2/analyze/spread.h"
#include "trace2/read/model.h"

/* Buckets in one spread; and in one spread once all have MANY_BUCKETS. */
#define MAX_BUCKETS  1024
#define FEW_BUCKETS  64
#define MANY_BUCKETS (256 * 1024)

/* Significant bits of a value when a spread is first made coarser. */
#define FIRST_BITS 10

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

void tr2_spread_add(struct tr2_spread *spread, size_t *buckets, int64_t value,
		    int64_t weight)
{
	size_t room = *buckets < MANY_BUCKETS ? MAX_BUCKETS :
						FEW_BUCKETS;
	struct tr2_spread_bucket *at;
	size_t nr;

	if (weight <= 0)
		return;
	spread->max = tr2_max(spread->max,
			      value);
	spread->count = tr2_sum(spread->count,
				weight);

	while (spread->nr == spread->alloc) {
		if (spread->alloc >= room && spread->lost_bits < FIRST_BITS) {
			coarsen(spread);
			continue;
		}
		*buckets += spread->alloc;
		spread->alloc = spread->alloc ? 2 * spread->alloc : 4;
		REALLOC_ARRAY(spread->buckets, spread->alloc);
	}

	/* A search without branches, which would be mispredicted. */
	value = blur(spread, value);
	for (at = spread->buckets, nr = spread->nr; nr > 1; nr -= nr / 2)
		at += at[nr / 2].value <= value ? nr / 2 : 0;
	if (nr && at->value == value) {
		at->weight = tr2_sum(at->weight, weight);
		return;
	}
	at += nr && at->value < value;
	MOVE_ARRAY(at + 1, at, spread->buckets + spread->nr++ - at);
	*at = (struct tr2_spread_bucket){ value, weight };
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
	ALLOC_ARRAY(spread->buckets, from->alloc);
	COPY_ARRAY(spread->buckets, from->buckets, from->nr);
	*buckets += from->alloc;
}

void tr2_spread_release(struct tr2_spread *spread)
{
	free(spread->buckets);
}
