#ifndef TR2_ANALYZE_UNUSED_H
#define TR2_ANALYZE_UNUSED_H

#include "strbuf.h"
#include "trace2/read/model.h"

/*
 * Why Git did not use a file that would have made it faster, where several
 * causes need to know. Bloom filters are a part of the commit-graph, and a
 * bitmap may belong to the multi-pack index, so they go unused along with it.
 */

/*
 * Add a clause like "core.commitGraph is off" to evidence. Return false, and add
 * nothing, if the file was used or just is not there.
 */
bool tr2_unused_graph(struct strbuf *out, const struct tr2_node *node);
bool tr2_unused_midx(struct strbuf *out, const struct tr2_node *node);

/*
 * If the history of the repository is altered such that Git uses no graph, say
 * in a cure what would have to go, and return true.
 */
bool tr2_unused_advise_history(struct strbuf *out, const struct tr2_node *node);

#endif /* TR2_ANALYZE_UNUSED_H */
