#ifndef TR2_ANALYZE_SUBJECTS_H
#define TR2_ANALYZE_SUBJECTS_H

#include "trace2/analyze/ledger.h"

/*
 * The few subjects that are worth telling of an activity. If no single path
 * stands out, its folder or its kind of file may: "build/", or "*.bin".
 */

#define TR2_SUBJECTS_MAX 3

struct tr2_subjects {
	struct {
		char *name;
		double share; /* of the time of the activity */
	} items[TR2_SUBJECTS_MAX];
	size_t nr;
};

/* The ledger must be finished. */
struct tr2_subjects tr2_subjects_of(const struct tr2_ledger_entry *entry);
void tr2_subjects_release(struct tr2_subjects *subjects);

#endif /* TR2_ANALYZE_SUBJECTS_H */
