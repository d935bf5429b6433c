#include "unit-test.h"
#include "trace2/tree/pool.h"

#define NR 5000

struct table {
	size_t *items, alloc;
};

static void fill(struct table *a, struct table *b)
{
	static size_t all_a[NR], all_b[NR];

	for (size_t i = 0; i < NR; i++) {
		TR2_POOL_GROW(a->items, i + 1, a->alloc, all_a);
		TR2_POOL_GROW(b->items, i + 1, b->alloc, all_b);
		a->items[i] = i;
		b->items[i] = NR + i;
	}
	cl_assert(a->items == all_a);
	cl_assert_equal_i(a->alloc, NR);
}

/* The later rounds find the pool used up. */
void test_trace2_pool__tables_keep_their_content_as_they_move(void)
{
	for (int round = 0; round < 10; round++) {
		struct table a = { 0 }, b = { 0 };

		fill(&a, &b);
		for (size_t i = 0; i < NR; i++) {
			cl_assert_equal_i(a.items[i], i);
			cl_assert_equal_i(b.items[i], NR + i);
		}
	}
}
