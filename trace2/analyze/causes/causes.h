#ifndef TR2_ANALYZE_CAUSES_CAUSES_H
#define TR2_ANALYZE_CAUSES_CAUSES_H

#include "trace2/analyze/cause.h"

/*
 * The known causes. The row of a cause stands for tr2_cause_<name>, which
 * <name>.c defines.
 */
/* clang-format off */
#define TR2_CAUSES(ROW) \
	ROW(no_commit_graph) \
	ROW(no_bloom_filters) \
	ROW(no_bitmap) \
	ROW(many_packs) \
	ROW(loose_objects) \
	ROW(loose_refs) \
	ROW(many_refs) \
	ROW(delta_search) \
	ROW(lazy_fetch) \
	ROW(repeated_request) \
	ROW(slow_hook) \
	ROW(slow_client) \
	ROW(lock_wait) \
	ROW(slow_fsync) \
	ROW(cpu_contention) \
	ROW(cpu_quota) \
	ROW(cold_cache) \
	ROW(no_pack_reuse) \
	ROW(no_reverse_index) \
	ROW(packed_refs) \
	ROW(out_of_memory) \
	ROW(limit_reached) \
	ROW(killed) \
	ROW(crashed) \
	ROW(lock_held) \
	ROW(no_input) \
	ROW(fsmonitor_failed) \
	ROW(no_untracked_cache) \
	/* end */
/* clang-format on */

#define TR2_CAUSES_DECLARE(name) extern const struct tr2_cause tr2_cause_##name;
TR2_CAUSES(TR2_CAUSES_DECLARE)

#define TR2_CAUSES_INDEX(name) TR2_CAUSES_INDEX_##name,
enum { TR2_CAUSES(TR2_CAUSES_INDEX) TR2_CAUSES_NR };

extern const struct tr2_cause *const tr2_causes[TR2_CAUSES_NR];

#endif /* TR2_ANALYZE_CAUSES_CAUSES_H */
