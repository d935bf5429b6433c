#include "git-compat-util.h"
#include "trace2/analyze/account_parts.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/peer.h"
#include "trace2/analyze/role.h"
#include "trace2/read/person.h"

/*
 * Hands the waits of a process to the children and threads that it was waiting
 * for, which are called its helpers here.
 *
 * Say that a clone has waited for 10 s, while upload-pack lasted 10 s and worked
 * for 7 s, and index-pack lasted 6 s and worked for 5 s. The helper that is
 * shorter is the one that Git was waiting for more directly. So index-pack gets
 * its 5 s, and the other 5 s go to upload-pack, whose parts are scaled to fit.
 * Only if the work of all helpers does not fill the wait do their own waits for
 * a peer count. What is left after that is named by the region of the process.
 */

/* Its work, and its waits for a peer: the index is the `yields` of a part. */
#define NR_ROUNDS 2

/* To libcurl, the wait in these is just that for one more answer. */
static const struct tr2_activity *const late_phases[] = {
	TR2_ROLE(SERVER_REFS),
	TR2_ROLE(SERVER_NEGOTIATION),
	TR2_ROLE(SERVER_PACK),
};

struct helper {
	const struct tr2_node *node;
	size_t owner; /* the stretch in which it was started */
	struct tr2_doing doing; /* where it was started */
	bool lingers;

	size_t first_part, end_part;
	double offered[NR_ROUNDS], taken[NR_ROUNDS];

	/* Of what it has taken, how much in each of the `late_phases`. */
	double late[ARRAY_SIZE(late_phases)];
};

struct open_stretch {
	struct tr2_stretch stretch;
	size_t parent;
	double overlap; /* with the helper that is being served */
};

struct follower {
	struct tr2_parts *parts;

	/* Those of the main thread, each after the one around it. */
	struct open_stretch *slots;
	size_t nr_slots, slots_alloc;

	struct helper *helpers;
	size_t nr_helpers, helpers_alloc;
};

static double smaller(double a, double b)
{
	return a < b ? a : b;
}

/* Children that threads have started count too, for the main thread waits. */
static void find_helpers(struct follower *f, const struct tr2_node *parent,
			 size_t owner, bool on_main_thread);

static void add_slot(struct follower *f, const struct tr2_node *node,
		     size_t parent, struct tr2_doing doing)
{
	struct open_stretch slot = { .stretch = tr2_stretch_of(node, doing),
				     .parent = parent };

	/* Whether it was a child that it waited for is ours to find out. */
	slot.stretch.us[TR2_STATE_OTHER] += slot.stretch.us[TR2_STATE_CHILD];
	slot.stretch.us[TR2_STATE_CHILD] = 0;
	ALLOC_GROW(f->slots, f->nr_slots + 1, f->slots_alloc);
	f->slots[f->nr_slots++] = slot;
	find_helpers(f, node, f->nr_slots - 1, true);
}

static void find_helpers(struct follower *f, const struct tr2_node *parent,
			 size_t owner, bool on_main_thread)
{
	for (const struct tr2_node *node = parent->children; node;
	     node = node->next) {
		struct tr2_doing doing = f->slots[owner].stretch.doing;

		if (node->kind == TR2_NODE_REGION && on_main_thread) {
			if (!tr2_stretch_is_slight(node))
				add_slot(f, node, owner, doing);
			continue;
		}
		if (node->kind != TR2_NODE_REGION) {
			ALLOC_GROW(f->helpers, f->nr_helpers + 1, f->helpers_alloc);
			f->helpers[f->nr_helpers++] = (struct helper){
				.node = node, .owner = owner, .doing = doing
			};
		}
		if (node->kind == TR2_NODE_REGION || node->kind == TR2_NODE_THREAD)
			find_helpers(f, node, owner, false);
	}
}

static void add_thread(struct tr2_parts *parts, const struct tr2_node *node,
		       struct tr2_doing doing)
{
	struct tr2_stretch stretch = tr2_stretch_of(node, doing);

	tr2_stretch_add_work(parts, &stretch);
	for (const struct tr2_node *inner = node->children; inner;
	     inner = inner->next)
		if (inner->kind == TR2_NODE_REGION && !tr2_stretch_is_slight(inner))
			add_thread(parts, inner, stretch.doing);
}

/* A role that is work takes no waits, and a want of cores is nobody's doing. */
static bool stays_apart(const struct tr2_activity *inner,
			const struct tr2_activity *role)
{
	return inner == role || inner == TR2_ROLE(CORE) ||
	       inner->kind == TR2_ACTIVITY_PERSON ||
	       (inner->kind == TR2_ACTIVITY_WAIT && role->kind == TR2_ACTIVITY_WORK);
}

/* Make a part of a child's into a part of its role. */
static void give_to_role(struct tr2_account_part *part,
			 const struct tr2_child_role *role,
			 const struct tr2_node *child)
{
	if (stays_apart(part->activity, role->activity))
		return;
	part->means = part->activity == &tr2_activity_other ? NULL : part->activity;
	part->activity = role->activity;
	part->process = child->process;
	part->processes = part->failures = 0;
	part->yields = false;
	if (role->subject || part->subject) {
		part->subject = role->subject;
		part->call = NULL;
	}
}

/* What a child has lasted beyond the processes below it. */
static struct tr2_account_part rest_of_child(const struct tr2_node *child,
					     const struct tr2_child_role *role)
{
	struct tr2_account_part part = {
		.activity = role->activity,
		.process = child->process,
		.subject = role->subject,
		.us = child->self_us,
		.cpu_us = child->self_cpu_us,
		.processes = child->count,
		.failures = child->spawn->failed,
	};

	if (role->scope == TR2_ROLE_TRANSPORT) {
		part.us = 0;
		part.processes = part.failures = 0;
		part.subject = NULL;
	} else if (role->activity == TR2_ROLE(PAGER)) {
		part.us = tr2_person_pager_us(child);
	} else if (role->activity == TR2_ROLE(START_UP) && child->children) {
		part.processes = part.failures = 0; /* each process counts itself */
	}
	if (part.us == TR2_UNKNOWN) {
		part.activity = TR2_ROLE(PAGER_OR_WORK);
		part.us = child->wall_us;
	}
	return part;
}

static void add_child(struct tr2_parts *parts, struct helper *helper)
{
	const struct tr2_node *child = helper->node;
	struct tr2_child_role role = tr2_role_of(child);

	for (const struct tr2_node *node = child->children; node; node = node->next)
		tr2_parts_add_process(parts, node);

	for (size_t i = helper->first_part; i < parts->nr; i++) {
		struct tr2_account_part *part = &parts->items[i];
		bool waits_for_caller = part->activity == TR2_ROLE(SENDER) ||
					part->activity == TR2_ROLE(READER);

		/* The caller of a server is the very process that waits for it. */
		if (waits_for_caller && role.lingers)
			part->us = 0;
		if (role.scope == TR2_ROLE_ALL)
			give_to_role(part, &role, child);
	}
	tr2_parts_add(parts, rest_of_child(child, &role));
	helper->lingers = role.lingers;
}

/* A pool of threads may be started before the region that it works for. */
static void find_purpose(const struct follower *f, struct helper *thread)
{
	int64_t middle = thread->node->start_us + thread->node->wall_us / 2;

	for (size_t i = f->nr_slots; i-- && !thread->doing.why;) {
		const struct tr2_node *region = f->slots[i].stretch.node;

		if (region->count == 1 && region->start_us <= middle && middle <= region->end_us)
			thread->doing = f->slots[i].stretch.doing;
	}
}

static void add_helper(struct tr2_parts *parts, struct helper *helper)
{
	helper->first_part = parts->nr;
	if (helper->node->kind == TR2_NODE_THREAD)
		add_thread(parts, helper->node, helper->doing);
	else if (helper->node->kind == TR2_NODE_PROCESS)
		tr2_parts_add_process(parts, helper->node);
	else
		add_child(parts, helper);
	helper->end_part = parts->nr;
	for (size_t i = helper->first_part; i < helper->end_part; i++)
		helper->offered[parts->items[i].yields] += parts->items[i].us;
}

/* Threads come first, and of those the longest, which the others wait for. */
static int compare_helpers(const void *one, const void *two)
{
	const struct tr2_node *a = ((const struct helper *)one)->node;
	const struct tr2_node *b = ((const struct helper *)two)->node;
	bool a_is_thread = a->kind == TR2_NODE_THREAD;
	int64_t a_us = a->wall_us / tr2_max(a->count, 1);
	int64_t b_us = b->wall_us / tr2_max(b->count, 1);
	int order = (a_us > b_us) - (a_us < b_us);

	if (a_is_thread != (b->kind == TR2_NODE_THREAD))
		return a_is_thread ? -1 : 1;
	return a_is_thread ? -order : order;
}

/*
 * Set the overlap of each slot: how long the helper ran while that was the
 * innermost node. Of a folded region we know only its first start and last end,
 * so take it to be spread evenly between them, unless it has started the helper.
 */
static void find_overlaps(struct follower *f, const struct helper *helper)
{
	const struct tr2_node *node = helper->node;

	for (size_t i = 0; i < f->nr_slots; i++) {
		const struct tr2_node *region = f->slots[i].stretch.node;
		double us = tr2_min(region->end_us, node->end_us) -
			    tr2_max(region->start_us, node->start_us);

		if (us <= 0 || node->count > 1)
			us = 0;
		else if (region->count > 1)
			us *= (double)region->wall_us /
			      (region->end_us - region->start_us);
		f->slots[i].overlap = us;
	}
	for (size_t i = helper->owner;; i = f->slots[i].parent) {
		const struct tr2_node *region = f->slots[i].stretch.node;

		if (node->count > 1 || node->end_us <= region->end_us)
			f->slots[i].overlap = node->wall_us;
		if (!i)
			break;
	}
	for (size_t i = 1; i < f->nr_slots; i++)
		f->slots[f->slots[i].parent].overlap -= f->slots[i].overlap;
}

/* Whether the stretch has a better name for its wait than the helper could give. */
static bool knows_better(const struct tr2_stretch *stretch,
			 const struct helper *helper, size_t round)
{
	if (stretch->doing.why == TR2_ROLE(PROMPT))
		return true;
	if (round && tr2_peer_phase(stretch->node))
		return true;
	return helper->lingers && stretch->is_guess && stretch->doing.why &&
	       stretch->node->kind == TR2_NODE_REGION;
}

/* Take up to `*room` from `*wait`. */
static double take(double *wait, double *room)
{
	double us = smaller(*wait, *room);

	*wait -= us;
	*room -= us;
	return us;
}

static void serve(struct follower *f, struct helper *helper, size_t round)
{
	const struct tr2_node *node = helper->node;
	bool is_pager = tr2_person_in(node) == TR2_PERSON_PAGER;
	double *taken = &helper->taken[round];

	if (helper->offered[round] <= 0)
		return;
	find_overlaps(f, helper);
	for (size_t i = 0; i < f->nr_slots; i++) {
		struct tr2_stretch *stretch = &f->slots[i].stretch;
		double room = smaller(f->slots[i].overlap,
				      helper->offered[round] - *taken);
		double before = *taken;
		const struct tr2_activity *phase;

		if (room <= 0 || knows_better(stretch, helper, round))
			continue;
		if (node->kind != TR2_NODE_THREAD || !node->process->has_waits)
			*taken += take(&stretch->us[TR2_STATE_OTHER], &room);
		if (is_pager)
			*taken += take(&stretch->us[TR2_STATE_OUTPUT], &room);
		else if (!helper->lingers)
			*taken += take(&stretch->us[TR2_STATE_THREADS], &room);

		if (!helper->lingers || *taken == before)
			continue;
		phase = tr2_peer_phase(stretch->node);
		for (size_t j = 0; j < ARRAY_SIZE(late_phases); j++)
			if (phase == late_phases[j])
				helper->late[j] += *taken - before;
	}
}

static void scale_to_taken(struct tr2_parts *parts, const struct helper *helper)
{
	for (size_t i = helper->first_part; i < helper->end_part; i++) {
		struct tr2_account_part *part = &parts->items[i];

		if (part->us > 0)
			part->us *= helper->taken[part->yields] /
				    helper->offered[part->yields];
	}
}

/* A remote helper knows that it waits for an answer, and its parent to what. */
static void name_late_answers(struct tr2_parts *parts, struct helper *helper)
{
	for (size_t i = helper->first_part; i < helper->end_part; i++) {
		if (parts->items[i].activity != TR2_ROLE(SERVER_FIRST) &&
		    parts->items[i].activity != TR2_ROLE(REQUESTS) &&
		    parts->items[i].activity != TR2_ROLE(SERVER))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(late_phases); j++) {
			double us = take(&parts->items[i].us, &helper->late[j]);

			tr2_parts_add(parts, (struct tr2_account_part){
						     .activity = late_phases[j],
						     .process = helper->node->process,
						     .us = us,
					     });
		}
	}
}

/* Take `us` from the unnamed waits of all slots alike. Return how much there was. */
static double take_from_all(struct follower *f, double us)
{
	double all = 0;

	for (size_t i = 0; i < f->nr_slots; i++)
		all += f->slots[i].stretch.us[TR2_STATE_OTHER];
	us = smaller(us, all);
	for (size_t i = 0; us > 0 && i < f->nr_slots; i++)
		f->slots[i].stretch.us[TR2_STATE_OTHER] *= 1 - us / all;
	return us;
}

/* Without states, timers still tell of some waits, though not of their place. */
static void apply_timers(struct follower *f, const struct tr2_node *process)
{
	static const struct {
		const char *name;
		enum tr2_state state;
	} timers[] = {
		{ "wait/fsync", TR2_STATE_FSYNC },
		{ "wait/lock", TR2_STATE_LOCK },
		{ "wait/output", TR2_STATE_OUTPUT },
		{ "wait/input", TR2_STATE_INPUT },
		{ "wait/idle", TR2_STATE_INPUT },
	};
	double *us = f->slots[0].stretch.us;

	/* An idle process mostly waits for input, which has been counted then. */
	for (size_t i = 0; i < ARRAY_SIZE(timers); i++) {
		const struct tr2_meter *timer = tr2_meter_find(process->timers,
							       timers[i].name);

		if (timer && timer->total_us > us[timers[i].state])
			us[timers[i].state] += take_from_all(
				f, timer->total_us - us[timers[i].state]);
	}
}

static void add_http(struct follower *f, const struct tr2_node *process)
{
	struct tr2_peer_http phases[TR2_PEER_HTTP_NR];
	int64_t total = tr2_peer_http(process, phases);
	double left[NR_ROUNDS] = { 0 }, share[NR_ROUNDS];

	if (!total)
		return;

	/* Parallel requests add up to more than the process has waited. */
	for (size_t i = 0; i < TR2_PEER_HTTP_NR; i++)
		left[phases[i].is_transfer] += phases[i].us;
	for (size_t round = 0; round < NR_ROUNDS; round++)
		share[round] = left[round] ?
				       take_from_all(f, left[round]) / left[round] :
				       0;
	for (size_t i = 0; i < TR2_PEER_HTTP_NR; i++)
		tr2_parts_add(f->parts,
			      (struct tr2_account_part){
				      .activity = phases[i].activity,
				      .process = process->process,
				      .us = phases[i].us * share[phases[i].is_transfer],
				      .yields = phases[i].is_transfer,
			      });
}

/* Nobody waits for what a process does once it has gone into the background. */
static void forget_background(struct follower *f, const struct tr2_node *process)
{
	if (!process->process->background_pid || !process->parent)
		return;
	for (size_t i = 0; i < f->nr_slots; i++) {
		struct tr2_stretch *stretch = &f->slots[i].stretch;
		const struct tr2_node *node = stretch->node;
		double before = process->parent->end_us - node->start_us;
		double length = node->end_us - node->start_us;

		for (size_t j = 0; before < length && j < TR2_STATE_NR; j++)
			stretch->us[j] *= before > 0 ? before / length : 0;
	}
}

void tr2_parts_add_process(struct tr2_parts *parts, const struct tr2_node *process)
{
	struct follower f = { .parts = parts };
	struct tr2_doing doing = { 0 };

	if (process->parent)
		tr2_doing_command(&doing, process->name);
	add_slot(&f, process, 0, doing);
	forget_background(&f, process);
	if (!process->process->has_waits)
		apply_timers(&f, process);

	STABLE_QSORT(f.helpers, f.nr_helpers, compare_helpers);
	for (size_t i = 0; i < f.nr_helpers; i++) {
		if (f.helpers[i].node->kind == TR2_NODE_THREAD)
			find_purpose(&f, &f.helpers[i]);
		add_helper(parts, &f.helpers[i]);
		serve(&f, &f.helpers[i], 0);
	}
	if (tr2_meter_find(process->counters, "http/requests") ||
	    (tr2_peer_is_client(process) && tr2_cause_datum(process, "http/requests")))
		add_http(&f, process);
	for (size_t i = 0; i < f.nr_helpers; i++) {
		serve(&f, &f.helpers[i], 1);
		scale_to_taken(parts, &f.helpers[i]);
		name_late_answers(parts, &f.helpers[i]);
	}

	for (size_t i = 0; i < f.nr_slots; i++) {
		tr2_stretch_add_work(parts, &f.slots[i].stretch);
		tr2_stretch_add_waits(parts, &f.slots[i].stretch);
	}
	tr2_parts_add(parts, (struct tr2_account_part){
				     .activity = TR2_ROLE(START_UP),
				     .process = process->process,
				     .processes = 1,
			     });
	free(f.slots);
	free(f.helpers);
}
