#ifndef TR2_ANALYZE_ACTIVITY_H
#define TR2_ANALYZE_ACTIVITY_H

/*
 * The things that Git spends time on, in words that its users know.
 *
 * Each is a row in one of the tables in activities/. A row of work lists the
 * functions and regions in which Git does it, and so gives a name to a sample
 * or to the time of a region. Waits are told apart by role.h.
 */

enum tr2_activity_kind {
	TR2_ACTIVITY_WORK,
	TR2_ACTIVITY_WAIT,
	TR2_ACTIVITY_PERSON,
};

/*
 * Several rows may match one stack. In
 *
 *	log/walk > diffcore_pickaxe > odb_read_object > git_inflate
 *
 * the first is general, the second decisive, the third a last resort and the
 * fourth a means. That makes it "searching diffs for text, mostly inflating".
 */
enum tr2_activity_rank {
	/* All that it calls is part of it: the outermost one counts. */
	TR2_RANK_DECISIVE,

	/* What it calls may say more: the innermost one counts. */
	TR2_RANK_GENERAL,

	/* It counts only if nothing around it has a name. */
	TR2_RANK_LAST_RESORT,

	/* It tells how the work was done, and not why. The innermost counts. */
	TR2_RANK_MEANS,
};

struct tr2_activity {
	/* For programs: it never changes once it is released. */
	const char *name;

	/* For people; translate it, and the advice, with _(). */
	const char *title;

	enum tr2_activity_kind kind;
	enum tr2_activity_rank rank;

	/*
	 * The lists end in NULL, and may be NULL themselves.
	 *
	 * A function must exist in Git's source. Mark one that only some of the
	 * releases have, or that is in a library, with a "?" in front. A region
	 * like "fsck/" stands for its whole category. A command counts only
	 * where another one has started it, since its name says nothing new to
	 * whoever typed it.
	 */
	const char *const *functions, *const *regions, *const *commands;

	/* The settings that govern it, and the causes that may explain it. */
	const char *const *settings, *const *causes;

	/* What an expert would try, with any risk; or NULL. */
	const char *advice;
};

#define TR2_LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Each table ends in a row without a name. */
extern const struct tr2_activity *const tr2_activity_tables[];

/* The time that has no name. */
extern const struct tr2_activity tr2_activity_other;

/* What is known of a stack so far, from its outer end. Zero it to start. */
struct tr2_doing {
	const struct tr2_activity *why, *how; /* may be NULL */
};

void tr2_doing_command(struct tr2_doing *doing, const char *name);
void tr2_doing_region(struct tr2_doing *doing, const char *name);
void tr2_doing_function(struct tr2_doing *doing, const char *name);

/* "work", "wait" or "person". */
const char *tr2_activity_kind_name(enum tr2_activity_kind kind);

#endif /* TR2_ANALYZE_ACTIVITY_H */
