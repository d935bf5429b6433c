#ifndef TR2_ANALYZE_ACCOUNT_PARTS_H
#define TR2_ANALYZE_ACCOUNT_PARTS_H

#include "trace2/analyze/account.h"

/* What the files that make an account share. Nobody else needs this. */

struct tr2_parts {
	struct tr2_account_part *items;
	size_t nr, alloc;
};

/* The time of a process, region or thread, without the regions in it. */
struct tr2_stretch {
	const struct tr2_node *node;
	struct tr2_doing doing;

	/* By state. Its waits for children and threads are not yet named. */
	double us[TR2_STATE_NR];

	/*
	 * The input has neither states nor CPU time. So all is under
	 * TR2_STATE_OTHER, though it may just as well have been work.
	 */
	bool is_guess;
};

/*
 * Half of all regions last a few microseconds. Naming them would take a reader
 * longer than it took Git to run them, so they count for the node around them.
 */
bool tr2_stretch_is_slight(const struct tr2_node *region);

/* `doing` is that of the node around it. */
struct tr2_stretch tr2_stretch_of(const struct tr2_node *node,
				  struct tr2_doing doing);

/* Add the parts for running, and for waiting for the machine. */
void tr2_stretch_add_work(struct tr2_parts *parts,
			  const struct tr2_stretch *stretch);

/* Add those for all other waits, as far as no child or thread accounts for them. */
void tr2_stretch_add_waits(struct tr2_parts *parts,
			   const struct tr2_stretch *stretch);

/* Add the parts of the whole life of a process, with all that it started. */
void tr2_parts_add_process(struct tr2_parts *parts, const struct tr2_node *process);

/* A part that has neither time nor a count is left out. */
void tr2_parts_add(struct tr2_parts *parts, struct tr2_account_part part);

#endif /* TR2_ANALYZE_ACCOUNT_PARTS_H */
