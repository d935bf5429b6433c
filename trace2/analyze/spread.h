#ifndef TR2_ANALYZE_SPREAD_H
#define TR2_ANALYZE_SPREAD_H

/*
 * Any number of values, for their percentiles. They are kept exactly while
 * there is room, and then with ever fewer significant bits. Zero it to start.
 */
struct tr2_spread {
	int64_t count, max;

	/* Private. */
	struct tr2_spread_bucket *buckets; /* sorted */
	size_t nr, alloc;
	uint16_t *hints; /* by the hash of a value, where it last was; or NULL */
	unsigned lost_bits;
};

/*
 * Add `value`, `weight` times. Spreads that share `buckets`, a count which
 * starts at 0, share a bound on their memory.
 */
void tr2_spread_add(struct tr2_spread *spread, size_t *buckets, int64_t value,
		    int64_t weight);

/* The least value that `percent` of all values do not exceed. */
int64_t tr2_spread_percentile(const struct tr2_spread *spread, int percent);

/* `spread` must be empty. */
void tr2_spread_copy(struct tr2_spread *spread, size_t *buckets,
		     const struct tr2_spread *from);

void tr2_spread_release(struct tr2_spread *spread);

#endif /* TR2_ANALYZE_SPREAD_H */
