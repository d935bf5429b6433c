#ifndef TR2_READ_STATES_H
#define TR2_READ_STATES_H

#include "trace2/read/model.h"

/*
 * Set the states of a node from the waits that were recorded, and correct self
 * times by them. Its children must have been through this, and all have their
 * times. Private to trace2/read/.
 */
void tr2_states_settle(struct tr2_node *node);

#endif /* TR2_READ_STATES_H */
