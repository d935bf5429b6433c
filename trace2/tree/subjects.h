#ifndef TR2_TREE_SUBJECTS_H
#define TR2_TREE_SUBJECTS_H

#include "trace2/tr2_subject.h"
#include "trace2/tree/text.h"

/*
 * An even choice from the samples that had a subject, in a fixed table.
 *
 * At first each sample gets a row. When the table is full, every other row is
 * dropped, and from then on a row stands for two samples; then for four, and so
 * on. A file that takes a tenth of the time thus has about a tenth of the rows,
 * however long the process runs.
 *
 * Any thread may call these, also from a signal handler.
 */

/* `call` is the profiler's slot for the stack that was interrupted. */
void tr2_subjects_sample(const struct tr2_subject_stack *stack, uint16_t call,
			 unsigned int periods);

void tr2_subjects_rename(const struct tr2_subject_text *before,
			 const struct tr2_subject_text *after);

/*
 * Add the member "subjects", if there is room. `call_numbers` has the number in
 * the record for each slot, or 0.
 */
void tr2_subjects_write(struct tr2_text *out, const uint16_t *call_numbers);
void tr2_subjects_clear(void);

#endif /* TR2_TREE_SUBJECTS_H */
