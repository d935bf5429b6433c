#include "git-compat-util.h"
#include "trace2/analyze/tally.h"

static int compare_items(const void *one, const void *two)
{
	const struct tr2_tally_item *a = *(const struct tr2_tally_item *const *)one;
	const struct tr2_tally_item *b = *(const struct tr2_tally_item *const *)two;

	if (a->us != b->us)
		return a->us < b->us ? 1 : -1;
	return strcmp(a->name, b->name);
}

void tr2_tally_sort(struct tr2_tally *tally)
{
	QSORT(tally->items, tally->nr, compare_items);
}

static void keep_first(struct tr2_tally *tally, size_t nr)
{
	tally->last = NULL;
	while (tally->nr > nr) {
		struct tr2_tally_item *item = tally->items[--tally->nr];

		strmap_remove(&tally->map, item->name, 0);
		free(item);
	}
}

void tr2_tally_add(struct tr2_tally *tally, const char *name, double us)
{
	struct tr2_tally_item *item;

	tally->total_us += us;

	/* Most tallies are given the same name time and again. */
	if (tally->last && !strcmp(tally->last->name, name)) {
		tally->last->us += us;
		return;
	}
	if (strlen(name) > TR2_TALLY_MAX_NAME)
		return;
	if (!tally->alloc)
		strmap_init_with_options(&tally->map, NULL, 0);

	item = strmap_get(&tally->map, name);
	if (!item) {
		if (tally->nr == TR2_TALLY_MAX) {
			tr2_tally_sort(tally);
			keep_first(tally, TR2_TALLY_MAX / 2);
		}
		FLEXPTR_ALLOC_STR(item, name, name);
		strmap_put(&tally->map, item->name, item);
		ALLOC_GROW(tally->items, tally->nr + 1, tally->alloc);
		tally->items[tally->nr++] = item;
	}
	item->us += us;
	tally->last = item;
}

void tr2_tally_release(struct tr2_tally *tally)
{
	keep_first(tally, 0);
	strmap_clear(&tally->map, 0);
	free(tally->items);
}
