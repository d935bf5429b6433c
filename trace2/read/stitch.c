#include "git-compat-util.h"
#include "trace2/read/client.h"
#include "trace2/read/daemon.h"
#include "trace2/read/event.h"
#include "trace2/read/handoff.h"
#include "trace2/read/link.h"
#include "trace2/read/part.h"
#include "trace2/read/service.h"
#include "trace2/read/stitch.h"

/* The parts of a process are sorted by insertion, so limit their number. */
#define MAX_PARTS 64

static void guess(struct tr2_slot *slot, void *ancestor)
{
	tr2_link_by_guess(slot->parts, ancestor);
}

/* Exact links go first, so that a guess can rule out the spawns they took. */
static void assemble(struct tr2_slot *slot, void *ancestor)
{
	tr2_link_prepare(slot->parts);
	tr2_slot_for_each_below(slot, assemble, slot->parts);
	tr2_slot_for_each_below(slot, guess, slot->parts);
	if (ancestor)
		tr2_link_exactly(slot->parts, ancestor);
}

static bool lacks_no_process(enum tr2_evict_queue queue)
{
	return queue == TR2_QUEUE_SETTLED || queue == TR2_QUEUE_UNLOGGED;
}

static bool waits_for_the_living(struct tr2_stitcher *stitcher,
				 struct tr2_slot *slot)
{
	return !lacks_no_process(slot->queue) &&
	       (tr2_daemon_awaits_living(&stitcher->options, slot) ||
		tr2_handoff_awaits_living(&stitcher->handoffs, slot,
					  &stitcher->options));
}

static bool is_orphan(const struct tr2_slot *top)
{
	/*
	 * An empty slot is a missing ancestor if Git has named it. If the
	 * process itself is not named as Git does it, we cannot tell, and take
	 * it for one.
	 */
	return top->parent &&
	       (!tr2_slot_is_git(top) || tr2_slot_has_git_above(top));
}

static enum tr2_evict_queue queue_for(struct tr2_stitcher *stitcher,
				      struct tr2_slot *top)
{
	bool orphan = is_orphan(top);

	if (top->running || (stitcher->hold_all && !orphan))
		return TR2_QUEUE_RUNNING;
	if (!orphan && tr2_handoff_is_lacking(&stitcher->handoffs, top))
		return top->role == TR2_SLOT_PACKER ? TR2_QUEUE_ORPHANED :
						      TR2_QUEUE_HOPEFUL;

	/* git-daemon reports when it ends, which its connections cannot await. */
	if (!orphan || tr2_daemon_is_connection(top))
		return TR2_QUEUE_SETTLED;
	return tr2_daemon_is_likely(top->parent) ? TR2_QUEUE_CROWDED :
						   TR2_QUEUE_ORPHANED;
}

/* A command need not go on waiting for the other half of its request. */
static void reconsider(struct tr2_stitcher *stitcher, struct tr2_slot *top)
{
	enum tr2_evict_queue queue = queue_for(stitcher, top);

	if (!top->queued_bytes || top->queue == (int)queue)
		return;
	top->reprieved = false;
	tr2_evict_enqueue(&stitcher->evict, top, queue);
}

static void deliver(struct tr2_slot *slot, void *data);

static void deliver_connections(struct tr2_stitcher *stitcher,
				struct tr2_slot *slot)
{
	struct list_head *pos, *next;

	list_for_each_safe(pos, next, &slot->children) {
		struct tr2_slot *child =
			list_entry(pos, struct tr2_slot, siblings);

		if (child->parts && tr2_daemon_is_connection(child))
			deliver(child, stitcher);
		else if (child->parts)
			deliver_connections(stitcher, child);
	}
}

static bool awaits_request(struct tr2_slot *slot, void *data)
{
	const struct tr2_stitcher *stitcher = data;
	const struct tr2_reader_options *options = &stitcher->options;
	const char *id;

	if (!options->awaits_request_fn)
		return false;
	id = tr2_slot_correlation_id(slot);
	return id && options->awaits_request_fn(id, &slot->parts->process,
						&slot->request_due_ms, options->data);
}

/*
 * Leave a packer that several hooks fit as a command of its own. That must be
 * for good: once all but one of them had left, it would look like the only one.
 */
static void give_up_on(struct tr2_stitcher *stitcher, struct tr2_slot *packer)
{
	packer->parts->process.link = TR2_LINK_AMBIGUOUS;
	tr2_handoff_forget(&stitcher->handoffs, packer);
	reconsider(stitcher, packer);
}

/* The packers that leave with a command. */
struct guests {
	struct tr2_stitcher *stitcher;
	struct tr2_handoff *pairs;
	size_t nr, alloc;
};

/* Return false if the packer stays a command of its own, for now or for good. */
static bool choose_hook(struct tr2_stitcher *stitcher, struct tr2_slot *packer,
			struct tr2_handoff *chosen)
{
	switch (tr2_handoff_choose(&stitcher->handoffs, packer, chosen)) {
	case TR2_HANDOFF_FOUND:
		/* An upload-pack that is yet to report may fit better. */
		return chosen->in_time || tr2_slot_top(chosen->asker)->running ||
		       !waits_for_the_living(stitcher, packer);
	case TR2_HANDOFF_AMBIGUOUS:
		give_up_on(stitcher, packer);
		return false;
	default:
		return false;
	}
}

/* Find the packers of all askers at or below `slot`, and forget the askers. */
static void gather_guests(struct tr2_slot *slot, void *data)
{
	struct guests *guests = data;
	struct hashmap *index = &guests->stitcher->handoffs;
	struct tr2_handoff pairs[TR2_HANDOFF_MAX], chosen;
	size_t first = guests->nr, nr = 0;

	if (slot->role == TR2_SLOT_ASKER)
		nr = tr2_handoff_candidates(index, slot, pairs);
	for (size_t i = 0; i < nr; i++) {
		if (!choose_hook(guests->stitcher, pairs[i].packer, &chosen) ||
		    chosen.hook != pairs[i].hook)
			continue;
		ALLOC_GROW(guests->pairs, guests->nr + 1, guests->alloc);
		guests->pairs[guests->nr++] = chosen;
	}
	for (size_t i = first; i < guests->nr; i++)
		tr2_handoff_forget(index, guests->pairs[i].packer);
	tr2_handoff_forget(index, slot);
	tr2_slot_for_each_below(slot, gather_guests, guests);
}

static void forget(struct tr2_slot *slot, void *index)
{
	tr2_handoff_forget(index, slot);
	tr2_slot_for_each_below(slot, forget, index);
}

/* Free the process in `slot` and all below it. */
static void discard(struct tr2_stitcher *stitcher, struct tr2_slot *slot)
{
	tr2_evict_dequeue(&stitcher->evict, slot);
	for (struct tr2_slot *up = slot->parent; up; up = up->parent) {
		up->bytes -= slot->bytes;
		up->running -= slot->running;
	}
	tr2_slot_clear(&stitcher->slots, slot);
	tr2_slot_prune(&stitcher->slots, slot);
}

/* Hand over the process in `slot`, all below it and their packers. */
static void deliver_command(struct tr2_stitcher *stitcher, struct tr2_slot *slot)
{
	struct guests guests = { .stitcher = stitcher };
	struct tr2_part *part = slot->parts;
	struct tr2_command command = {
		.root = &part->process,
		.correlation_id = tr2_slot_correlation_id(slot),
		.orphan = tr2_slot_has_git_above(slot),
	};

	/* Events that are yet to come cannot be added to what is written back. */
	command.parent_runs = stitcher->flushing &&
			      !(part->fold && slot->running) &&
			      waits_for_the_living(stitcher, slot);
	tr2_evict_dequeue(&stitcher->evict, slot);
	if (stitcher->options.connections_apart)
		deliver_connections(stitcher, slot);
	if (hashmap_get_size(&stitcher->handoffs))
		gather_guests(slot, &guests);
	assemble(slot, NULL);
	for (size_t i = 0; i < guests.nr; i++) {
		struct tr2_slot *packer = guests.pairs[i].packer;

		forget(packer, &stitcher->handoffs);
		assemble(packer, NULL);
		tr2_link_handed_off(packer->parts, guests.pairs[i].hook);
	}
	if (stitcher->options.request_fn)
		command.root->request = stitcher->options.request_fn(
			&command, stitcher->options.data);
	tr2_link_finish(&command);
	tr2_service_find(&command);
	tr2_client_find(&command);
	stitcher->stats.commands++;
	stitcher->options.command_fn(&command, stitcher->options.data);

	stitcher->recent = NULL;
	for (size_t i = 0; i < guests.nr; i++)
		discard(stitcher, guests.pairs[i].packer);
	discard(stitcher, slot);
	free(guests.pairs);
}

/*
 * A packer leaves with its asker, unless that would cut the asker short. Should
 * the asker not take it after all, it is still the oldest in its queue, and so
 * our caller comes back with it.
 */
static void deliver(struct tr2_slot *slot, void *data)
{
	struct tr2_stitcher *stitcher = data;
	struct tr2_handoff chosen;

	if (slot->role == TR2_SLOT_PACKER && choose_hook(stitcher, slot, &chosen) &&
	    (stitcher->flushing || !tr2_slot_top(chosen.asker)->running))
		slot = tr2_slot_top(chosen.asker);
	deliver_command(stitcher, slot);
}

void tr2_stitcher_init(struct tr2_stitcher *stitcher,
		       const struct tr2_reader_options *options)
{
	memset(stitcher, 0, sizeof(*stitcher));
	stitcher->options = *options;
	if (!options->max_memory)
		stitcher->options.max_memory = TR2_READ_DEFAULT_MEMORY;
	tr2_slot_init_map(&stitcher->slots);
	tr2_handoff_init_index(&stitcher->handoffs);
	tr2_evict_init(&stitcher->evict, stitcher->options.max_memory,
		       &stitcher->stats, deliver, stitcher);
	if (options->awaits_request_fn)
		stitcher->evict.is_unlogged_fn = awaits_request;
}

void tr2_stitcher_release(struct tr2_stitcher *stitcher)
{
	hashmap_clear(&stitcher->slots);
	hashmap_clear(&stitcher->handoffs);
}

/* Whether more of the process itself is to come. */
static bool is_running(struct tr2_slot *slot)
{
	const struct tr2_part *part = slot->parts;
	const char **exec_argv;
	int64_t nr = 0;

	for (; part->next; part = part->next)
		nr++;
	if (part->number != nr || part->process.end == TR2_END_DETACH)
		return true;

	/* If it became another Git, that will report below it. */
	exec_argv = part->process.exec_argv;
	if (exec_argv)
		return list_empty(&slot->children) && *exec_argv &&
		       strstr(*exec_argv, "git");
	return part->fold && !part->done;
}

static void reconsider_other_halves(struct tr2_stitcher *stitcher,
				    struct tr2_slot *slot)
{
	struct tr2_handoff pairs[TR2_HANDOFF_MAX];
	size_t nr = tr2_handoff_candidates(&stitcher->handoffs, slot, pairs);

	/* An id that a whole crowd shares tells nothing, and is costly to follow. */
	if (nr == TR2_HANDOFF_MAX) {
		for (size_t i = 0; i < nr; i++)
			if (!pairs[i].packer->parts->place.asker)
				give_up_on(stitcher, pairs[i].packer);
		return;
	}
	for (size_t i = 0; i < nr; i++)
		reconsider(stitcher, slot == pairs[i].packer ?
					     tr2_slot_top(pairs[i].asker) :
					     pairs[i].packer);
}

/* Account for a change to the process in `slot`. This may free any slot. */
static void update(struct tr2_stitcher *stitcher,
		   struct tr2_slot *slot)
{
	struct tr2_slot *top = slot;
	ssize_t bytes = 0, more_bytes;
	int more_running = 0;

	/* Count all slots of its sid, though other processes may share them. */
	for (const struct tr2_slot *up = slot; up; up = up->parent)
		bytes += sizeof(*up) + up->len;
	for (const struct tr2_part *part = slot->parts; part; part = part->next)
		bytes += part->pool.pool_alloc;
	more_bytes = bytes - slot->own_bytes;
	slot->own_bytes = bytes;

	for (struct tr2_slot *up = slot; up; up = up->parent) {
		if (up->parts) {
			int running = is_running(up);

			more_running += running - up->own_running;
			up->own_running = running;
			top = up;
		}
		up->bytes += more_bytes;
		up->running += more_running;
	}

	if (slot->role && !slot->own_running)
		reconsider_other_halves(stitcher, slot);
	if (more_bytes)
		tr2_evict_shed(&stitcher->evict, top);
	tr2_evict_enqueue(&stitcher->evict, top, queue_for(stitcher, top));

	/* Its packer may have ended just now, with its record on the way. */
	top->reprieved = top->queue == TR2_QUEUE_HOPEFUL &&
			 stitcher->options.is_serving_fn;
	tr2_evict_make_room(&stitcher->evict,
			    stitcher->by_start ? stitcher->last_start_us :
						 INT64_MAX);
}

/* Its ancestor has arrived, so it no longer stands for a command. */
static void adopt(struct tr2_slot *slot, void *evict)
{
	tr2_evict_dequeue(evict, slot);
}

int tr2_stitcher_add_record(struct tr2_stitcher *stitcher,
			    struct tr2_part *part)
{
	struct tr2_slot *slot = NULL;
	struct tr2_part **link;

	if (part->number < MAX_PARTS)
		slot = tr2_slot_find(&stitcher->slots, part->process.sid,
				     part->sid_len);
	if (!slot) {
		tr2_part_free(part);
		return -1;
	}
	if (!slot->parts) {
		tr2_slot_for_each_below(slot, adopt, &stitcher->evict);
	} else if (slot->parts->fold) {
		/* Both targets were on, and a record has more to tell. */
		stitcher->stats.duplicates++;
		tr2_slot_free_parts(slot);
	}

	for (link = &slot->parts; *link && (*link)->number < part->number;)
		link = &(*link)->next;
	if (*link && (*link)->number == part->number) {
		struct tr2_part *old = *link;

		if (!old->process.status_path) {
			stitcher->stats.duplicates +=
				!part->process.status_path;
			tr2_part_free(part);
			return 0;
		}
		*link = old->next;
		tr2_part_free(old);
	}
	part->next = *link;
	*link = part;
	tr2_handoff_note(&stitcher->handoffs, slot);
	stitcher->last_start_us = part->process.node.start_us;
	update(stitcher, slot);
	return 0;
}

int tr2_stitcher_add_event(struct tr2_stitcher *stitcher,
			   struct tr2_event *event)
{
	const struct tr2_json_token *sid = event->sid;
	struct tr2_slot *slot = stitcher->recent;
	struct tr2_part *part;
	size_t bytes;
	bool changed;

	if (!slot || slot->parts->sid_len != sid->len ||
	    memcmp(slot->parts->process.sid, sid->text, sid->len))
		slot = tr2_slot_find(&stitcher->slots, sid->text, sid->len);
	if (!slot)
		return -1;

	if (slot->parts && (event->is_first || !slot->parts->fold)) {
		stitcher->stats.duplicates += event->is_first;
		if (!slot->parts->fold)
			return 0;
		tr2_slot_free_parts(slot);
	}
	changed = !slot->parts || slot != stitcher->recent;
	if (!slot->parts) {
		tr2_slot_for_each_below(slot, adopt, &stitcher->evict);
		slot->parts = tr2_event_new_part(event);

		/* In a shared file, the order of lines tells who started it. */
		if (slot->parent && slot->parent->parts && !stitcher->by_start)
			slot->parts->hint =
				tr2_event_running_child(slot->parent->parts);
	}

	part = slot->parts;
	bytes = part->pool.pool_alloc;
	stitcher->recent = slot;
	tr2_event_apply(event, part);
	tr2_handoff_note(&stitcher->handoffs, slot);
	if (changed || bytes != part->pool.pool_alloc ||
	    is_running(slot) != slot->own_running) {
		stitcher->last_start_us = part->process.node.start_us;
		update(stitcher, slot);
	}
	return 0;
}

struct tr2_part *tr2_stitcher_find(struct tr2_stitcher *stitcher,
				   const char *sid)
{
	struct tr2_slot *slot =
		tr2_slot_find(&stitcher->slots, sid, strlen(sid));
	struct tr2_part *part = slot ? slot->parts : NULL;

	tr2_slot_prune(&stitcher->slots, slot);
	return part;
}

/* It is a packer whose asker is held, so that one says when both leave. */
static bool is_guest(struct tr2_stitcher *stitcher, struct tr2_slot *slot)
{
	struct tr2_handoff chosen;

	return slot->role == TR2_SLOT_PACKER &&
	       tr2_handoff_choose(&stitcher->handoffs, slot, &chosen) ==
		       TR2_HANDOFF_FOUND;
}

void tr2_stitcher_tick(struct tr2_stitcher *stitcher, uint64_t now,
		       uint64_t linger, uint64_t patience)
{
	stitcher->evict.now = now;
	stitcher->recent = NULL;
	for (enum tr2_evict_queue queue = 0; queue < TR2_QUEUE_NR; queue++) {
		/* We need no patience where we can see that no packer runs. */
		bool is_whole = lacks_no_process(queue) ||
				(queue == TR2_QUEUE_HOPEFUL &&
				 stitcher->options.is_serving_fn);
		uint64_t wait = is_whole ? linger : patience;
		struct tr2_slot *slot, *first_kept = NULL;

		while ((slot = tr2_evict_oldest(&stitcher->evict, queue)) &&
		       slot != first_kept && now - slot->heard >= wait) {
			bool living = waits_for_the_living(stitcher, slot);

			/*
			 * If it was alive last time, it has ended since, and
			 * its record may be on the way. Wait one more round.
			 */
			if (living || slot->reprieved || is_guest(stitcher, slot) ||
			    awaits_request(slot, stitcher)) {
				slot->reprieved = living;
				tr2_evict_enqueue(&stitcher->evict, slot,
						  queue);
				if (!first_kept)
					first_kept = slot;
				continue;
			}
			stitcher->stats.expired += !lacks_no_process(queue) &&
						   queue != TR2_QUEUE_HOPEFUL;
			deliver(slot, stitcher);

			/* That one may have left with it. */
			first_kept = NULL;
		}
	}
}

void tr2_stitcher_flush(struct tr2_stitcher *stitcher)
{
	stitcher->flushing = true;
	/* Merge the queues by start, which is how people expect to see them. */
	for (;;) {
		struct tr2_slot *first = NULL;

		for (enum tr2_evict_queue queue = 0; queue < TR2_QUEUE_NR;
		     queue++) {
			struct tr2_slot *slot =
				tr2_evict_oldest(&stitcher->evict, queue);

			if (slot &&
			    (!first ||
			     slot->parts->process.node.start_us <
				     first->parts->process.node.start_us))
				first = slot;
		}
		if (!first)
			break;
		deliver(first, stitcher);
	}
	stitcher->flushing = false;
}
