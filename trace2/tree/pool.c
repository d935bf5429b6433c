#include "git-compat-util.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/pool.h"

#define PAGE 4096

/* The text starts in the middle of a page, and the tables fill it from there. */
#define POOL_SIZE (4 * PAGE + PAGE / 2)

/* A table that needs more might as well have pages of its own. */
#define LARGEST_TABLE  PAGE
#define SMALLEST_TABLE 128

#ifdef __GNUC__
__attribute__((aligned(PAGE)))
#endif
static union {
	char bytes[POOL_SIZE + TR2_TREE_MAX_STATUS + TR2_TREE_MAX_RECORD];
	uint64_t alignment;
} memory;
static size_t used;

void tr2_pool_grow(void *table, size_t nr, size_t *alloc, size_t element_size,
		   void *full, size_t full_nr)
{
	size_t size = SMALLEST_TABLE;
	void *old, *new = full;

	while (size < nr * element_size)
		size *= 2;
	if (size <= LARGEST_TABLE && size <= POOL_SIZE - used) {
		used += size;
		new = memory.bytes + POOL_SIZE - used;
	}

	/* A signal handler finds the table whole at either address. */
	memcpy(&old, table, sizeof(old));
	if (old)
		memcpy(new, old, *alloc * element_size);
	memcpy(table, &new, sizeof(new));
	*alloc = new == full ? full_nr : size / element_size;
}

char *tr2_pool_text(void)
{
	return memory.bytes + POOL_SIZE;
}
