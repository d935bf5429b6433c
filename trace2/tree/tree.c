#include "git-compat-util.h"
#include "trace2/tr2_cmd_name.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/tree.h"

static struct tr2_tree_node all_nodes[1 + TR2_TREE_MAX_NODES];
static struct tr2_tree_category all_categories[TR2_TREE_MAX_CATEGORIES];
static struct tr2_tree_repeat all_children[TR2_TREE_MAX_RUNNING];
static struct tr2_tree_thread all_threads[TR2_TREE_MAX_RUNNING];
static char all_text[TR2_TREE_MAX_TEXT];

/* For the main thread, and then for each of the others. */
static struct tr2_tree_repeat all_open[1 + TR2_TREE_MAX_RUNNING]
				      [TR2_TREE_MAX_DEPTH];

uint64_t tr2_tree_key(uint64_t seed, const char *name)
{
	const unsigned char *p = (const unsigned char *)(name ? name : "");
	uint64_t key = (seed ^ (seed >> 29) ^ 0xcbf29ce484222325) *
		       0x9e3779b97f4a7c15;

	/* FNV-1a */
	while (*p)
		key = (key ^ *p++) * 0x100000001b3;
	return key;
}

int tr2_tree_store(struct tr2_tree *tree, struct tr2_tree_string *out,
		   const struct tr2_text *text)
{
	if (text->overflow || text->len > sizeof(all_text) - tree->text_len)
		return -1;
	TR2_POOL_GROW(tree->text, tree->text_len + text->len, tree->text_alloc,
		      all_text);
	memcpy(tree->text + tree->text_len, text->buf, text->len);
	out->offset = tree->text_len;
	out->len = text->len;
	tree->text_len += text->len;
	return 0;
}

int tr2_tree_store_string(struct tr2_tree *tree, struct tr2_tree_string *out,
			  const char *key, const char *value)
{
	char buf[TR2_TREE_MAX_STRING];
	struct tr2_text text = TR2_TEXT_INIT(buf);

	tr2_text_add_string(&text, key, value ? value : "");
	return tr2_tree_store(tree, out, &text);
}

int tr2_tree_category(struct tr2_tree *tree, const char *name)
{
	uint64_t key = tr2_tree_key(0, name);
	size_t i;

	for (i = 0; i < tree->nr_categories; i++)
		if (tree->categories[i].key == key)
			return i;
	if (i == ARRAY_SIZE(all_categories))
		return -1;
	TR2_POOL_GROW(tree->categories, i + 1, tree->categories_alloc,
		      all_categories);
	if (tr2_tree_store_string(tree, &tree->categories[i].name, NULL, name))
		return -1;
	tree->categories[i].key = key;
	return tree->nr_categories++;
}

static uint16_t *bucket_of(struct tr2_tree *tree,
			   const struct tr2_tree_node *node)
{
	return &tree->buckets[(node->key + node->parent) % TR2_TREE_BUCKETS];
}

/*
 * Return the node that a repeat described by `new` folds into. If it should
 * have one of its own, because fewer than `apart` have, return 0.
 */
static uint16_t find_node(struct tr2_tree *tree, struct tr2_tree_node *new,
			  size_t apart)
{
	uint16_t at = *bucket_of(tree, new), rank;

	while (at && (tree->nodes[at].key != new->key ||
		      tree->nodes[at].parent != new->parent))
		at = tree->nodes[at].next_in_bucket;

	rank = at ? tree->nodes[at].rank : 0;
	new->rank = rank + 1;
	if (tree->nr_nodes >= TR2_TREE_MAX_NODES / 4 * 3 ||
	    tree->text_len >= TR2_TREE_MAX_TEXT / 4 * 3)
		return at; /* keep the rest for what has not been seen yet */
	return tree->unfold || rank <= apart ? 0 : at;
}

static bool has_room(const struct tr2_tree *tree)
{
	return tree->nr_nodes < TR2_TREE_MAX_NODES;
}

static uint16_t add_node(struct tr2_tree *tree, const struct tr2_tree_node *new)
{
	uint16_t at = tree->nr_nodes + 1, *bucket = bucket_of(tree, new);

	TR2_POOL_GROW(tree->nodes, (size_t)at + 1, tree->nodes_alloc, all_nodes);
	tree->nodes[at] = *new;
	tree->nodes[at].next_in_bucket = *bucket;
	*bucket = at;
	tree->nr_nodes = at;
	return at;
}

static void begin_repeat(struct tr2_tree *tree, struct tr2_tree_repeat *repeat,
			 uint16_t at, uint64_t match, struct tr2_tree_time now)
{
	struct tr2_tree_node *node;

	repeat->node = at;
	repeat->match = match;
	repeat->start = now;
	if (!at)
		return;
	node = &tree->nodes[at];
	if (!node->count++ && !node->carried)
		node->start = now.wall;
	node->latest_start = now.wall;
	node->running++;
}

static void add_repeat(struct tr2_tree_node *node,
		       const struct tr2_tree_repeat *repeat,
		       struct tr2_tree_time now, bool finished)
{
	uint64_t wall = now.wall > repeat->start.wall ?
				now.wall - repeat->start.wall :
				0;

	node->unfinished += !finished;
	node->wall += wall;
	if (!node->timed || wall < node->min)
		node->min = wall;
	if (wall > node->max)
		node->max = wall;
	if (repeat->start.wall + wall > node->end)
		node->end = repeat->start.wall + wall;
	node->timed = true;

	if (repeat->start.cpu >= 0 && now.cpu >= repeat->start.cpu)
		node->cpu = (node->cpu < 0 ? 0 : node->cpu) + now.cpu -
			    repeat->start.cpu;
}

static void end_repeat(struct tr2_tree *tree,
		       const struct tr2_tree_repeat *repeat,
		       struct tr2_tree_time now, bool finished)
{
	if (!repeat->node)
		return;
	tree->nodes[repeat->node].running--;
	add_repeat(&tree->nodes[repeat->node], repeat, now, finished);
}

static size_t recorded_depth(const struct tr2_tree_thread *thread)
{
	return thread->depth < TR2_TREE_MAX_DEPTH ? thread->depth :
						    TR2_TREE_MAX_DEPTH;
}

uint16_t tr2_tree_current(const struct tr2_tree_thread *thread)
{
	if (!thread)
		return 0;
	for (size_t i = recorded_depth(thread); i; i--)
		if (thread->open[i - 1].node)
			return thread->open[i - 1].node;
	return thread->self.node;
}

static uint64_t region_key(const char *category, const char *label)
{
	return tr2_tree_key(tr2_tree_key(TR2_TREE_REGION, category), label);
}

static uint16_t region_node(struct tr2_tree *tree, uint16_t parent,
			    uint64_t key, const char *category,
			    const char *label, const char *msg)
{
	struct tr2_tree_node new = {
		.kind = TR2_TREE_REGION,
		.key = key,
		.parent = parent,
		.cpu = -1,
	};
	uint16_t at = find_node(tree, &new, 0);
	int index;

	if (at || !has_room(tree))
		return at;
	index = tr2_tree_category(tree, category);
	if (index < 0 ||
	    tr2_tree_store_string(tree, &new.name, NULL, label))
		return 0;
	if (msg)
		tr2_tree_store_string(tree, &new.detail, NULL, msg);
	new.category = index;
	return add_node(tree, &new);
}

void tr2_tree_enter(struct tr2_tree *tree, struct tr2_tree_thread *thread,
		    const char *category, const char *label, const char *msg,
		    struct tr2_tree_time now)
{
	uint64_t key = region_key(category, label);
	uint16_t at = 0;

	if (thread && thread->depth < TR2_TREE_MAX_DEPTH) {
		uint16_t parent = tr2_tree_current(thread);
		size_t index = thread == &tree->main ? 0 : 1 + (thread - all_threads);

		TR2_POOL_GROW(thread->open, thread->depth + 1, thread->open_alloc,
			      all_open[index]);
		if (thread->depth && !thread->open[thread->depth - 1].node)
			; /* its time is in the dropped region around it */
		else if (label)
			at = region_node(tree, parent, key, category, label,
					 msg);
		else
			at = region_node(tree, parent,
					 region_key(category, msg), category,
					 msg, NULL);
		begin_repeat(tree, &thread->open[thread->depth], at, key, now);
	}
	if (thread)
		thread->depth++;
	if (!at)
		tree->dropped[TR2_DROPPED_REGIONS]++;
}

static void abandon_regions(struct tr2_tree *tree,
			    const struct tr2_tree_thread *thread, size_t from,
			    struct tr2_tree_time now)
{
	for (size_t i = from; i < recorded_depth(thread); i++)
		end_repeat(tree, &thread->open[i], now, false);
}

void tr2_tree_leave(struct tr2_tree *tree, struct tr2_tree_thread *thread,
		    const char *category, const char *label,
		    struct tr2_tree_time now)
{
	uint64_t key = region_key(category, label);
	size_t depth;

	if (!thread || !thread->depth)
		return;
	if (thread->depth > TR2_TREE_MAX_DEPTH) {
		thread->depth--;
		return;
	}

	depth = thread->depth;
	while (depth && thread->open[depth - 1].match != key)
		depth--;
	if (!depth)
		depth = thread->depth;
	abandon_regions(tree, thread, depth, now);
	end_repeat(tree, &thread->open[depth - 1], now, true);
	thread->depth = depth - 1;
}

struct tr2_tree_thread *tr2_tree_thread_start(struct tr2_tree *tree,
					      const char *name, int tid,
					      struct tr2_tree_time now)
{
	struct tr2_tree_node new = {
		.kind = TR2_TREE_THREAD,
		.key = tr2_tree_key(TR2_TREE_THREAD, name),
		.parent = tr2_tree_current(&tree->main),
		.pid = tid,
		.cpu = -1,
	};
	struct tr2_tree_thread *thread = all_threads;
	uint16_t at = 0;

	if (!tree->threads)
		tree->threads = all_threads;
	while (thread < tree->threads + tree->nr_threads && thread->in_use)
		thread++;
	if (thread < tree->threads + ARRAY_SIZE(all_threads)) {
		at = find_node(tree, &new, TR2_TREE_THREADS_APART);
		if (!at && has_room(tree) &&
		    !tr2_tree_store_string(tree, &new.name, NULL, name))
			at = add_node(tree, &new);
	}
	if (!at) {
		tree->dropped[TR2_DROPPED_THREADS]++;
		return NULL;
	}

	if (thread == tree->threads + tree->nr_threads) {
		*thread = (struct tr2_tree_thread){ 0 };
		tree->nr_threads++;
	}
	begin_repeat(tree, &thread->self, at, 0, now);
	thread->depth = 0;
	thread->in_use = true;
	return thread;
}

void tr2_tree_thread_exit(struct tr2_tree *tree, struct tr2_tree_thread *thread,
			  struct tr2_tree_time now)
{
	abandon_regions(tree, thread, 0, now);
	end_repeat(tree, &thread->self, now, true);
	thread->in_use = false;
}

static uint16_t child_node(struct tr2_tree *tree, uint16_t parent, int id,
			   const char *class, const char *first,
			   const char **argv)
{
	/* What it runs: the program, or the subcommand if that is Git. */
	bool names_git = !first && *argv && !strcmp(*argv, "git");
	const char *command = first || names_git ?
				      tr2_cmd_name_from_args(argv + names_git) :
				      *argv;
	struct tr2_tree_node new = {
		.kind = TR2_TREE_CHILD,
		.key = tr2_tree_key(tr2_tree_key(TR2_TREE_CHILD, class),
				    command),
		.parent = parent,
		.id = id,
		.cpu = -1,
	};
	uint16_t at = find_node(tree, &new, TR2_TREE_CHILDREN_APART);
	char buf[TR2_TREE_MAX_CHILD_ARGV];
	struct tr2_text text = TR2_TEXT_INIT(buf);

	if (at || !has_room(tree))
		return at;
	tr2_text_add_argv(&text, first, argv, sizeof(buf));
	if (tr2_tree_store(tree, &new.detail, &text) ||
	    tr2_tree_store_string(tree, &new.name, NULL, class))
		return 0;
	return add_node(tree, &new);
}

void tr2_tree_child_start(struct tr2_tree *tree, uint16_t parent, int id,
			  const char *class, const char *first,
			  const char **argv, uint64_t now)
{
	struct tr2_tree_time start = { .wall = now };
	uint16_t at = 0;

	if (tree->nr_children < ARRAY_SIZE(all_children))
		at = child_node(tree, parent, id, class, first, argv);
	if (!at) {
		tree->dropped[TR2_DROPPED_CHILDREN]++;
		return;
	}
	TR2_POOL_GROW(tree->children, tree->nr_children + 1,
		      tree->children_alloc, all_children);
	begin_repeat(tree, &tree->children[tree->nr_children], at, id, start);
	tree->nr_children++;
}

static ssize_t find_child(const struct tr2_tree *tree, int id)
{
	ssize_t i = (ssize_t)tree->nr_children - 1;

	while (i >= 0 && tree->children[i].match != (uint64_t)id)
		i--;
	return i;
}

int tr2_tree_child_node_id(const struct tr2_tree *tree, int id)
{
	ssize_t i = find_child(tree, id);

	return i < 0 ? -1 : tree->nodes[tree->children[i].node].id;
}

void tr2_tree_child_pid(struct tr2_tree *tree, int id, int pid)
{
	ssize_t i = find_child(tree, id);

	if (i >= 0)
		tree->nodes[tree->children[i].node].latest_pid = pid;
}

void tr2_tree_child_end(struct tr2_tree *tree, int id, int pid, int code,
			const char *ready, struct tr2_tree_time now)
{
	ssize_t i = find_child(tree, id);
	struct tr2_tree_node *node;

	if (i < 0)
		return;
	node = &tree->nodes[tree->children[i].node];
	if (id == node->id) {
		node->pid = pid;
		node->ready = ready;
	}
	if (code) {
		node->code = code;
		node->failed++;
	}
	end_repeat(tree, &tree->children[i], now, true);
	tree->children[i] = tree->children[--tree->nr_children];
}

void tr2_tree_stop(struct tr2_tree *tree, uint64_t now,
		   int64_t (*cpu_of)(const struct tr2_tree_thread *thread))
{
	struct tr2_tree_time time = { .wall = now, .cpu = -1 };

	for (size_t i = 0; i < tree->nr_children; i++)
		end_repeat(tree, &tree->children[i], time, false);

	for (size_t i = 0; i < tree->nr_threads; i++) {
		const struct tr2_tree_thread *thread = &tree->threads[i];

		if (!thread->in_use)
			continue;
		time.cpu = cpu_of(thread);
		abandon_regions(tree, thread, 0, time);
		end_repeat(tree, &thread->self, time, false);
	}

	if (tree->main.depth) {
		time.cpu = cpu_of(&tree->main);
		abandon_regions(tree, &tree->main, 0, time);
	}
}

static void peek_repeats(struct tr2_tree_node *node, size_t at,
			 const struct tr2_tree_repeat *repeats, size_t nr,
			 struct tr2_tree_time now)
{
	for (size_t i = 0; i < nr; i++)
		if (repeats[i].node == at)
			add_repeat(node, &repeats[i], now, false);
}

struct tr2_tree_node tr2_tree_peek(const struct tr2_tree *tree, size_t at,
				   struct tr2_tree_time now)
{
	struct tr2_tree_node node = tree->nodes[at];

	if (!node.running)
		return node;
	peek_repeats(&node, at, tree->main.open, recorded_depth(&tree->main),
		     now);
	now.cpu = -1;
	peek_repeats(&node, at, tree->children, tree->nr_children, now);
	for (size_t i = 0; i < tree->nr_threads; i++) {
		const struct tr2_tree_thread *thread = &tree->threads[i];

		if (!thread->in_use)
			continue;
		peek_repeats(&node, at, &thread->self, 1, now);
		peek_repeats(&node, at, thread->open, recorded_depth(thread),
			     now);
	}
	return node;
}

static uint16_t carry_over(struct tr2_tree *tree, uint16_t at, uint64_t now)
{
	const struct tr2_tree_node *old = &tree->nodes[at];
	struct tr2_tree_node new = {
		.kind = TR2_TREE_REGION,
		.key = old->key,
		.parent = tree->nr_nodes,
		.category = old->category,
		.name = old->name,
		.detail = old->detail,
		.start = now,
		.latest_start = now,
		.cpu = -1,
		.rank = 1,
		.running = 1,
		.carried = true,
	};

	return add_node(tree, &new);
}

void tr2_tree_resume(struct tr2_tree *tree, struct tr2_tree_time now)
{
	tree->nr_nodes = tree->nr_children = 0;
	memset(tree->buckets, 0, sizeof(tree->buckets));
	memset(tree->dropped, 0, sizeof(tree->dropped));
	for (size_t i = 0; i < tree->nr_threads; i++) {
		tree->threads[i].depth = 0;
		tree->threads[i].self.node = 0;
	}

	/*
	 * A node comes after its parent, so none is overwritten before it is
	 * read.
	 */
	for (size_t i = 0; i < recorded_depth(&tree->main); i++) {
		struct tr2_tree_repeat *repeat = &tree->main.open[i];

		if (repeat->node)
			repeat->node = carry_over(tree, repeat->node, now.wall);
		repeat->start = now;
	}
}
