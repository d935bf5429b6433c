#ifndef TR2_TREE_POOL_H
#define TR2_TREE_POOL_H

/*
 * Keeps the memory of a short command in one place.
 *
 * The writer cannot allocate, so each of its tables has a static array of the
 * largest size. But the first store into each of those costs a page fault,
 * which is more than a short command spends on all its events. So a table
 * starts out in a small pool that all of them share, and moves to its own array
 * only when it outgrows that, or when the pool is used up.
 *
 * The caller holds the lock on the tree, or is the only thread.
 */

/*
 * Like ALLOC_GROW(): make room for `nr` elements at the pointer `table`, which
 * has room for `alloc`, and may move. `full` is the array of the largest size,
 * which `nr` must not exceed. New elements are zero, unless another table
 * has had `full` before.
 */
#define TR2_POOL_GROW(table, nr, alloc, full)                   \
	do {                                                    \
		if ((nr) > (alloc))                             \
			tr2_pool_grow(&(table), (nr), &(alloc), \
				      sizeof(*(full)), (full),  \
				      ARRAY_SIZE(full));        \
	} while (0)

void tr2_pool_grow(void *table, size_t nr, size_t *alloc, size_t element_size,
		   void *full, size_t full_nr);

/*
 * Room for the text of a status and that of a record behind it. It starts at an
 * even address, on the same page as the first tables.
 */
char *tr2_pool_text(void);

#endif /* TR2_TREE_POOL_H */
