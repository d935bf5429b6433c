#include "git-compat-util.h"
#include "trace2/read/fold.h"

/*
 * Other programs write events too, such as Android's "repo" and Git Credential
 * Manager. They are known by a sid that is not like Git's. Their threads are
 * those of their language's run-time, which moves one task from thread to
 * thread, and they have no "atexit".
 */

static bool is_worker_of_git(const struct tr2_json_token *name)
{
	return name->len > 2 && !memcmp(name->text, "th", 2) &&
	       isdigit(name->text[2]);
}

static bool is_called(const struct tr2_fold_thread *thread,
		      const struct tr2_json_token *name)
{
	size_t len = tr2_min(name->len, sizeof(thread->name));

	return thread->name_len == len &&
	       !memcmp(thread->name, name->text, len);
}

void tr2_fold_tool_init(const struct tr2_event *event, struct tr2_part *part)
{
	const struct tr2_json_token *name = tr2_fold_string(event,
							    TR2_KEY_THREAD);
	struct tr2_fold_thread *main_thread = &part->fold->main;

	part->fold->is_tool = true;
	part->fold->only_errors = true;
	if (is_worker_of_git(name))
		return;
	main_thread->name_len = tr2_min(name->len, sizeof(main_thread->name));
	memcpy(main_thread->name, name->text, main_thread->name_len);
}

static bool is_in_region(const struct tr2_fold_thread *thread,
			 const struct tr2_event *event)
{
	for (const struct tr2_fold_span *span = thread->regions; span;
	     span = span->next)
		if (tr2_fold_is_pair(span->node->name,
				     tr2_fold_string(event, TR2_KEY_CATEGORY),
				     tr2_fold_string(event, TR2_KEY_LABEL)))
			return true;
	return false;
}

struct tr2_fold_thread *tr2_fold_tool_thread(struct tr2_event *event,
					     struct tr2_part *part)
{
	const struct tr2_json_token *name = tr2_fold_string(event,
							    TR2_KEY_THREAD);
	struct tr2_fold_thread *main_thread = &part->fold->main;
	struct tr2_fold_thread *own = main_thread;

	if (is_worker_of_git(name))
		return tr2_fold_find_thread(event, part);
	if (name->len && !tr2_json_is(name, "main"))
		while (own && !is_called(own, name))
			own = own->next;

	if (event->type == TR2_EVENT_REGION_LEAVE &&
	    !(own && is_in_region(own, event))) {
		for (struct tr2_fold_thread *other = main_thread; other;
		     other = other->next)
			if (is_in_region(other, event))
				return other;
		return own;
	}
	if (own)
		return own;

	/* A thread with nothing to time would only be in the way. */
	if (event->type == TR2_EVENT_REGION_ENTER ||
	    event->type == TR2_EVENT_THREAD_START)
		return tr2_fold_find_thread(event, part);
	return main_thread;
}

void tr2_fold_tool_event(const struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_fold *fold = part->fold;

	fold->only_errors &= event->type == TR2_EVENT_ERROR;
	part->done = fold->only_errors || part->process.end == TR2_END_EXIT ||
		     part->process.end == TR2_END_SIGNAL;
}

bool tr2_event_hides_children(const struct tr2_part *part)
{
	return part->fold && part->fold->is_tool && !part->children;
}

bool tr2_event_hand_up(struct tr2_part *part, struct tr2_part *ancestor)
{
	struct tr2_node *from = &part->process.node;
	struct tr2_node *to = &ancestor->process.node;

	if (!part->fold || !part->fold->only_errors || from->children ||
	    !ancestor->fold || !ancestor->fold->is_tool)
		return false;
	while (from->errors) {
		struct tr2_error *error = from->errors;

		from->errors = error->next;
		error->next = NULL;
		if (ancestor->fold->nr_errors == TR2_TREE_MAX_ERRORS) {
			ancestor->process.dropped[TR2_DROPPED_ERRORS]++;
			continue;
		}
		ancestor->fold->nr_errors++;
		TR2_APPEND(tr2_error, to->errors, error);
	}
	from->parent = to;
	return true;
}
