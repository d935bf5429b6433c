#ifndef TR2_ANALYZE_UPKEEP_H
#define TR2_ANALYZE_UPKEEP_H

#include "strbuf.h"
#include "trace2/read/model.h"

/*
 * How to repack a repository and how to write its commit-graph, such that
 * neither it nor one that borrows from it loses anything. The functions add
 * lines to a cure, for the repository in which `node` worked. If that is in
 * Gitaly's care, the lines call its housekeeping instead.
 */

/* What is to go into one pack. */
enum tr2_upkeep_repack {
	TR2_UPKEEP_LOOSE_OBJECTS,
	TR2_UPKEEP_SMALL_PACKS, /* and the loose objects */
	TR2_UPKEEP_BITMAP, /* the same, for the sake of the bitmap */
	TR2_UPKEEP_ALL_PACKS, /* and the loose objects */
};

/* Where it can, this also writes a multi-pack index and a bitmap. */
void tr2_upkeep_repack(struct strbuf *out, const struct tr2_node *node,
		       enum tr2_upkeep_repack what);

/* The same in an alternate, given its object folder or NULL for "unknown". */
void tr2_upkeep_repack_lender(struct strbuf *out, const struct tr2_node *node,
			      enum tr2_upkeep_repack what, const char *objects);

/*
 * Given how many packs or objects are the repository's own and how many are
 * borrowed, repack each side that has several, and a quarter of all or more.
 */
void tr2_upkeep_repack_where_due(struct strbuf *out, const struct tr2_node *node,
				 enum tr2_upkeep_repack what, int64_t own,
				 int64_t borrowed, const char *lender);

/* What the graph lacks. */
enum tr2_upkeep_graph {
	TR2_UPKEEP_COMMITS,
	TR2_UPKEEP_FILTERS,
	TR2_UPKEEP_GENERATIONS,
};

void tr2_upkeep_write_graph(struct strbuf *out, const struct tr2_node *node,
			    enum tr2_upkeep_graph what);

void tr2_upkeep_pack_refs(struct strbuf *out, const struct tr2_node *node);

/* Change a setting that keeps Git from using something that it has. */
void tr2_upkeep_set(struct strbuf *out, const struct tr2_node *node,
		    const char *key, const char *value);

/* Switch the multi-pack index on, if it is off. */
void tr2_upkeep_allow_midx(struct strbuf *out, const struct tr2_node *node);

#endif /* TR2_ANALYZE_UPKEEP_H */
