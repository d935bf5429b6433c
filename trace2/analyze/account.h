#ifndef TR2_ANALYZE_ACCOUNT_H
#define TR2_ANALYZE_ACCOUNT_H

#include "trace2/analyze/activity.h"
#include "trace2/read/model.h"

/*
 * The account of a command gives each microsecond of its busy time to one
 * activity. Where several processes or threads ran at once, it follows the one
 * that the others were waiting for. CPU time is added up over all of them.
 */

/* More than there are activities; a unit test sees to that. */
#define TR2_ACCOUNT_MAX 192

struct tr2_account {
	struct tr2_account_entry {
		const struct tr2_activity *activity;

		/* Those that are not a person's add up to `busy_us`. */
		int64_t us;

		/* They add up to the command's, or are all 0 if that is unknown. */
		int64_t cpu_us;
	} entries[TR2_ACCOUNT_MAX]; /* largest first */
	size_t nr;
};

/* A piece of an entry, with all that is known of it. */
struct tr2_account_part {
	const struct tr2_activity *activity;

	/* How the work was done, or what went on within a wait; or NULL. */
	const struct tr2_activity *means;

	const struct tr2_process *process;

	/* On what: a hook, a program or a submodule; or the call's subjects. */
	const char *subject;
	const struct tr2_call *call;

	double us, cpu_us;

	/* How many were started for it, and how many of those have failed. */
	int64_t processes, failures;

	/* It counts only for time in which nobody was known to be at work. */
	bool yields;
};

typedef void tr2_account_part_fn(const struct tr2_account_part *part, void *data);

/* The largest entry that is busy time, or NULL. */
const struct tr2_activity *tr2_account_largest(const struct tr2_account *account);

/* `fn` is told of each part, and may be NULL. */
void tr2_account_make(struct tr2_account *account,
		      const struct tr2_command *command,
		      tr2_account_part_fn *fn, void *data);

#endif /* TR2_ANALYZE_ACCOUNT_H */
