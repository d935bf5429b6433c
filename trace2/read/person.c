#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/person.h"

enum tr2_person tr2_person_in(const struct tr2_node *node)
{
	const char *class = node->spawn ? node->spawn->class : NULL;

	if (node->kind == TR2_NODE_REGION &&
	    (!strcmp(node->name, "prompt/answer") ||
	     !strcmp(node->name, "credential/interactive")))
		return TR2_PERSON_PROMPT;
	if (!class)
		return TR2_PERSON_NONE;
	if (!strcmp(class, "editor") || ends_with(node->name, "difftool--helper") ||
	    (!strcmp(class, "dashed") && ends_with(node->name, "mergetool")))
		return TR2_PERSON_EDITOR;
	if (!strcmp(class, "askpass"))
		return TR2_PERSON_PROMPT;
	return strcmp(class, "pager") ? TR2_PERSON_NONE : TR2_PERSON_PAGER;
}

/* The time in which the main thread of a process slept for somebody else. */
static int64_t held_up(const struct tr2_node *process)
{
	if (process->states)
		return process->states->us[TR2_STATE_OUTPUT] +
		       process->states->us[TR2_STATE_CHILD];
	return process->cpu_us < 0 ? TR2_UNKNOWN :
				     process->wall_us - process->cpu_us;
}

/*
 * A process that waits for a full pipe to its pager is taken to be waiting for
 * a child. So leave out what its other children have lasted, except for the time
 * in which they were writing to that pager themselves.
 */
int64_t tr2_person_pager_us(const struct tr2_node *pager)
{
	const struct tr2_node *process = &pager->process->node;
	int64_t us = held_up(process);

	if (us == TR2_UNKNOWN && !process->states)
		return TR2_UNKNOWN;
	for (const struct tr2_node *node = process->children; node;
	     node = tr2_node_next(node, process)) {
		if (node->spawn && node != pager && node->process == pager->process)
			us = tr2_sum(us, -node->wall_us);
		else if (node->kind == TR2_NODE_PROCESS && node->states)
			us = tr2_sum(us, node->states->us[TR2_STATE_OUTPUT]);
	}
	return tr2_min(tr2_max(us, 0), pager->wall_us);
}

static int64_t total_below(const struct tr2_node *parent)
{
	int64_t total = 0;

	for (const struct tr2_node *node = parent->children; node;
	     node = node->next) {
		enum tr2_person person = tr2_person_in(node);
		int64_t us;

		if (node->kind == TR2_NODE_PROCESS)
			us = node->process->person_us;
		else if (person == TR2_PERSON_PAGER)
			us = tr2_max(tr2_person_pager_us(node), 0);
		else
			us = person ? node->wall_us : total_below(node);
		total = tr2_sum(total, us);
	}
	return tr2_min(total, parent->wall_us);
}

int64_t tr2_person_total(const struct tr2_process *process)
{
	return total_below(&process->node);
}
