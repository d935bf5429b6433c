#ifndef TR2_VIEW_FLAMEGRAPH_H
#define TR2_VIEW_FLAMEGRAPH_H

#include "trace2/export/export.h"

/* A profile as one SVG file, which needs nothing else to zoom and search. */
extern const struct tr2_format tr2_format_flamegraph;

/*
 * Only the frames of a finished profile, as an element for a page. The root is at
 * the top, where a reader starts. Those below `min_share` of it are left out.
 */
void tr2_flamegraph_embed(struct strbuf *out, const struct tr2_profile *profile,
			  double min_share);

#endif /* TR2_VIEW_FLAMEGRAPH_H */
