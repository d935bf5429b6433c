#ifndef TR2_EXPORT_PERF_JOIN_H
#define TR2_EXPORT_PERF_JOIN_H

#include "trace2/export/export.h"

/*
 * Writes the stacks of `options.perf_format`, but weighs them with the samples
 * in `options.perf_path` rather than with traced time. Each sample goes on top
 * of the region that was open in its thread.
 *
 * There are far more samples than regions. So we first note when each region
 * was open, and then pass over the samples once, keeping none.
 */
extern const struct tr2_format tr2_format_perf_join;

#endif /* TR2_EXPORT_PERF_JOIN_H */
