#include "git-compat-util.h"
#include "gettext.h"
#include "mergesort.h"
#include "trace2/analyze/profile.h"

/* Names are anybody's, so bound their memory as well as their number. */
#define MAX_POOL (12 * 1024 * 1024)

/*
 * A busy machine loses some samples. CPU time beyond this multiple of them is
 * that of threads which took none.
 */
#define MAX_SCALE 3

static int compare_frames(const void *data UNUSED,
			  const struct hashmap_entry *one,
			  const struct hashmap_entry *two,
			  const void *key UNUSED)
{
	const struct tr2_profile_frame *a =
		container_of(one, const struct tr2_profile_frame, entry);
	const struct tr2_profile_frame *b =
		container_of(two, const struct tr2_profile_frame, entry);

	return a->parent != b->parent || strcmp(a->name, b->name);
}

void tr2_profile_init(struct tr2_profile *profile, bool by_cpu)
{
	memset(profile, 0, sizeof(*profile));
	hashmap_init(&profile->frames, compare_frames, NULL, 0);
	mem_pool_init(&profile->pool, 0);
	profile->root.name = "all";
	profile->by_cpu = by_cpu;
}

void tr2_profile_release(struct tr2_profile *profile)
{
	hashmap_clear(&profile->frames);
	mem_pool_discard(&profile->pool, 0);
}

struct tr2_profile_frame *tr2_profile_push(struct tr2_profile *profile,
					   struct tr2_profile_frame *parent,
					   const char *name,
					   enum tr2_profile_kind kind)
{
	static const char other[] = "(other)";
	struct tr2_profile_frame key, *frame;

	if (parent->name == other)
		return parent;
	key.parent = parent;
	key.name = name;
	hashmap_entry_init(&key.entry,
			   tr2_hash(name, strlen(name), parent->entry.hash));
	frame = hashmap_get_entry(&profile->frames, &key, entry, NULL);
	if (frame) {
		/*
		 * A program that is traced only some of the time is still Git.
		 */
		if (kind == TR2_FRAME_PROCESS)
			frame->kind = kind;
		return frame;
	}
	if (name != other &&
	    (hashmap_get_size(&profile->frames) >= TR2_PROFILE_MAX_FRAMES ||
	     profile->pool.pool_alloc > MAX_POOL))
		return tr2_profile_push(profile, parent, other,
					TR2_FRAME_REGION);

	frame = mem_pool_calloc(&profile->pool, 1, sizeof(*frame));
	frame->entry = key.entry;
	frame->name = name == other ? other :
				      mem_pool_strdup(&profile->pool, name);
	frame->kind = kind;
	frame->parent = parent;
	frame->next = parent->children;
	parent->children = frame;
	hashmap_add(&profile->frames, &frame->entry);
	return frame;
}

/* A Git command is one frame, not one for the spawn and one for the process. */
static bool is_merged(const struct tr2_node *node)
{
	return node->kind == TR2_NODE_PROCESS && node->parent &&
	       node->parent->spawn && node->parent->spawn->transparent;
}

static struct tr2_profile_frame *step(struct tr2_profile *profile,
				      struct tr2_profile_frame *parent,
				      const struct tr2_node *node)
{
	enum tr2_profile_kind kind = (enum tr2_profile_kind)node->kind;

	if (is_merged(node))
		return parent;
	if (node->spawn && node->spawn->transparent)
		return tr2_profile_push(profile, parent, node->children->name,
					TR2_FRAME_PROCESS);
	if (node->spawn && node->spawn->is_hook)
		kind = TR2_FRAME_HOOK;
	return tr2_profile_push(profile, parent, node->name, kind);
}

struct tr2_profile_frame *tr2_profile_frame_of(struct tr2_profile *profile,
					       const struct tr2_node *node)
{
	return node ? step(profile, tr2_profile_frame_of(profile, node->parent),
			   node) :
		      &profile->root;
}

static void add_calls(struct tr2_profile *profile,
		      struct tr2_profile_frame *caller,
		      const struct tr2_call *call, int64_t period_us)
{
	for (; call; call = call->next) {
		struct tr2_profile_frame *frame =
			tr2_profile_push(profile, caller, call->name,
					 TR2_FRAME_NATIVE);

		frame->weight += (double)call->samples * period_us;
		add_calls(profile, frame, call->callees, period_us);
	}
}

static void add_to_function(struct tr2_profile *profile,
			    struct tr2_profile_frame *frame, const char *name,
			    int64_t us)
{
	if (!us)
		return;
	frame = tr2_profile_push(profile, frame, name, TR2_FRAME_NATIVE);
	frame->self = tr2_sum(frame->self, us);
}

static void add_self(struct tr2_profile *profile,
		     struct tr2_profile_frame *frame,
		     const struct tr2_node *node)
{
	const struct tr2_process *process = node->process;
	int64_t us = profile->by_cpu ? node->self_cpu_us : node->self_us;

	if (!profile->by_cpu || !process->sample_period_us || node->spawn) {
		frame->self = tr2_sum(frame->self, us);
		return;
	}
	if (node->kind == TR2_NODE_PROCESS) {
		int64_t before = tr2_min(us, process->unsampled_us);

		add_to_function(profile, frame, "(start-up)", before);
		us -= before;
	}
	frame->sampled_us = tr2_sum(frame->sampled_us, us);
	add_calls(profile, frame, node->calls, process->sample_period_us);
}

static double weight_above(const struct tr2_profile_frame *caller)
{
	double weight = 0;

	for (const struct tr2_profile_frame *frame = caller->children; frame;
	     frame = frame->next)
		if (frame->kind == TR2_FRAME_NATIVE)
			weight += frame->weight + weight_above(frame);
	return weight;
}

/* Each takes its part of what is left, so that no rounding is lost. */
static void share_out(struct tr2_profile_frame *caller, int64_t *us,
		      double *weight)
{
	for (struct tr2_profile_frame *frame = caller->children; frame;
	     frame = frame->next) {
		int64_t part = *us;

		if (frame->kind != TR2_FRAME_NATIVE)
			continue;
		if (frame->weight > 0) {
			if (frame->weight < *weight)
				part = tr2_min(*us * (frame->weight / *weight),
					       *us);
			frame->self = tr2_sum(frame->self, part);
			*us -= part;
			*weight -= frame->weight;
			frame->weight = 0;
		}
		share_out(frame, us, weight);
	}
}

/*
 * Most short commands have no sample, and a few have one that stands for far
 * more than they used. So scale samples to CPU time only once all are in.
 */
static void scale_samples(struct tr2_profile *profile)
{
	int depth = 0;

	for (struct tr2_profile_frame *frame = &profile->root; frame;
	     frame = tr2_profile_next(frame, &depth)) {
		double weight;
		int64_t us;

		if (frame->kind == TR2_FRAME_NATIVE && !frame->sampled_us)
			continue;
		weight = weight_above(frame);
		us = frame->sampled_us;
		if (MAX_SCALE * weight < (double)us)
			us = MAX_SCALE * weight;
		frame->sampled_us -= us;
		share_out(frame, &us, &weight);
		add_to_function(profile, frame, "(no samples)",
				frame->sampled_us + us);
		frame->sampled_us = 0;
	}
}

struct cursor {
	struct tr2_profile *profile;
	struct tr2_profile_frame *frame;
	size_t flat; /* open nodes that did not lead to a new frame */
};

static void enter(const struct tr2_node *node, void *data)
{
	struct cursor *cursor = data;
	struct tr2_profile_frame *frame = step(cursor->profile, cursor->frame,
					       node);

	add_self(cursor->profile, frame, node);
	if (frame == cursor->frame) {
		cursor->flat += !is_merged(node);
		return;
	}
	frame->count = tr2_sum(frame->count, node->count);
	frame->wall_us = tr2_sum(frame->wall_us, node->wall_us);
	cursor->frame = frame;
}

static void leave(const struct tr2_node *node, void *data)
{
	struct cursor *cursor = data;

	if (is_merged(node))
		return;
	if (cursor->flat)
		cursor->flat--;
	else
		cursor->frame = cursor->frame->parent;
}

void tr2_profile_add(struct tr2_profile *profile,
		     const struct tr2_command *command)
{
	struct cursor cursor = { profile, &profile->root, 0 };

	tr2_walk(&command->root->node, enter, leave, &cursor);
	profile->root.count = ++profile->commands;
}

void tr2_profile_add_sample(struct tr2_profile *profile,
			    struct tr2_profile_frame *frame,
			    const struct tr2_sample *sample)
{
	if (!sample->whole)
		frame = tr2_profile_push(profile, frame, "(broken stack)",
					 TR2_FRAME_NATIVE);
	for (size_t i = sample->stack.nr; i--;)
		frame = tr2_profile_push(profile, frame,
					 sample->stack.items[i].string,
					 TR2_FRAME_NATIVE);
	frame->self = tr2_sum(frame->self, sample->cpu_us);
}

struct tr2_profile_frame *tr2_profile_next(const struct tr2_profile_frame *frame,
					   int *depth)
{
	if (frame->children) {
		++*depth;
		return frame->children;
	}
	for (; frame->parent; frame = frame->parent, --*depth)
		if (frame->next)
			return frame->next;
	return NULL;
}

void tr2_profile_start_comparison(struct tr2_profile *profile)
{
	int depth = 0;

	scale_samples(profile);
	profile->commands_before = profile->commands;
	profile->commands = 0;
	for (struct tr2_profile_frame *frame = &profile->root; frame;
	     frame = tr2_profile_next(frame, &depth)) {
		frame->self_before = frame->self;
		frame->count_before = frame->count;
		frame->self = frame->count = frame->wall_us = 0;
	}
}

static int compare_names(const struct tr2_profile_frame *a,
			 const struct tr2_profile_frame *b)
{
	return strcmp(a->name, b->name);
}

DEFINE_LIST_SORT(static, sort_frames, struct tr2_profile_frame, next);

static void finish_frame(struct tr2_profile_frame *parent)
{
	sort_frames(&parent->children, compare_names);
	parent->total = parent->self;
	parent->total_before = parent->self_before;
	for (struct tr2_profile_frame *frame = parent->children; frame;
	     frame = frame->next) {
		finish_frame(frame);
		parent->total = tr2_sum(parent->total, frame->total);
		parent->total_before = tr2_sum(parent->total_before,
					       frame->total_before);
	}
}

int tr2_profile_finish(struct tr2_profile *profile)
{
	scale_samples(profile);
	finish_frame(&profile->root);
	if (profile->by_cpu && profile->commands && !profile->root.total)
		return error(_("event logs have no CPU times; record with "
			       "GIT_TRACE2_TREE, or use --by=wall"));
	return 0;
}
