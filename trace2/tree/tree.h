#ifndef TR2_TREE_TREE_H
#define TR2_TREE_TREE_H

#include "trace2/tr2_tree_format.h"
#include "trace2/tree/text.h"

/*
 * The regions, children and threads of one process.
 *
 * A process can enter millions of regions, but on a few dozen paths, so
 * repeats are folded into one node. That lets the tree live in static memory
 * (see pool.h), which costs only the pages that are touched. What does not fit
 * is counted.
 *
 * A zeroed struct is an empty tree, and only one can be in use at a time. The
 * caller reads the clocks and holds the lock. Times are in microseconds, CPU
 * times in nanoseconds or negative.
 */

/* A piece of the tree's text, which is kept ready to be written as JSON. */
struct tr2_tree_string {
	uint32_t offset;
	uint16_t len;
};

struct tr2_tree_node {
	uint64_t key; /* nodes of one parent with the same key can fold */
	uint64_t count, failed, unfinished;
	uint64_t start, latest_start, end, wall, min, max;
	int64_t cpu;
	struct tr2_tree_string name; /* label, class, or name of the thread */
	struct tr2_tree_string detail; /* message or command line */
	const char *ready;
	int id, pid, code;
	int latest_pid; /* of a child; a status has it for `pid` */
	uint16_t parent, next_in_bucket, category;
	uint16_t rank; /* among the siblings with its key, from 1 */
	uint16_t running;
	char kind; /* enum tr2_tree_kind */
	bool carried, timed;
};

struct tr2_tree_time {
	uint64_t wall;
	int64_t cpu;
};

/* One repeat of a node, while it lasts. */
struct tr2_tree_repeat {
	struct tr2_tree_time start;
	uint64_t match; /* identifies it at its end */
	uint16_t node; /* 0 if it was dropped */
};

struct tr2_tree_thread {
	struct tr2_tree_repeat self;
	size_t depth; /* may exceed TR2_TREE_MAX_DEPTH, unlike `open` */
	bool in_use;
	struct tr2_tree_repeat *open;
	size_t open_alloc;
};

#define TR2_TREE_BUCKETS 128

struct tr2_tree {
	bool unfold; /* keep repeats apart while there is plenty of room */
	size_t nr_nodes, nr_categories, nr_children, nr_threads, text_len;
	size_t nodes_alloc, categories_alloc, children_alloc, text_alloc;
	uint64_t dropped[TR2_DROPPED_NR];
	uint16_t buckets[TR2_TREE_BUCKETS];
	struct tr2_tree_category {
		uint64_t key;
		struct tr2_tree_string name;
	} * categories;
	struct tr2_tree_thread main;
	struct tr2_tree_node *nodes; /* 0 is the process */
	struct tr2_tree_repeat *children;
	struct tr2_tree_thread *threads; /* these never move */
	char *text;
};

/* Any of the strings may be NULL. */
void tr2_tree_enter(struct tr2_tree *tree, struct tr2_tree_thread *thread,
		    const char *category, const char *label, const char *msg,
		    struct tr2_tree_time now);

/*
 * Leave the innermost region of that name, giving up on those inside it, or
 * else the innermost of all: Git has had both unbalanced and misnamed ones.
 */
void tr2_tree_leave(struct tr2_tree *tree, struct tr2_tree_thread *thread,
		    const char *category, const char *label,
		    struct tr2_tree_time now);

/* The innermost node that is open in `thread`, which may be NULL. */
uint16_t tr2_tree_current(const struct tr2_tree_thread *thread);

/* Return NULL if the thread was dropped. */
struct tr2_tree_thread *tr2_tree_thread_start(struct tr2_tree *tree,
					      const char *name, int tid,
					      struct tr2_tree_time now);
void tr2_tree_thread_exit(struct tr2_tree *tree, struct tr2_tree_thread *thread,
			  struct tr2_tree_time now);

/* `first`, unless NULL, comes before `argv`. */
void tr2_tree_child_start(struct tr2_tree *tree, uint16_t parent, int id,
			  const char *class, const char *first,
			  const char **argv, uint64_t now);

/* The id of the node that holds a running child, or -1. */
int tr2_tree_child_node_id(const struct tr2_tree *tree, int id);

/*
 * `now.cpu` is all that the child used. `ready` is NULL, or outlives the tree.
 */
void tr2_tree_child_pid(struct tr2_tree *tree, int id, int pid);
void tr2_tree_child_end(struct tr2_tree *tree, int id, int pid, int code,
			const char *ready, struct tr2_tree_time now);

/*
 * End all that is open, as unfinished; `cpu_of` reads the CPU clock of a
 * thread. After that the tree is only to be written, or resumed.
 */
void tr2_tree_stop(struct tr2_tree *tree, uint64_t now,
		   int64_t (*cpu_of)(const struct tr2_tree_thread *thread));

/*
 * A node as it would be if the tree were stopped, except that it is still
 * `running`. `now.cpu` counts for the main thread.
 */
struct tr2_tree_node tr2_tree_peek(const struct tr2_tree *tree, size_t at,
				   struct tr2_tree_time now);

/* Forget all but the regions that are open on the main thread. */
void tr2_tree_resume(struct tr2_tree *tree, struct tr2_tree_time now);

/*
 * For those who attach values to the nodes.
 */

/* Keys are 64 bits wide so that comparing them can stand in for the names. */
uint64_t tr2_tree_key(uint64_t seed, const char *name);

/* Return -1 if there is no room. */
int tr2_tree_category(struct tr2_tree *tree, const char *name);
int tr2_tree_store(struct tr2_tree *tree, struct tr2_tree_string *out,
		   const struct tr2_text *text);
int tr2_tree_store_string(struct tr2_tree *tree, struct tr2_tree_string *out,
			  const char *key, const char *value);

#endif /* TR2_TREE_TREE_H */
