#ifndef TR2_COSTLY_H
#define TR2_COSTLY_H

/*
 * Detail regions for steps that nearly every command takes, and that nearly
 * always cost less than a region would. They are entered only once there is a
 * sign of much work, so that a short command pays nothing.
 *
 * Such steps are also taken deep inside Git, so it is safe to ask for their
 * regions anywhere: nothing happens on a worker thread, or after the first few
 * times.
 */

enum tr2_costly_kind {
	TR2_COSTLY_REVISIONS, /* entered only outside all other regions */
	TR2_COSTLY_PACKS,
	TR2_COSTLY_CACHE_TREE,
	TR2_COSTLY_NR
};

struct tr2_costly {
	enum tr2_costly_kind kind;
	unsigned int items;
	bool entered;
};

/* Call this when the work is known to be large. It keeps errno. */
void tr2_costly_enter(struct tr2_costly *step);

/* Or call this for each item of work, and the 100th enters the region. */
static inline void tr2_costly_count(struct tr2_costly *step)
{
	if (++step->items == 100)
		tr2_costly_enter(step);
}

void tr2_costly_leave_entered(struct tr2_costly *step);

/* Call this at the end of the step in any case. */
static inline void tr2_costly_leave(struct tr2_costly *step)
{
	if (step->entered)
		tr2_costly_leave_entered(step);
}

/*
 * Call this with each argument of a revision walk. It enters the region for
 * one that stands for many refs, or needs merge bases.
 */
void tr2_costly_revision_arg(struct tr2_costly *step, const char *arg);

#endif /* TR2_COSTLY_H */
