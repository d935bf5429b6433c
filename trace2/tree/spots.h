#ifndef TR2_TREE_SPOTS_H
#define TR2_TREE_SPOTS_H

#include "trace2/tree/idle.h"
#include "trace2/tree/values.h"

/*
 * Follows a repeated event by changing a few bytes of a status that was
 * already written, which is far cheaper than writing it again.
 *
 * While the status is written, the writer notes the spots in the text that a
 * repeat would change. There are two kinds of change:
 *
 *   - Digits are overwritten: "n":41 becomes "n":42.
 *   - A key that does not apply is spelled so that no reader knows it, and is
 *     switched on and off: "_unning":1 becomes "running":1.
 *
 * The text is valid JSON after each single store, since SIGKILL may come
 * between any two. Times are left as they were.
 *
 * A zeroed struct has no spots. Nothing here allocates or locks.
 */

/* An event has the text written anew if its times are older than this. */
#define TR2_SPOTS_FRESH_US 20000

/* What the numbers of a change stand for. */
enum tr2_spot_number {
	TR2_SPOT_COUNT,
	TR2_SPOT_VALUE, /* of a datum; for a node, its open repeats */
	TR2_SPOT_SUM,
	TR2_SPOT_EDITION, /* is never in the text, so it must stay the same */
	TR2_SPOT_NUMBERS
};

/* The state of one node, datum or count of what was dropped after an event. */
struct tr2_change {
	const void *item; /* only identifies it; NULL if no spot can show it */
	int64_t numbers[TR2_SPOT_NUMBERS];
	bool is_region, running;

	/* There may be any number of such events, each much like the last. */
	bool is_repeat;

	/* The innermost region of the main thread, if the event changed it. */
	uint16_t from, to;
};

/* These read the tree, and so need its lock. */
struct tr2_change tr2_change_of_node(const struct tr2_tree_node *node);
struct tr2_change tr2_change_of_datum(const struct tr2_values_datum *datum);
struct tr2_change tr2_change_of_dropped(const struct tr2_tree *tree,
					enum tr2_dropped what);

/* `thread` has entered or left a region; `from` was its innermost node. */
struct tr2_change tr2_change_of_move(const struct tr2_tree *tree,
				     const struct tr2_tree_thread *thread,
				     uint16_t from);

/* Offsets are into the text; 0 means that the thing is not there. */
struct tr2_spot {
	const void *item;
	int64_t shown[TR2_SPOT_NUMBERS];
	int64_t count_before; /* earlier parts of the record hold so many */
	uint16_t at[TR2_SPOT_NUMBERS];
	uint8_t room[TR2_SPOT_NUMBERS];
	uint16_t running_key_at; /* of a node */
	uint16_t running_element_at; /* of a timer; an even offset */
};

/*
 * A region that the main thread keeps coming back to. The status has a list of
 * the open nodes for each, and all but one of the lists are switched off.
 */
struct tr2_place {
	uint16_t node;
	uint16_t key_at; /* 0 if nothing is open there */
	bool in_text, visited;

	/*
	 * It was in a repeat that began too long ago to pass for the start of
	 * the next one, which no spot can change.
	 */
	bool is_old;
};

#define TR2_MAX_SPOTS	 128
#define TR2_MAX_PLACES	 48
#define TR2_SPOT_BUCKETS 256

struct tr2_spots {
	bool valid;
	bool only_places; /* the status had no room for the whole tree */
	uint16_t current; /* the node whose list is switched on */
	uint16_t idle_key_at, busy_key_at, answered_key_at;
	size_t nr, alloc, nr_places;
	struct tr2_place places[TR2_MAX_PLACES];
	uint8_t buckets[TR2_SPOT_BUCKETS]; /* an index plus 1 */
	struct tr2_spot *spots;
};

/*
 * For the writer of the text, who holds the lock on the tree.
 */

/* Forget the spots of the last text, but not the places. */
void tr2_spots_clear(struct tr2_spots *spots);

/* Return NULL if `spots` is NULL or full. The next call may move the spot. */
struct tr2_spot *tr2_spots_add(struct tr2_spots *spots,
			       const struct tr2_change *state);

struct tr2_place *tr2_spots_find_place(struct tr2_spots *spots, uint16_t node);

/*
 * Write a number, followed by blanks up to `width`, and note where it is.
 * `spot` may be NULL.
 */
void tr2_spot_put_number(struct tr2_text *out, struct tr2_spot *spot,
			 enum tr2_spot_number which, int64_t value,
			 size_t width);

/* Write a key that is switched on or off, and return its offset. */
uint16_t tr2_spot_put_key(struct tr2_text *out, const char *key, bool on);

/* Likewise for "nodes", and for the last element of a timer. */
void tr2_spots_put_place_key(struct tr2_text *out, struct tr2_spots *spots,
			     struct tr2_place *place);
void tr2_spot_put_running_element(struct tr2_text *out, struct tr2_spot *spot,
				  bool running);

/*
 * For whoever keeps the text current. It must start at an even address, and
 * its spots must be valid.
 */

/* Return false if the text has to be written anew to show the change. */
bool tr2_spots_apply(struct tr2_spots *spots, char *text,
		     const struct tr2_change *change);
bool tr2_spots_apply_meter(struct tr2_spots *spots, char *text,
			   const void *metadata, int64_t count, bool running);

void tr2_spots_apply_idle(const struct tr2_spots *spots, char *text,
			  enum tr2_idle_state state);

/* Have the next text make room for this change, if it is a repeated move. */
void tr2_spots_expect(struct tr2_spots *spots, const struct tr2_change *change);

/* Give up the places that were not visited since the last call. */
void tr2_spots_age(struct tr2_spots *spots);

#endif /* TR2_TREE_SPOTS_H */
