#include "git-compat-util.h"
#include "trace2/analyze/account_parts.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/peer.h"
#include "trace2/read/person.h"

/* Names the time that one thread has spent in one node. */

/* Outside its regions and samples, a process takes this long to start and end. */
#define START_UP_US 3000.0

#define SLIGHT_US 200

/* More CPU time than this beyond a thread's own is not an error of the clocks. */
#define THREADS_US 1000.0

void tr2_parts_add(struct tr2_parts *parts, struct tr2_account_part part)
{
	if (part.us <= 0 && part.cpu_us <= 0 && !part.processes)
		return;
	if (!part.activity)
		part.activity = &tr2_activity_other;
	ALLOC_GROW(parts->items, parts->nr + 1, parts->alloc);
	parts->items[parts->nr++] = part;
}

static void add_states(double *us, const struct tr2_node *node, int sign)
{
	if (!node->states) {
		us[TR2_STATE_RUNNING] += (double)sign * node->wall_us;
		return;
	}
	for (size_t i = 0; i < TR2_STATE_NR; i++)
		us[i] += (double)sign * node->states->us[i];
}

bool tr2_stretch_is_slight(const struct tr2_node *region)
{
	return region->wall_us < SLIGHT_US &&
	       region->wall_us < region->process->node.wall_us / 50 &&
	       !region->children && !region->calls;
}

struct tr2_stretch tr2_stretch_of(const struct tr2_node *node,
				  struct tr2_doing doing)
{
	struct tr2_stretch stretch = { .node = node, .doing = doing };
	double *us = stretch.us;

	if (node->kind == TR2_NODE_REGION)
		tr2_doing_region(&stretch.doing, node->name);
	if (tr2_person_in(node))
		stretch.doing.why = TR2_ROLE(PROMPT);

	add_states(us, node, 1);
	for (const struct tr2_node *inner = node->children; inner;
	     inner = inner->next)
		if (inner->kind == TR2_NODE_REGION && !tr2_stretch_is_slight(inner))
			add_states(us, inner, -1);
	for (size_t i = 0; i < TR2_STATE_NR; i++)
		us[i] = us[i] > 0 ? us[i] : 0;

	if (!node->process->has_waits && node->kind != TR2_NODE_THREAD &&
	    us[TR2_STATE_RUNNING] > node->self_cpu_us) {
		us[TR2_STATE_OTHER] = us[TR2_STATE_RUNNING] - node->self_cpu_us;
		us[TR2_STATE_RUNNING] = node->self_cpu_us;
		stretch.is_guess = node->cpu_us < 0;
	}
	return stretch;
}

static double count_samples(const struct tr2_call *call)
{
	double samples = 0;

	for (; call; call = call->next)
		samples += call->samples + count_samples(call->callees);
	return samples;
}

/* `each` has the times that one sample stands for. */
static void add_calls(struct tr2_parts *parts, const struct tr2_call *call,
		      struct tr2_doing outer, const struct tr2_account_part *each)
{
	for (; call; call = call->next) {
		struct tr2_doing doing = outer;

		tr2_doing_function(&doing, call->name);
		if (call->samples)
			tr2_parts_add(parts,
				      (struct tr2_account_part){
					      .activity = doing.why,
					      .means = doing.how,
					      .process = each->process,
					      .call = call,
					      .us = each->us * call->samples,
					      .cpu_us = each->cpu_us * call->samples,
				      });
		add_calls(parts, call->callees, doing, each);
	}
}

/* Work for which there are no samples goes by its region. */
static void add_unsampled(struct tr2_parts *parts,
			  const struct tr2_stretch *stretch, double us, double cpu_us)
{
	const struct tr2_node *node = stretch->node;
	struct tr2_account_part part = { .activity = stretch->doing.why,
					 .process = node->process,
					 .us = us,
					 .cpu_us = cpu_us };

	if (node->kind == TR2_NODE_PROCESS) {
		double share = us > START_UP_US ? START_UP_US / us : 1;

		tr2_parts_add(parts, (struct tr2_account_part){
					     .activity = TR2_ROLE(START_UP),
					     .process = node->process,
					     .subject = node->name,
					     .us = share * us,
					     .cpu_us = share * cpu_us,
				     });
		part.us *= 1 - share;
		part.cpu_us *= 1 - share;
	} else if (!part.activity) {
		part.subject = node->name;
	}
	tr2_parts_add(parts, part);
}

static void add_wait(struct tr2_parts *parts, const struct tr2_stretch *stretch,
		     const struct tr2_activity *activity, double us)
{
	const struct tr2_activity *why = stretch->doing.why;

	if (us <= 0)
		return;

	/* No part of a prompt is busy time. */
	if (why == TR2_ROLE(PROMPT))
		activity = why;

	/* What Git is doing has no bearing on its wait for a core. */
	if (why == activity || activity == TR2_ROLE(CORE))
		why = NULL;
	tr2_parts_add(parts, (struct tr2_account_part){
				     .activity = activity,
				     .means = why,
				     .process = stretch->node->process,
				     .us = us,
			     });
}

void tr2_stretch_add_work(struct tr2_parts *parts,
			  const struct tr2_stretch *stretch)
{
	const struct tr2_node *node = stretch->node;
	const double *us = stretch->us;
	double samples = count_samples(node->calls);

	if (samples)
		add_calls(parts, node->calls, stretch->doing,
			  &(struct tr2_account_part){
				  .process = node->process,
				  .us = us[TR2_STATE_RUNNING] / samples,
				  .cpu_us = node->self_cpu_us / samples,
			  });
	else
		add_unsampled(parts, stretch, us[TR2_STATE_RUNNING],
			      node->self_cpu_us);

	add_wait(parts, stretch, TR2_ROLE(CORE), us[TR2_STATE_RUN_QUEUE]);
	add_wait(parts, stretch, TR2_ROLE(DISK), us[TR2_STATE_DISK]);
	add_wait(parts, stretch, TR2_ROLE(FSYNC), us[TR2_STATE_FSYNC]);
	add_wait(parts, stretch, TR2_ROLE(LOCK), us[TR2_STATE_LOCK]);
}

static void add_wait_for_peer(struct tr2_parts *parts,
			      const struct tr2_stretch *stretch,
			      const struct tr2_activity *activity, double us)
{
	if (stretch->doing.why == TR2_ROLE(PROMPT))
		add_wait(parts, stretch, activity, us);
	else
		tr2_parts_add(parts, (struct tr2_account_part){
					     .activity = activity,
					     .process = stretch->node->process,
					     .us = us,
					     .yields = true,
				     });
}

/* The server that a stretch was waiting for, if it is not known to do other things. */
static const struct tr2_activity *server_of(const struct tr2_stretch *stretch)
{
	const struct tr2_activity *phase = tr2_peer_phase(stretch->node);

	if (phase || stretch->doing.why)
		return phase;

	/* A clone also checks files out, and stock Git has few regions there. */
	if (stretch->is_guess && !strcmp(stretch->node->process->node.name, "clone"))
		return NULL;
	return tr2_peer_is_client(stretch->node) ? TR2_ROLE(SERVER) : NULL;
}

/*
 * Threads that do not report leave only their CPU time. If the process had to
 * wait for a core where it is known, so did they, and it slept for that.
 */
static bool has_starved_threads(const struct tr2_stretch *stretch)
{
	const struct tr2_states *all = stretch->node->process->node.states;

	return all && all->us[TR2_STATE_RUN_QUEUE] > all->us[TR2_STATE_RUNNING] / 2 &&
	       stretch->node->self_cpu_us > 2 * stretch->us[TR2_STATE_RUNNING] + THREADS_US;
}

void tr2_stretch_add_waits(struct tr2_parts *parts,
			   const struct tr2_stretch *stretch)
{
	const struct tr2_node *node = stretch->node;
	const double *us = stretch->us;
	double unnamed = us[TR2_STATE_OTHER];
	const struct tr2_activity *server;

	if (us[TR2_STATE_INPUT])
		add_wait_for_peer(parts, stretch, tr2_peer_of_pipe(node, false),
				  us[TR2_STATE_INPUT]);
	if (us[TR2_STATE_OUTPUT])
		add_wait_for_peer(parts, stretch, tr2_peer_of_pipe(node, true),
				  us[TR2_STATE_OUTPUT]);

	/* Some of Git's threads do not report. They work for their region. */
	if (us[TR2_STATE_THREADS] > 0)
		tr2_parts_add(parts, (struct tr2_account_part){
					     .activity = stretch->doing.why,
					     .process = node->process,
					     .us = us[TR2_STATE_THREADS],
				     });

	if (unnamed <= 0)
		return;
	server = server_of(stretch);
	if (server)
		add_wait_for_peer(parts, stretch, server, unnamed);
	else if (stretch->is_guess)
		add_unsampled(parts, stretch, unnamed, 0);
	else if (has_starved_threads(stretch))
		add_wait(parts, stretch, TR2_ROLE(CORE), unnamed);
	else
		add_wait(parts, stretch, TR2_ROLE(ASLEEP), unnamed);
}
