#ifndef TR2_READ_OUTCOME_H
#define TR2_READ_OUTCOME_H

#include "trace2/read/model.h"

/*
 * A third of the commands of a healthy server "fail": it asks questions to
 * which the answer is no, its clients leave, and it puts helpers away with
 * SIGKILL. An outcome tells these from what an operator must look into.
 */

/* What people are told in place of the outcome of one that is `put_away`. */
#define TR2_OUTCOME_PUT_AWAY "put away"

/* The processes below `process` must have been judged. */
enum tr2_outcome tr2_outcome_judge(const struct tr2_process *process);

/* NULL for TR2_OUTCOME_NONE. */
const char *tr2_outcome_name(enum tr2_outcome outcome);

/* Add a list like "error,killed" to a set of bits. Return -1 if it is none. */
int tr2_outcome_parse(const char *list, unsigned int *set);

/*
 * Whether the outcome of the command is in the set. A kill or a crash also
 * counts if it was that of any other process in it.
 */
bool tr2_outcome_matches(unsigned int set, const struct tr2_command *command);

#endif /* TR2_READ_OUTCOME_H */
