#ifndef TR2_ANALYZE_CHANGES_STATE_H
#define TR2_ANALYZE_CHANGES_STATE_H

#include "trace2/analyze/changes/noise.h"
#include "trace2/read/model.h"

/*
 * The state of one repository on each side, as its commands came across it.
 * A process notes only what it needs, so a trait that nobody looked at on one
 * side is unknown there, and has not changed.
 */

enum tr2_trait_id {
	TR2_TRAIT_COMMIT_GRAPH,
	TR2_TRAIT_BITMAP,
	TR2_TRAIT_REFS,
	TR2_TRAIT_LOOSE_REFS,
	TR2_TRAIT_PACKED_REFS,
	TR2_TRAIT_PACKS,
	TR2_TRAIT_LOOSE_OBJECTS,
	TR2_TRAIT_BLOOM_FILTERS,
	TR2_TRAIT_MULTI_PACK_INDEX,
	TR2_TRAIT_ALTERNATES,
	TR2_TRAIT_REF_BACKEND,
	TR2_TRAIT_SHALLOW,
	TR2_TRAIT_PARTIAL,
	TR2_TRAIT_NR
};

#define TR2_TRAIT_BIT(id) (1u << (id))

struct tr2_trait {
	/* For programs; that of the fact, if it has one of its own. */
	const char *name;

	/* For people, such as "the commit-graph". Translate it with _(). */
	const char *title;

	/* The cause that `explain` names if it is in a bad state; or NULL. */
	const char *cause;

	/* The values of a word, the best first. NULL for a number, of which less is better. */
	const char *const *words;

	/* A number has changed if it did so by this factor, and by this much. */
	int factor, step;

	/* It is there or gone, rather than having a value. */
	bool is_file;

	/* It is work as much as state, so it counts only if costs have changed. */
	bool needs_effect;
};

extern const struct tr2_trait tr2_traits[TR2_TRAIT_NR];

#define TR2_TRAIT_MAX_WORDS 5

/* Zero it to start. */
struct tr2_repo_state {
	struct tr2_trait_seen {
		/* The largest number, or the index of the latest word. */
		int64_t value;

		/* For a number: whatever the caller said of the process that had it. */
		const void *witness;

		/* Private. */
		int64_t time_us;
		uint32_t times[TR2_TRAIT_MAX_WORDS];
		bool is_known;
	} seen[TR2_TRAIT_NR][TR2_SIDE_NR];

	/* The folder with the most refs, or empty. */
	char ref_folder[TR2_SIDE_NR][48];
};

void tr2_repo_state_add(struct tr2_repo_state *state, enum tr2_side side,
			const struct tr2_process *process, const void *witness);

/* The bits of the traits that have changed, without those that follow from others. */
unsigned int tr2_repo_state_changes(const struct tr2_repo_state *state, unsigned int ignored);

/* A number, or the index of a word. */
int64_t tr2_repo_state_value(const struct tr2_repo_state *state,
			     enum tr2_trait_id id, enum tr2_side side);

bool tr2_repo_state_is_worse(const struct tr2_repo_state *state, enum tr2_trait_id id);

#endif /* TR2_ANALYZE_CHANGES_STATE_H */
