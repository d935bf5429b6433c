#ifndef TR2_ANALYZE_PACK_STATS_H
#define TR2_ANALYZE_PACK_STATS_H

#include "trace2/read/model.h"

/* What Gitaly reports about pack-objects, and the names that it uses. */

/* "enumerate-objects", "prepare-pack" or "write-pack-file", or else NULL. */
const char *tr2_pack_stats_stage(const struct tr2_node *node);

struct tr2_pack_stat {
	char key[40]; /* of the datum */
	char type[36]; /* as a label */
	char field[32]; /* in a log line */
};

#define TR2_PACK_STATS_NR 9
extern const struct tr2_pack_stat tr2_pack_stats[TR2_PACK_STATS_NR];

/* The index of a datum's statistic, or -1. */
int tr2_pack_stats_index(const struct tr2_datum *datum);

/* The statistics of one process; TR2_UNKNOWN where it reported none. */
void tr2_pack_stats_get(const struct tr2_process *process,
			int64_t values[TR2_PACK_STATS_NR]);

#endif /* TR2_ANALYZE_PACK_STATS_H */
