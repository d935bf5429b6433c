#ifndef TR2_ANALYZE_FUNCTIONS_H
#define TR2_ANALYZE_FUNCTIONS_H

#include "trace2/read/model.h"

/* The functions that the samples of one node were taken in. */
struct tr2_functions {
	struct tr2_function {
		const char *name;
		int64_t samples;
	} * items; /* hottest first; for the caller to free */
	size_t nr, alloc;
	int64_t samples; /* of all */
};

struct tr2_functions tr2_functions_of(const struct tr2_node *node);

/* The same for a node and all below it. */
struct tr2_functions tr2_functions_below(const struct tr2_node *root);

#endif /* TR2_ANALYZE_FUNCTIONS_H */
