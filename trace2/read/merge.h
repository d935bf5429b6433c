#ifndef TR2_READ_MERGE_H
#define TR2_READ_MERGE_H

#include "trace2/read/part.h"

/* Move all that is in the later part `from` to `into`. Free neither alone. */
void tr2_merge_parts(struct tr2_part *into, struct tr2_part *from);

#endif /* TR2_READ_MERGE_H */
