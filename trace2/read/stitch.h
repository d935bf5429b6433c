#ifndef TR2_READ_STITCH_H
#define TR2_READ_STITCH_H

#include "hashmap.h"
#include "list.h"
#include "trace2/read/reader.h"

/*
 * Holds processes until their command can be handed over.
 *
 * They are kept in a trie of the parts of their sids, in which an ancestor
 * that has not arrived is an empty slot. A process with no process above it
 * stands for a command, and is in one of several queues. Each queue has its own
 * share of the memory, so that a flood of commands that will never be
 * complete cannot push out those that soon will be.
 */

struct tr2_event;
struct tr2_part;
struct tr2_stitcher_slot;

enum tr2_stitcher_queue {
	TR2_QUEUE_SETTLED, /* nothing is known to be missing */
	TR2_QUEUE_ORPHANED, /* an ancestor is */
	TR2_QUEUE_RUNNING, /* the end of a process is */
	/*
	 * Orphans of a parent with very many, which may be a daemon. They use
	 * the memory of the other orphans, but give way first.
	 */
	TR2_QUEUE_CROWDED,
	TR2_QUEUE_NR
};

struct tr2_stitcher {
	struct tr2_reader_options options;
	struct tr2_reader_stats stats;
	struct hashmap slots;
	struct tr2_stitcher_slot *recent;
	struct {
		struct list_head commands; /* least recently heard of first */
		size_t bytes, limit;
	} queues[TR2_QUEUE_NR];
	uint64_t now;

	/*
	 * Processes come in the order of their start, as in a folder, so a
	 * command may get more until one starts after its end.
	 */
	bool by_start;
	int64_t last_start_us;

	/* More of any command may come at any time. */
	bool hold_all;

	bool flushing;
};

void tr2_stitcher_init(struct tr2_stitcher *stitcher,
		       const struct tr2_reader_options *options);

/* Both return -1 if the sid is over a limit. The first takes `part` over. */
int tr2_stitcher_add_record(struct tr2_stitcher *stitcher,
			    struct tr2_part *part);
int tr2_stitcher_add_event(struct tr2_stitcher *stitcher,
			   struct tr2_event *event);

/* A process that is held, until more is added; or NULL. */
struct tr2_part *tr2_stitcher_find(struct tr2_stitcher *stitcher,
				   const char *sid);

/* See tr2_reader_tick() and tr2_reader_flush(). */
void tr2_stitcher_tick(struct tr2_stitcher *stitcher, uint64_t now,
		       uint64_t linger, uint64_t patience);
void tr2_stitcher_flush(struct tr2_stitcher *stitcher);

#endif /* TR2_READ_STITCH_H */
