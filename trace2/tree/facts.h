#ifndef TR2_TREE_FACTS_H
#define TR2_TREE_FACTS_H

#include "trace2/tree/text.h"

/* Ask for facts to be noted from now on. */
void tr2_facts_start(void);

/* Add the member "facts" to a record, if there are any. Safe in a handler. */
void tr2_facts_write(struct tr2_text *out);

#endif /* TR2_TREE_FACTS_H */
