#ifndef TR2_READ_MERGE_H
#define TR2_READ_MERGE_H

#include "trace2/read/part.h"

/* Move all that is in a list of parts to its first. Free none alone. */
void tr2_merge_parts(struct tr2_part *parts);

#endif /* TR2_READ_MERGE_H */
