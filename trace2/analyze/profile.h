#ifndef TR2_ANALYZE_PROFILE_H
#define TR2_ANALYZE_PROFILE_H

#include "hashmap.h"
#include "mem-pool.h"
#include "trace2/read/model.h"

/*
 * The stacks of any number of commands, merged by name: what folded stacks
 * and flame graphs show.
 */

/* Beyond this many, new frames become one "(other)" under each parent. */
#define TR2_PROFILE_MAX_FRAMES 50000

enum tr2_profile_kind {
	TR2_FRAME_PROCESS = TR2_NODE_PROCESS,
	TR2_FRAME_REGION = TR2_NODE_REGION,
	TR2_FRAME_PROGRAM = TR2_NODE_CHILD,
	TR2_FRAME_THREAD = TR2_NODE_THREAD,
	TR2_FRAME_HOOK,
	TR2_FRAME_NATIVE, /* a function, from a profiler */
	TR2_FRAME_KIND_NR
};

struct tr2_profile_frame {
	struct hashmap_entry entry;
	struct tr2_profile_frame *parent, *children, *next;
	enum tr2_profile_kind kind;

	/* The weight of the stack that ends here, in microseconds. */
	int64_t self;

	/* Calls, and the time from their start to their end; may be 0. */
	int64_t count, wall_us;

	/* The same in the profile that this one is compared with. */
	int64_t self_before, count_before;

	/* Private: CPU time to share out over the samples, and their weight. */
	int64_t sampled_us;
	double weight;

	/* With all frames above; set by tr2_profile_finish(). */
	int64_t total, total_before;

	const char *name;
};

struct tr2_profile {
	struct tr2_profile_frame root;
	struct hashmap frames;
	struct mem_pool pool;
	bool by_cpu;
	uint64_t commands, commands_before;

	/* If set, what a flame graph says about its widths. */
	const char *caption;
};

void tr2_profile_init(struct tr2_profile *profile, bool by_cpu);
void tr2_profile_release(struct tr2_profile *profile);

/* Find or add the frame `name` on top of `parent`. */
struct tr2_profile_frame *tr2_profile_push(struct tr2_profile *profile,
					   struct tr2_profile_frame *parent,
					   const char *name,
					   enum tr2_profile_kind kind);

/* Find or add the frames from the root of its command up to `node`. */
struct tr2_profile_frame *tr2_profile_frame_of(struct tr2_profile *profile,
					       const struct tr2_node *node);

/*
 * Add the self time of each node to its frame; or, if that is CPU time and its
 * process took samples, to the functions on top of it.
 */
void tr2_profile_add(struct tr2_profile *profile,
		     const struct tr2_command *command);

/* Put the functions of a sample on top of `frame`, and weigh the last. */
void tr2_profile_add_sample(struct tr2_profile *profile,
			    struct tr2_profile_frame *frame,
			    const struct tr2_sample *sample);

/* Make all that was added so far the baseline for what is added next. */
void tr2_profile_start_comparison(struct tr2_profile *profile);

/* The frame after `frame`, depth first, or NULL. Updates `*depth`. */
struct tr2_profile_frame *tr2_profile_next(const struct tr2_profile_frame *frame,
					   int *depth);

/*
 * Sum up, and sort by name, which makes the profile ready to be rendered.
 * Return 0, or the result of error() if it has nothing to weigh stacks by.
 */
int tr2_profile_finish(struct tr2_profile *profile);

#endif /* TR2_ANALYZE_PROFILE_H */
