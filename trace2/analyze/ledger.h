#ifndef TR2_ANALYZE_LEDGER_H
#define TR2_ANALYZE_LEDGER_H

#include "trace2/analyze/account.h"
#include "trace2/analyze/tally.h"

/*
 * The accounts of any number of commands, added up in bounded memory, with what
 * each activity was mostly done by, how, on what, and under which settings.
 * Zero it to start.
 */

struct tr2_ledger_means {
	const struct tr2_activity *activity;
	double us;
};

struct tr2_ledger_entry {
	const struct tr2_activity *activity;
	int64_t us, cpu_us;
	int64_t processes, failures; /* of the children that were started for it */

	/* Each is sorted once the ledger is finished. */
	struct tr2_tally names, repos; /* of the processes */
	struct tr2_tally settings; /* like "diff.renameLimit=0" */
	struct tr2_tally subjects;

	struct tr2_ledger_means *means;
	size_t nr_means, means_alloc;
};

struct tr2_ledger {
	struct tr2_ledger_entry *entries; /* largest first, once finished */
	size_t nr, alloc;

	uint64_t commands;
	int64_t busy_us;
};

/*
 * The time of a person is no part of `busy_us`, and goes into `persons`, which
 * may be the same ledger.
 */
void tr2_ledger_add(struct tr2_ledger *ledger, struct tr2_ledger *persons,
		    const struct tr2_command *command);

/* The same, and leave the command's own account in `account`. */
void tr2_ledger_add_account(struct tr2_ledger *ledger, struct tr2_ledger *persons,
			    const struct tr2_command *command,
			    struct tr2_account *account);

void tr2_ledger_finish(struct tr2_ledger *ledger);
void tr2_ledger_release(struct tr2_ledger *ledger);

/* The means that has half of the entry's time or more, or NULL. */
const struct tr2_activity *tr2_ledger_main_means(const struct tr2_ledger_entry *entry);

#endif /* TR2_ANALYZE_LEDGER_H */
