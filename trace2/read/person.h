#ifndef TR2_READ_PERSON_H
#define TR2_READ_PERSON_H

#include "trace2/read/model.h"

/*
 * The time in which Git waits for a person is not busy time: a commit is not
 * slow because its message took a minute to write.
 */

enum tr2_person {
	TR2_PERSON_NONE,
	TR2_PERSON_EDITOR,
	TR2_PERSON_PROMPT,

	/* It runs beside Git, so only a part of its time is the person's. */
	TR2_PERSON_PAGER,
};

/* What a person does during a region or a child. */
enum tr2_person tr2_person_in(const struct tr2_node *node);

/* How long a pager held Git up, or TR2_UNKNOWN if the input cannot tell. */
int64_t tr2_person_pager_us(const struct tr2_node *pager);

/* The total for a process. Those below it must have their `person_us`. */
int64_t tr2_person_total(const struct tr2_process *process);

#endif /* TR2_READ_PERSON_H */
