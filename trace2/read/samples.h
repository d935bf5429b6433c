#ifndef TR2_READ_SAMPLES_H
#define TR2_READ_SAMPLES_H

#include "trace2/read/part.h"

/*
 * Read the member "profile" of a record into the `nr` nodes that it may refer
 * to. Return false if it does not follow the format. Private to trace2/read/.
 */
bool tr2_samples_parse(struct tr2_part *part,
		       const struct tr2_json_token *profile,
		       struct tr2_node **nodes, size_t nr);

#endif /* TR2_READ_SAMPLES_H */
