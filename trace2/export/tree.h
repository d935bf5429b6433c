#ifndef TR2_EXPORT_TREE_H
#define TR2_EXPORT_TREE_H

#include "trace2/export/export.h"

/*
 * Writes commands back as records of the tree target, so that "git trace2"
 * reads what the collector keeps. Unlike a copy of the input, this is compact
 * and redacted even if that was an event log.
 */
extern const struct tr2_format tr2_format_tree;

#endif /* TR2_EXPORT_TREE_H */
