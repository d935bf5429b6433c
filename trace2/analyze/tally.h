#ifndef TR2_ANALYZE_TALLY_H
#define TR2_ANALYZE_TALLY_H

#include "strmap.h"

/*
 * Time by name, for finding the few names that have most of it, in bounded
 * memory. When there are too many, the lighter half is forgotten. A name that
 * matters keeps coming back, so it loses little by that. Zero it to start.
 */

#define TR2_TALLY_MAX	   256
#define TR2_TALLY_MAX_NAME 512

struct tr2_tally_item {
	double us;
	char *name;
};

struct tr2_tally {
	struct tr2_tally_item **items; /* heaviest first, once sorted */
	size_t nr, alloc;
	double total_us; /* with what was forgotten */

	/* Private. */
	struct strmap map;
	struct tr2_tally_item *last;
};

/* A name that is too long only adds to the total. */
void tr2_tally_add(struct tr2_tally *tally, const char *name, double us);
void tr2_tally_sort(struct tr2_tally *tally);
void tr2_tally_release(struct tr2_tally *tally);

#endif /* TR2_ANALYZE_TALLY_H */
