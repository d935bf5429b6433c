#ifndef TR2_VIEW_FLAMEGRAPH_H
#define TR2_VIEW_FLAMEGRAPH_H

#include "trace2/export/export.h"

/* A profile as one SVG file, which needs nothing else to zoom and search. */
extern const struct tr2_format tr2_format_flamegraph;

#endif /* TR2_VIEW_FLAMEGRAPH_H */
