#include "git-compat-util.h"
#include "mergesort.h"
#include "trace2/read/event.h"
#include "trace2/read/facts.h"
#include "trace2/read/link.h"
#include "trace2/read/merge.h"
#include "trace2/read/outcome.h"
#include "trace2/read/part.h"
#include "trace2/read/person.h"
#include "trace2/read/proc.h"
#include "trace2/read/snapshot.h"
#include "trace2/read/states.h"
#include "trace2/read/timeline.h"
#include "trace2/read/workers.h"

/* How far the clocks of two processes may seem to disagree. */
#define SLACK_US 200

/*
 * An event has a time of day and a time since the start, read one after the
 * other. If the process loses its core in between, its start seems to be off.
 */
#define HELD_UP_US 500000

static const char *without_git(const char *name)
{
	skip_prefix(name, "git-", &name);
	return name;
}

static const char *process_name(struct tr2_part *part)
{
	const struct tr2_process *process = &part->process;
	const char *name = process->cmd_name;
	size_t len;

	if (!name || !*name) {
		name = tr2_part_command_name(process->argv, &len);
		return without_git(mem_pool_strndup(&part->pool, name, len));
	}
	if (!starts_with(name, "_run_"))
		return name;
	if (skip_prefix(name, "_run_dashed_:", &name))
		return without_git(name);
	if (process->alias && *process->alias)
		return *process->alias;
	if (part->children && part->children->spawn.pid >= 0 &&
	    !strcmp(part->children->spawn.class, "dashed"))
		return without_git(part->children->node.name);
	return name;
}

void tr2_link_prepare(struct tr2_part *part)
{
	if (part->fold)
		tr2_event_finish(part);
	if (part->next)
		tr2_merge_parts(part);
	part->process.node.name = process_name(part);
	part->process.git_dir = tr2_facts_git_dir_option(part->process.argv);
	tr2_snapshot_resolve(part);
}

static void attach(struct tr2_part *part, struct tr2_node *parent,
		   enum tr2_link link)
{
	struct tr2_node *node = &part->process.node;

	part->process.link = link;
	node->parent = parent;
	node->next = parent->children;
	parent->children = node;
}

static bool could_start(const struct tr2_part_child *child,
			const struct tr2_part *part,
			const struct tr2_part *ancestor)
{
	int64_t start = part->process.node.start_us;

	if (child->spawn.pid < 0 && child->node.count == 1)
		return false;
	return ancestor->process.estimated ||
	       (start >= child->node.start_us - SLACK_US &&
		(start <= child->node.end_us || child->node.unfinished ||
		 child->spawn.ready));
}

/* For a spawn with the right pid: is it too near in time for a reused one? */
static bool started_near(const struct tr2_part_child *child,
			 const struct tr2_part *part)
{
	int64_t start = part->process.node.start_us;

	return !child->claimed && start >= child->node.start_us - HELD_UP_US &&
	       start <= child->node.end_us + HELD_UP_US;
}

/*
 * Put a record that was written back where it says that it was. Return false
 * if the process that it was under is not `ancestor`, and so is missing.
 */
static bool restore_place(struct tr2_part *part, struct tr2_part *ancestor)
{
	struct tr2_node *parent = &ancestor->process.node;
	int64_t levels = 0;

	for (const char *p = part->process.sid + ancestor->sid_len; *p; p++)
		levels += *p == '/';
	if (levels != part->place.levels)
		return false;
	for (struct tr2_part_child *child = ancestor->children; child;
	     child = child->next)
		if (child->spawn.id == part->place.spawn_id)
			parent = &child->node;
	attach(part, parent, part->place.link);
	return true;
}

void tr2_link_exactly(struct tr2_part *part, struct tr2_part *ancestor)
{
	/* The ancestor spawned the next process in the sid, present or not. */
	const char *spawned = part->process.sid + ancestor->sid_len + 1;
	const char *end = strchrnul(spawned, '/');
	int64_t pid = *end ? tr2_event_sid_pid(spawned, end) :
			     part->process.pid;
	bool by_id = !*end && part->process.from_id >= 0;
	struct tr2_part_child *found = NULL;

	tr2_timeline_align(&part->process, &ancestor->process);
	if ((part->place.levels && restore_place(part, ancestor)) ||
	    tr2_event_hand_up(part, ancestor))
		return;
	for (struct tr2_part_child *child = ancestor->children; child;
	     child = child->next) {
		if (by_id ? child->spawn.id != part->process.from_id :
			    !pid || child->spawn.pid != pid)
			continue;
		if (by_id || could_start(child, part, ancestor)) {
			found = child;
			break;
		}
		if (started_near(child, part))
			found = child;
	}
	if (found) {
		found->claimed = true;
		attach(part, &found->node, TR2_LINK_EXACT);
		return;
	}

	/* The spawn was dropped or not reported, or there was only an exec. */
	if (by_id || (pid && pid == ancestor->process.pid) ||
	    tr2_event_hides_children(ancestor))
		attach(part, &ancestor->process.node, TR2_LINK_EXACT);
}

/*
 * A shell or a hook stands between the two. Of the children that were
 * running, prefer one that is not known to be another process, then one that
 * has the name of this one.
 */
void tr2_link_by_guess(struct tr2_part *part, struct tr2_part *ancestor)
{
	struct tr2_part_child *best = NULL;
	int best_score = -1;
	bool tied = false;

	if (part->process.node.parent)
		return;
	for (struct tr2_part_child *child = ancestor->children; child;
	     child = child->next) {
		int score;

		if (!could_start(child, part, ancestor))
			continue;
		score = 4 * (child->spawn.id == part->hint) +
			2 * (!child->claimed || child->node.count > 1) +
			!strcmp(without_git(child->node.name),
				part->process.node.name);
		if (score < best_score)
			continue;
		tied = score == best_score;
		best_score = score;
		best = child;
	}
	if (best && !tied)
		attach(part, &best->node, TR2_LINK_INFERRED);
	else
		attach(part, &ancestor->process.node, TR2_LINK_AMBIGUOUS);
}

void tr2_link_handed_off(struct tr2_part *part, struct tr2_part_child *hook)
{
	part->process.handed_off = true;
	attach(part, &hook->node, TR2_LINK_INFERRED);
}

static bool is_handed_off(const struct tr2_node *node)
{
	return node->kind == TR2_NODE_PROCESS && node->process->handed_off;
}

/* The program that a process replaced itself with, or NULL. */
static struct tr2_process *successor(const struct tr2_process *process)
{
	if (process->end != TR2_END_EXEC && process->end != TR2_END_UNKNOWN)
		return NULL;
	for (struct tr2_node *node = process->node.children; node;
	     node = node->next) {
		if (node->kind != TR2_NODE_PROCESS ||
		    node->process->pid != process->pid)
			continue;
		/* A perf log has no pids. */
		if (process->pid || (process->end == TR2_END_EXEC &&
				     node->process->link == TR2_LINK_EXACT))
			return node->process;
	}
	return NULL;
}

static int compare_starts(const struct tr2_node *a, const struct tr2_node *b)
{
	return (a->start_us > b->start_us) - (a->start_us < b->start_us);
}

DEFINE_LIST_SORT(static, sort_nodes, struct tr2_node, next);

/* Nodes were added at the front, and mostly in the order of their start. */
static void sort_children(struct tr2_node *parent)
{
	struct tr2_node *list = NULL, *next;
	bool sorted = true;

	for (struct tr2_node *node = parent->children; node; node = next) {
		next = node->next;
		sorted &= !list || node->start_us <= list->start_us;
		node->next = list;
		list = node;
	}
	if (!sorted)
		sort_nodes(&list, compare_starts);
	parent->children = list;
}

/* Move a node of a brief log to where it fits its parent, or its process. */
static void place(struct tr2_node *node)
{
	const struct tr2_node *parent = node->parent;
	const struct tr2_node *process = &node->process->node;
	int64_t length = node->end_us - node->start_us, start = node->start_us;

	if (node->kind == TR2_NODE_REGION)
		start = tr2_min(start, parent->end_us - length);
	start = tr2_max(start, parent->start_us);
	if (node->spawn && node->children)
		start = tr2_min(tr2_max(start, node->children->end_us - length),
				node->children->start_us);
	start = tr2_min(start,
			tr2_max(process->end_us - length, process->start_us));
	node->start_us = start;
	node->end_us = start + length;
}

static bool is_from_events(const struct tr2_process *process)
{
	return container_of(process, const struct tr2_part, process)->fold;
}

/*
 * The kernel's counts go on across an exec, so the record of the new program
 * includes all that the old one has used. Count that for the old one alone.
 */
static void deduct_from_successor(const struct tr2_process *process)
{
	struct tr2_process *next = successor(process);

	if (!next || !next->has_usage || !process->has_usage ||
	    next->node.cpu_us < process->node.cpu_us ||
	    container_of(next, struct tr2_part, process)->written_back)
		return;
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		if (i != TR2_TREE_MAX_RSS_KB)
			next->usage[i] -= tr2_min(process->usage[i],
						  next->usage[i]);
	next->node.cpu_us = next->usage[TR2_TREE_USER_US] +
			    next->usage[TR2_TREE_SYS_US];
	next->unsampled_us -= tr2_min(process->node.cpu_us, next->unsampled_us);
}

/*
 * A process with no end has lasted, for all we know, as long as its children.
 * That does not go for one which a server runs for it, and does not stop.
 */
static void reach_children(struct tr2_node *parent)
{
	struct tr2_proc seen = { 0 };

	for (const struct tr2_node *node = parent->children; node;
	     node = node->next)
		if (!is_handed_off(node))
			seen.time_us = tr2_max(seen.time_us, node->reach_us);
	if (parent->kind == TR2_NODE_PROCESS) {
		if (parent->process->at_least && !successor(parent->process))
			tr2_proc_advance(parent->process, &seen);
		seen.time_us = tr2_max(seen.time_us, parent->end_us);
	}
	parent->reach_us = seen.time_us;
}

/* What has to be right before any times are added up. Children come first. */
static void correct_node(const struct tr2_node *visited, void *data UNUSED)
{
	reach_children((struct tr2_node *)visited);
	if (visited->kind == TR2_NODE_PROCESS)
		deduct_from_successor(visited->process);
}

static void enter_node(const struct tr2_node *visited, void *data UNUSED)
{
	struct tr2_node *parent = (struct tr2_node *)visited;

	if (!parent->children)
		return;
	for (struct tr2_node *node = parent->children; node;
	     node = node->next) {
		if (node->kind == TR2_NODE_PROCESS)
			continue;
		node->process = parent->process;
		if (parent->process->estimated &&
		    is_from_events(parent->process))
			place(node);
	}
	sort_children(parent);
}

/* The Git command that an alias or a dashed command only waits for, or NULL. */
static const struct tr2_process *wrapped(const struct tr2_process *process)
{
	const struct tr2_node *child = process->node.children;

	if (!process->cmd_name || !starts_with(process->cmd_name, "_run_"))
		return NULL;
	while (child && !(child->spawn && child->children))
		child = child->next;
	return child && !child->children->next ? child->children->process :
						 NULL;
}

static int64_t idle_time(const struct tr2_process *process)
{
	const struct tr2_process *other = successor(process);
	const struct tr2_node *node = &process->node;
	const struct tr2_meter *timer = tr2_meter_find(node->timers,
						       "wait/idle");

	if (!other)
		other = wrapped(process);
	if (other)
		return other->node.wall_us - other->busy_us;

	/* These two timed their requests before there was such a timer. */
	if (!timer && (!strcmp(node->name, "cat-file") ||
		       !strcmp(node->name, "diff-tree")))
		timer = tr2_meter_find(node->timers, "wait/input");
	return timer ? timer->total_us : 0;
}

static void finish_process(struct tr2_process *process,
			   struct tr2_command *command)
{
	const struct tr2_process *next = successor(process);
	struct tr2_node *node = &process->node;

	/* It is the same process still, so it lasts as long. */
	if (next) {
		process->end = TR2_END_EXEC;
		process->at_least = next->at_least;
		node->end_us = tr2_max(node->end_us, next->node.end_us);
	}
	node->wall_us = node->end_us - node->start_us;
	node->unfinished = process->end != TR2_END_EXIT &&
			   process->end != TR2_END_SIGNAL &&
			   process->end != TR2_END_EXEC;
	command->incomplete |= node->unfinished;
	process->outcome = next ? next->outcome : tr2_outcome_judge(process);
}

/* A prompt may read its answer as a helper reads a request, and so be both. */
static void find_busy_time(struct tr2_process *process)
{
	int64_t not_busy;

	process->person_us = tr2_person_total(process);
	not_busy = tr2_max(idle_time(process), process->person_us);
	process->busy_us = tr2_max(process->node.wall_us - not_busy, 0);
}

/*
 * The time for which anything below `parent` ran. Children overlap each other
 * and the regions, so take the union. Where in its range a folded node ran is
 * not known: count as much of it as fits into what is not covered yet.
 */
static int64_t covered_time(struct tr2_node *parent)
{
	int64_t covered = 0, cursor = parent->start_us;

	parent->reach_us = parent->end_us;
	for (const struct tr2_node *node = parent->children; node;
	     node = node->next) {
		int64_t end = tr2_min(node->reach_us, parent->end_us);
		int64_t room = end - tr2_max(node->start_us, cursor);

		parent->reach_us = tr2_max(parent->reach_us, node->reach_us);
		if (room <= 0)
			continue;
		if (node->count > 1)
			room = tr2_min(room, node->wall_us);
		else
			cursor = end;
		covered = tr2_sum(covered, room);
	}
	return covered;
}

/* The CPU time of a process with that of the children that it waited for. */
static int64_t inclusive_cpu(const struct tr2_process *process)
{
	const struct tr2_part *part = container_of(process, struct tr2_part,
						   process);
	const struct tr2_process *next = successor(process);
	int64_t cpu = tr2_max(process->node.cpu_us, 0);

	for (const struct tr2_part_child *child = part->children; child;
	     child = child->next)
		cpu = tr2_sum(cpu, tr2_max(child->node.cpu_us, 0));
	return next ? tr2_sum(cpu, inclusive_cpu(next)) : cpu;
}

/*
 * A child's node lasts until its parent waits for it, which may be long after
 * its end: clone waits for upload-pack only once it has indexed the pack.
 * Return that extra time, for as far as the parent was busy with other nodes.
 */
static int64_t unreaped_us(const struct tr2_node *child)
{
	int64_t from, busy = 0;

	if (!child->spawn || !child->spawn->transparent || child->count != 1 ||
	    child->children->next)
		return 0;

	from = child->children->end_us;
	for (const struct tr2_node *other = child->parent->children;
	     other && other->start_us < child->end_us; other = other->next) {
		int64_t to = tr2_min(other->end_us, child->end_us);

		if (other == child || other->count != 1 || to <= from)
			continue;
		busy += to - tr2_max(from, other->start_us);
		from = to;
	}
	return tr2_min(busy, child->self_us);
}

static void leave_node(const struct tr2_node *visited, void *data)
{
	struct tr2_command *command = data;
	struct tr2_node *parent = (struct tr2_node *)visited;
	int64_t cpu = 0;

	if (parent->kind == TR2_NODE_PROCESS)
		finish_process(parent->process, command);
	if (parent->count == 1)
		parent->min_us = parent->max_us = parent->wall_us;
	parent->self_us = tr2_max(parent->wall_us - covered_time(parent), 0);

	if (parent->spawn)
		parent->spawn->transparent = parent->children &&
					     !parent->spawn->is_hook;
	for (struct tr2_node *node = parent->children; node;
	     node = node->next) {
		node->self_us -= unreaped_us(node);
		if (parent->spawn && is_handed_off(node)) {
			/* The hook has not waited for it, so lacks its CPU time. */
			parent->spawn->transparent = false;
		} else if (parent->spawn) {
			if (node->kind != TR2_NODE_PROCESS ||
			    strcmp(without_git(parent->name), node->name))
				parent->spawn->transparent = false;
			cpu = tr2_sum(cpu, inclusive_cpu(node->process));
		} else if (node->kind == TR2_NODE_REGION) {
			cpu = tr2_sum(cpu, tr2_max(node->cpu_us, 0));
		}
	}
	parent->self_cpu_us = tr2_max(parent->cpu_us - cpu, 0);
	tr2_states_settle(parent);
	if (parent->kind == TR2_NODE_PROCESS) {
		tr2_workers_take_out_cpu(parent);
		find_busy_time(parent->process);
	}

	/*
	 * Add up all processes, and of each spawn what no process below it
	 * accounts for: that is the time of a program other than Git.
	 */
	if (parent->cpu_us >= 0 &&
	    (parent->spawn || parent->kind == TR2_NODE_PROCESS))
		command->cpu_us = tr2_sum(tr2_max(command->cpu_us, 0),
					  parent->spawn ? parent->self_cpu_us :
							  parent->cpu_us);
}

void tr2_link_finish(struct tr2_command *command)
{
	const struct tr2_process *process = command->root, *next;

	command->cpu_us = TR2_UNKNOWN;
	tr2_walk(&process->node, NULL, correct_node, NULL);
	tr2_walk(&process->node, enter_node, leave_node, command);
	command->outcome = process->outcome;
	command->busy_us = process->busy_us;
	while ((next = successor(process)))
		process = next;
	command->failed = tr2_process_failed(process);
}
