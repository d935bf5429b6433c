#include "git-compat-util.h"
#include "trace2/read/facts.h"
#include "trace2/read/merge.h"

static void merge_meters(struct tr2_meter **into, struct tr2_meter *from)
{
	for (struct tr2_meter *next; from; from = next) {
		struct tr2_meter *same = tr2_meter_find(*into, from->name);

		next = from->next;
		from->next = NULL;
		if (same)
			tr2_part_add_meter(same, from);
		else
			TR2_APPEND(tr2_meter, *into, from);
	}
}

static void merge_facts(struct tr2_fact **into, struct tr2_fact *from)
{
	for (struct tr2_fact *next; from; from = next) {
		struct tr2_fact **same = into;

		while (*same && strcmp((*same)->name, from->name))
			same = &(*same)->next;
		next = from->next;
		from->next = NULL;
		if (*same)
			tr2_fact_combine(*same, from);
		else
			*same = from;
	}
}

static void merge_values(struct tr2_node *into, struct tr2_node *from)
{
	for (struct tr2_datum *datum = from->data, *next; datum; datum = next) {
		struct tr2_datum *same = tr2_datum_find(into->data,
							datum->name);

		next = datum->next;
		datum->next = NULL;
		if (!same) {
			TR2_APPEND(tr2_datum, into->data, datum);
			continue;
		}
		same->text = datum->text;
		same->number = datum->number;
		same->count = tr2_sum(same->count, datum->count);
		same->sum = tr2_sum(same->sum, datum->sum);
		same->has_sum &= datum->has_sum;
	}
	merge_meters(&into->timers, from->timers);
	merge_meters(&into->counters, from->counters);
	TR2_APPEND(tr2_error, into->errors, from->errors);
	TR2_APPEND(tr2_call, into->calls, from->calls);
	if (!into->waits)
		into->waits = from->waits;
	else if (from->waits)
		for (size_t i = 0; i < TR2_WAIT_NR; i++)
			into->waits[i] = tr2_sum(into->waits[i],
						 from->waits[i]);
}

/* Both lists of children are latest first, and so is the result. */
static void merge_node(struct tr2_node *into, struct tr2_node *from)
{
	struct tr2_node *earlier = into->children, **tail = &into->children;

	merge_values(into, from);
	into->end_us = tr2_max(into->end_us, from->end_us);
	if (from->cpu_us >= 0)
		into->cpu_us = tr2_sum(tr2_max(into->cpu_us, 0), from->cpu_us);

	for (struct tr2_node *node = from->children; node; node = node->next) {
		struct tr2_node *same = node->kind == TR2_NODE_REGION ?
						earlier :
						NULL;

		while (same && (same->kind != node->kind ||
				strcmp(same->name, node->name)))
			same = same->next;
		if (!same) {
			node->parent = into;
			*tail = node;
			tail = &node->next;
			continue;
		}
		if (node->carried && same->unfinished)
			same->unfinished--;
		same->unfinished = tr2_sum(same->unfinished, node->unfinished);
		same->count = tr2_sum(same->count, node->count);
		same->running = node->running;
		same->since_us = node->since_us;
		same->wall_us = tr2_sum(same->wall_us, node->wall_us);
		same->min_us = tr2_min(same->min_us, node->min_us);
		same->max_us = tr2_max(same->max_us, node->max_us);
		merge_node(same, node);
	}
	*tail = earlier;
}

void tr2_merge_parts(struct tr2_part *into, struct tr2_part *from)
{
	struct tr2_process *a = &into->process, *b = &from->process;
	int64_t peak = tr2_max(a->usage[TR2_TREE_MAX_RSS_KB],
			       b->usage[TR2_TREE_MAX_RSS_KB]);

	merge_node(&a->node, &b->node);
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		a->usage[i] = tr2_sum(a->usage[i], b->usage[i]);
	a->usage[TR2_TREE_MAX_RSS_KB] = peak;
	for (size_t i = 0; i < TR2_DROPPED_NR; i++)
		a->dropped[i] = tr2_sum(a->dropped[i], b->dropped[i]);
	TR2_APPEND(tr2_param, a->params, b->params);
	merge_facts(&a->facts, b->facts);
	TR2_APPEND(tr2_part_child, from->children, into->children);
	into->children = from->children;

	a->has_usage |= b->has_usage;
	a->has_waits &= b->has_waits;
	a->sample_period_us = tr2_max(a->sample_period_us, b->sample_period_us);
	a->unsampled_us = tr2_sum(a->unsampled_us, b->unsampled_us);
	TR2_APPEND(tr2_build, a->builds, b->builds);
	a->end = b->end;
	a->code = b->code;
	a->at_least = b->at_least;
	a->idle = b->idle;
	a->busy_since_us = b->busy_since_us;
	a->exec_argv = b->exec_argv;
	a->status_path = b->status_path;
	if (b->background_pid)
		a->background_pid = b->background_pid;
	if (b->cmd_name)
		a->cmd_name = b->cmd_name;
	if (b->mode)
		a->mode = b->mode;
	if (b->alias)
		a->alias = b->alias;
	if (b->repo)
		a->repo = b->repo;
}
