#include "git-compat-util.h"
#include "trace2/read/facts.h"
#include "trace2/read/merge.h"
#include "hashmap.h"

/*
 * Items of the same name are added up. A list may have thousands, so we find
 * them through one hash table, by the address of their list and their name.
 * A list is entered into it when we first merge into that list.
 */
struct index {
	struct hashmap items;
	struct mem_pool pool;
};

struct index_entry {
	struct hashmap_entry entry;
	const void *list;
	const char *name;
	void *item;
};

/*
 * No item has this name. Under it we note how far a list has been entered:
 * the address of its last `next` pointer, to which new items are attached.
 */
static const char list_end[] = "";

static int compare_entries(const void *data UNUSED,
			   const struct hashmap_entry *one,
			   const struct hashmap_entry *two,
			   const void *key UNUSED)
{
	const struct index_entry *a =
		container_of(one, const struct index_entry, entry);
	const struct index_entry *b =
		container_of(two, const struct index_entry, entry);

	return a->list != b->list || strcmp(a->name, b->name);
}

/* The place in the table for this name in this list; it holds NULL if new. */
static void **look_up(struct index *index, const void *list, const char *name)
{
	struct index_entry key = { .list = list, .name = name }, *found;

	hashmap_entry_init(&key.entry,
			   tr2_hash(name, strlen(name), (uintptr_t)list));
	found = hashmap_get_entry(&index->items, &key, entry, NULL);
	if (!found) {
		found = mem_pool_alloc(&index->pool, sizeof(*found));
		*found = key;
		hashmap_add(&index->items, &found->entry);
	}
	return &found->item;
}

/* Index what has been appended to a list, and return the link at its end. */
static struct tr2_meter **index_meters(struct index *index,
				       struct tr2_meter **list)
{
	void **end = look_up(index, list, list_end);
	struct tr2_meter **link = *end ? *end : list;

	for (; *link; link = &(*link)->next)
		*look_up(index, list, (*link)->name) = *link;
	*end = link;
	return link;
}

static struct tr2_datum **index_data(struct index *index,
				     struct tr2_datum **list)
{
	void **end = look_up(index, list, list_end);
	struct tr2_datum **link = *end ? *end : list;

	for (; *link; link = &(*link)->next)
		*look_up(index, list, (*link)->name) = *link;
	*end = link;
	return link;
}

/* Index the children before `stop`. Of equal regions, the latest counts. */
static void index_regions(struct index *index, struct tr2_node *parent,
			  const struct tr2_node *stop)
{
	for (struct tr2_node *node = parent->children; node != stop;
	     node = node->next) {
		void **same;

		if (node->kind != TR2_NODE_REGION)
			continue;
		same = look_up(index, &parent->children, node->name);
		if (!*same ||
		    ((struct tr2_node *)*same)->start_us < node->start_us)
			*same = node;
	}
	*look_up(index, &parent->children, list_end) = parent;
}

static void merge_meters(struct index *index, struct tr2_meter **into,
			 struct tr2_meter *from)
{
	for (struct tr2_meter *next; from; from = next) {
		struct tr2_meter **end = index_meters(index, into);
		struct tr2_meter *same = *look_up(index, into, from->name);

		next = from->next;
		from->next = NULL;
		if (same)
			tr2_part_add_meter(same, from);
		else
			*end = from;
	}
}

static void merge_facts(struct tr2_fact **into, struct tr2_fact *from)
{
	for (struct tr2_fact *next; from; from = next) {
		struct tr2_fact **same = into;
		size_t nr = 0;

		for (; *same && strcmp((*same)->name, from->name); nr++)
			same = &(*same)->next;
		next = from->next;
		from->next = NULL;
		if (*same)
			tr2_fact_combine(*same, from);
		else if (nr < TR2_TREE_MAX_FACTS)
			*same = from;
	}
}

static void merge_values(struct index *index, struct tr2_node *into,
			 struct tr2_node *from)
{
	for (struct tr2_datum *datum = from->data, *next; datum; datum = next) {
		struct tr2_datum **end = index_data(index, &into->data);
		struct tr2_datum *same = *look_up(index, &into->data,
						  datum->name);

		next = datum->next;
		datum->next = NULL;
		if (!same) {
			*end = datum;
			continue;
		}
		same->text = datum->text;
		same->number = datum->number;
		same->count = tr2_sum(same->count, datum->count);
		same->sum = tr2_sum(same->sum, datum->sum);
		same->has_sum &= datum->has_sum;
	}
	merge_meters(index, &into->timers, from->timers);
	merge_meters(index, &into->counters, from->counters);
	if (from->errors)
		TR2_APPEND(tr2_error, into->errors, from->errors);
	if (from->calls)
		TR2_APPEND(tr2_call, into->calls, from->calls);
	if (!into->waits)
		into->waits = from->waits;
	else if (from->waits)
		for (size_t i = 0; i < TR2_WAIT_NR; i++)
			into->waits[i] = tr2_sum(into->waits[i],
						 from->waits[i]);
}

/* Both lists of children are latest first, and so is the result. */
static void merge_node(struct index *index, struct tr2_node *into,
		       struct tr2_node *from)
{
	struct tr2_node *earlier = into->children, **tail = &into->children;

	merge_values(index, into, from);
	into->end_us = tr2_max(into->end_us, from->end_us);
	if (from->cpu_us >= 0)
		into->cpu_us = tr2_sum(tr2_max(into->cpu_us, 0), from->cpu_us);

	if (!from->children)
		return;
	if (!*look_up(index, &into->children, list_end))
		index_regions(index, into, NULL);
	for (struct tr2_node *node = from->children; node; node = node->next) {
		struct tr2_node *same = NULL;

		if (node->kind == TR2_NODE_REGION)
			same = *look_up(index, &into->children, node->name);
		if (!same) {
			node->parent = into;
			*tail = node;
			tail = &node->next;
			continue;
		}
		if (node->carried && same->unfinished)
			same->unfinished--;
		same->unfinished = tr2_sum(same->unfinished, node->unfinished);
		same->count = tr2_sum(same->count, node->count);
		same->running = node->running;
		same->since_us = node->since_us;
		same->wall_us = tr2_sum(same->wall_us, node->wall_us);
		same->min_us = tr2_min(same->min_us, node->min_us);
		same->max_us = tr2_max(same->max_us, node->max_us);
		merge_node(index, same, node);
	}
	*tail = earlier;
	index_regions(index, into, earlier);
}

static void merge_part(struct index *index, struct tr2_part *into,
		       struct tr2_part *from)
{
	struct tr2_process *a = &into->process, *b = &from->process;
	int64_t peak = tr2_max(a->usage[TR2_TREE_MAX_RSS_KB],
			       b->usage[TR2_TREE_MAX_RSS_KB]);

	merge_node(index, &a->node, &b->node);
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		a->usage[i] = tr2_sum(a->usage[i], b->usage[i]);
	a->usage[TR2_TREE_MAX_RSS_KB] = peak;
	for (size_t i = 0; i < TR2_DROPPED_NR; i++)
		a->dropped[i] = tr2_sum(a->dropped[i], b->dropped[i]);
	TR2_APPEND(tr2_param, a->params, b->params);
	merge_facts(&a->facts, b->facts);
	a->fact_marks |= b->fact_marks;
	TR2_APPEND(tr2_part_child, from->children, into->children);
	into->children = from->children;

	a->has_usage |= b->has_usage;
	a->has_waits &= b->has_waits;
	a->sample_period_us = tr2_max(a->sample_period_us, b->sample_period_us);
	a->unsampled_us = tr2_sum(a->unsampled_us, b->unsampled_us);
	TR2_APPEND(tr2_build, a->builds, b->builds);
	a->end = b->end;
	a->code = b->code;
	a->at_least = b->at_least;
	a->idle = b->idle;
	a->answered = b->answered;
	a->may_await_reader = b->may_await_reader;
	a->busy_since_us = b->busy_since_us;
	a->exec_argv = b->exec_argv;
	a->status_path = b->status_path;
	if (b->background_pid)
		a->background_pid = b->background_pid;
	if (b->cmd_name)
		a->cmd_name = b->cmd_name;
	if (b->mode)
		a->mode = b->mode;
	if (b->alias)
		a->alias = b->alias;
	if (b->settings)
		a->settings = b->settings;
	if (b->repo)
		a->repo = b->repo;
}

void tr2_merge_parts(struct tr2_part *parts)
{
	struct index index = { .items = HASHMAP_INIT(compare_entries, NULL) };

	mem_pool_init(&index.pool, 0);
	index.pool.block_alloc = 16 * 1024;
	for (struct tr2_part *later = parts->next; later; later = later->next)
		merge_part(&index, parts, later);
	hashmap_clear(&index.items);
	mem_pool_discard(&index.pool, 0);
}
