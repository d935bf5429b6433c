#include "git-compat-util.h"
#include "trace2/read/fold.h"

/* NULL if the process has all the nodes that it may have. */
static struct tr2_node *add_node(struct tr2_part *part, struct tr2_node *parent,
				 enum tr2_node_kind kind, int64_t now)
{
	if (part->fold->nr_nodes == TR2_TREE_MAX_NODES)
		return NULL;
	part->fold->nr_nodes++;
	return tr2_part_add_node(part, parent, kind, now);
}

static void push_span(struct tr2_part *part, struct tr2_fold_span **list,
		      struct tr2_node *node, int64_t now, int64_t id)
{
	struct tr2_fold_span *span = part->fold->spare_spans;

	if (span)
		part->fold->spare_spans = span->next;
	else
		span = tr2_part_alloc(part, sizeof(*span));
	*span = (struct tr2_fold_span){
		.next = *list, .node = node, .start = now, .id = id
	};
	*list = span;
}

/*
 * End a repeat that Git says took `wall`, or TR2_UNKNOWN; return its end.
 *
 * An event is stamped a little after Git has read its own clock. Taking the
 * earlier of the two starts that this gives makes all spans nest. In a brief
 * log `now` is only the latest time that we know of, so take the later one.
 */
static int64_t end_span(struct tr2_part *part, const struct tr2_fold_span *span,
			int64_t now, int64_t wall)
{
	struct tr2_node *node = span->node;
	int64_t start = span->start;

	if (wall < 0)
		wall = tr2_max(now - start, 0);
	else if (part->process.estimated)
		start = tr2_max(start, now - wall);
	else if (now - wall >= node->parent->start_us)
		start = tr2_min(start, now - wall);
	start = tr2_min(start, TR2_MAX_AMOUNT);

	if (!node->count++) {
		node->start_us = node->end_us = start;
		node->min_us = wall;
	}
	node->end_us = tr2_max(node->end_us, start + wall);
	node->wall_us = tr2_sum(node->wall_us, wall);
	node->min_us = tr2_min(node->min_us, wall);
	node->max_us = tr2_max(node->max_us, wall);
	return tr2_max(now, start + wall);
}

static int64_t pop_span(struct tr2_part *part, struct tr2_fold_span **list,
			int64_t now, int64_t wall)
{
	struct tr2_fold_span *span = *list;

	*list = span->next;
	span->next = part->fold->spare_spans;
	part->fold->spare_spans = span;
	return end_span(part, span, now, wall);
}

/* Close the spans that come before `stop`, whose ends were never reported. */
static unsigned abandon(struct tr2_part *part, struct tr2_fold_span **list,
			const struct tr2_fold_span *stop, int64_t now)
{
	unsigned nr = 0;

	for (; *list != stop; nr++) {
		(*list)->node->unfinished++;
		pop_span(part, list, now, TR2_UNKNOWN);
	}
	return nr;
}

void tr2_fold_region_enter(struct tr2_event *event, struct tr2_part *part,
			   struct tr2_fold_thread *thread)
{
	const struct tr2_json_token *category =
		tr2_fold_string(event, TR2_KEY_CATEGORY);
	const struct tr2_json_token *label = event->value[TR2_KEY_LABEL];
	struct tr2_node *parent = tr2_fold_innermost(thread), *node = NULL;
	struct tr2_json_token message;

	/* A region with no label has its message as one. */
	if (label->type != TR2_JSON_STRING) {
		tr2_fold_clean(event, tr2_fold_string(event, TR2_KEY_MSG));
		message.text = event->text.buf;
		message.len = event->text.len;
		label = &message;
	}
	if (thread->hidden || thread->depth == TR2_TREE_MAX_DEPTH)
		goto drop;
	for (node = parent->children; node; node = node->next)
		if (node->category_len == category->len &&
		    node->kind == TR2_NODE_REGION &&
		    tr2_fold_is_pair(node->name, category, label))
			break;
	if (!node) {
		node = add_node(part, parent, TR2_NODE_REGION, thread->now);
		if (!node)
			goto drop;
		node->name = tr2_part_pair(part, category, label);
		node->category_len = category->len;
		if (label != &message && event->value[TR2_KEY_MSG]->len)
			node->message =
				tr2_fold_keep(event, part,
					      event->value[TR2_KEY_MSG]);
	}
	thread->depth++;
	push_span(part, &thread->regions, node, thread->now,
		  tr2_part_integer(event->value[TR2_KEY_NESTING], 0));
	return;

drop:
	thread->hidden++;
	part->process.dropped[TR2_DROPPED_REGIONS]++;
}

/*
 * Git leaves whatever is on top of its stack, so after a leaked region the
 * name in the event is right but t_rel belongs to a region further in.
 */
void tr2_fold_region_leave(struct tr2_event *event, struct tr2_part *part,
			   struct tr2_fold_thread *thread)
{
	const struct tr2_json_token *label = tr2_fold_string(event,
							     TR2_KEY_LABEL);
	int64_t wall = tr2_fold_seconds(event->value[TR2_KEY_T_REL]);
	struct tr2_fold_span *span = thread->regions;
	unsigned leaked;

	/* The process is exiting, which will end the region as unfinished. */
	if (event->value[TR2_KEY_UNFINISHED]->number)
		return;
	if (thread->hidden) {
		thread->hidden--;
		return;
	}
	while (span &&
	       !tr2_fold_is_pair(span->node->name,
				 tr2_fold_string(event, TR2_KEY_CATEGORY),
				 label))
		span = span->next;
	if (!span)
		span = thread->regions;
	if (!span)
		return;

	leaked = abandon(part, &thread->regions, span, thread->now);
	if (leaked ||
	    span->id != tr2_part_integer(event->value[TR2_KEY_NESTING], 0))
		wall = part->process.estimated ?
			       tr2_max(wall, thread->now - span->start) :
			       TR2_UNKNOWN;
	thread->depth -= leaked + 1;
	thread->now = pop_span(part, &thread->regions, thread->now, wall);
}

/* The node that one more equal sibling of `like` folds into, or NULL. */
static struct tr2_node *fold_target(const struct tr2_node *like, unsigned apart)
{
	struct tr2_node *latest = NULL;
	unsigned nr = 0;

	for (struct tr2_node *node = like->parent->children; node;
	     node = node->next) {
		if (node->kind != like->kind ||
		    strcmp(node->name, like->name) ||
		    (node->spawn && like->spawn &&
		     strcmp(node->spawn->class, like->spawn->class)))
			continue;
		if (!nr++)
			latest = node;
		if (nr > apart)
			return latest;
	}
	return NULL;
}

static void describe_child(struct tr2_event *event, struct tr2_part *part,
			   struct tr2_node *node)
{
	const char *hook = tr2_part_string(part,
					   tr2_fold_member(event, "hook_name"));

	node->spawn->class =
		hook ? mem_pool_strfmt(&part->pool, "hook:%s", hook) :
		       tr2_part_string(part,
				       tr2_fold_member(event, "child_class"));
	node->spawn->argv = tr2_fold_keep_argv(event, part, NULL,
					       TR2_TREE_MAX_CHILD_ARGV);
	tr2_part_name_child(part, node);
}

static struct tr2_node *child_node(struct tr2_event *event,
				   struct tr2_part *part,
				   struct tr2_fold_thread *thread, int64_t id)
{
	struct tr2_node *parent = tr2_fold_innermost(thread), *node = NULL;

	/* Millions may fold into one node, and must leave nothing behind. */
	if (part->fold->nr_nodes > TR2_TREE_CHILDREN_APART) {
		struct tr2_part *draft = tr2_part_new(&tr2_json_missing,
						      TR2_FOLD_BLOCK);

		node = tr2_part_add_node(draft, &draft->process.node,
					 TR2_NODE_CHILD, 0);
		node->parent = parent;
		describe_child(event, draft, node);
		node = fold_target(node, TR2_TREE_CHILDREN_APART);
		tr2_part_free(draft);
	}
	if (node)
		return node;
	node = add_node(part, parent, TR2_NODE_CHILD, thread->now);
	if (node) {
		node->spawn->id = id;
		describe_child(event, part, node);
	}
	return node;
}

void tr2_fold_child_start(struct tr2_event *event, struct tr2_part *part,
			  struct tr2_fold_thread *thread)
{
	struct tr2_fold *fold = part->fold;
	int64_t id = tr2_part_integer(event->value[TR2_KEY_CHILD_ID], 0);
	struct tr2_node *node = NULL;

	if (fold->nr_children < TR2_TREE_MAX_RUNNING)
		node = child_node(event, part, thread, id);
	if (!node) {
		part->process.dropped[TR2_DROPPED_CHILDREN]++;
		return;
	}
	fold->nr_children++;
	push_span(part, &fold->children, node, thread->now, id);
}

void tr2_fold_child_end(struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_fold *fold = part->fold;
	int64_t id = tr2_part_integer(event->value[TR2_KEY_CHILD_ID], 0);
	int64_t code = tr2_part_integer(event->value[TR2_KEY_CODE], 0);
	struct tr2_fold_span **span = &fold->children;
	struct tr2_spawn *spawn;

	while (*span && (*span)->id != id)
		span = &(*span)->next;
	if (!*span)
		return;
	spawn = (*span)->node->spawn;
	if (spawn->id == id) {
		spawn->pid = tr2_part_integer(event->value[TR2_KEY_PID], 0);
		if (event->type == TR2_EVENT_CHILD_READY)
			spawn->ready = tr2_fold_keep(event, part,
						     tr2_fold_member(event,
								     "ready"));
	}
	if (code) {
		spawn->code = code;
		spawn->failed++;
	}
	fold->nr_children--;
	fold->main.now =
		pop_span(part, span, fold->main.now,
			 tr2_fold_seconds(event->value[TR2_KEY_T_REL]));
}

int64_t tr2_event_running_child(const struct tr2_part *part)
{
	const struct tr2_fold_span *span = part->fold ? part->fold->children :
							NULL;

	return span && !span->next && !part->done ? span->node->spawn->id :
						    TR2_UNKNOWN;
}

static struct tr2_node *thread_node(struct tr2_part *part,
				    const struct tr2_node *like)
{
	struct tr2_node *node = fold_target(like, TR2_TREE_THREADS_APART);

	if (node)
		return node;
	node = add_node(part, like->parent, TR2_NODE_THREAD,
			part->fold->main.now);
	if (node)
		node->name = mem_pool_strdup(&part->pool, like->name);
	return node;
}

struct tr2_fold_thread *tr2_fold_find_thread(struct tr2_event *event,
					     struct tr2_part *part)
{
	const struct tr2_json_token *name = tr2_fold_string(event,
							    TR2_KEY_THREAD);
	struct tr2_fold *fold = part->fold;
	struct tr2_node like = { .kind = TR2_NODE_THREAD }, *node = NULL;
	struct tr2_fold_thread *thread;
	size_t len = tr2_min(name->len, sizeof(thread->name));

	for (thread = fold->main.next; thread; thread = thread->next)
		if (thread->name_len == len &&
		    !memcmp(thread->name, name->text, len))
			return thread;

	tr2_fold_clean(event, name);
	like.name = strchr(event->text.buf, ':');
	like.name = like.name ? like.name + 1 : event->text.buf;
	like.parent = tr2_fold_innermost(&fold->main);
	if (fold->nr_threads < TR2_TREE_MAX_RUNNING)
		node = thread_node(part, &like);
	if (!node) {
		part->process.dropped[TR2_DROPPED_THREADS] +=
			event->type == TR2_EVENT_THREAD_START;
		part->process.dropped[TR2_DROPPED_REGIONS] +=
			event->type == TR2_EVENT_REGION_ENTER;
		part->process.dropped[TR2_DROPPED_CHILDREN] +=
			event->type == TR2_EVENT_CHILD_START;
		return NULL;
	}

	thread = fold->spare_threads;
	if (thread)
		fold->spare_threads = thread->next;
	else
		thread = tr2_part_alloc(part, sizeof(*thread));
	*thread = (struct tr2_fold_thread){
		.next = fold->main.next,
		.self = { .node = node, .start = fold->main.now },
		.now = fold->main.now,
		.announced = event->type == TR2_EVENT_THREAD_START,
		.name_len = len,
	};
	memcpy(thread->name, name->text, len);
	fold->main.next = thread;
	fold->nr_threads++;
	return thread;
}

void tr2_fold_thread_end(struct tr2_part *part, struct tr2_fold_thread *thread,
			 int64_t wall)
{
	struct tr2_fold *fold = part->fold;
	struct tr2_fold_thread **link = &fold->main.next;

	abandon(part, &thread->regions, NULL, thread->now);
	end_span(part, &thread->self, thread->now, wall);
	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	thread->next = fold->spare_threads;
	fold->spare_threads = thread;
	fold->nr_threads--;
}

static void mark_running(const struct tr2_fold_span *span)
{
	for (; span; span = span->next) {
		span->node->running++;
		span->node->since_us = tr2_max(span->node->since_us,
					       span->start);
	}
}

void tr2_event_finish(struct tr2_part *part)
{
	struct tr2_fold_thread *main_thread = &part->fold->main;
	struct tr2_node *node = &part->process.node;

	if (part->process.end == TR2_END_UNKNOWN) {
		part->process.at_least = true;
		mark_running(part->fold->children);
		for (struct tr2_fold_thread *thread = main_thread; thread;
		     thread = thread->next) {
			mark_running(thread->regions);
			if (thread != main_thread &&
			    (thread->announced || thread->regions))
				mark_running(&thread->self);
		}
	}

	while (main_thread->next) {
		struct tr2_fold_thread *thread = main_thread->next;

		/* Most workers never say that they start or that they end. */
		if (thread->announced || thread->regions) {
			thread->self.node->unfinished++;
			thread->now = node->end_us;
		}
		tr2_fold_thread_end(part, thread, TR2_UNKNOWN);
	}
	abandon(part, &main_thread->regions, NULL, node->end_us);
	abandon(part, &part->fold->children, NULL, node->end_us);
}
