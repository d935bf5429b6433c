#include "git-compat-util.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/spots.h"

#define OFF	   '_'
#define MAX_DIGITS 20

struct tr2_change tr2_change_of_node(const struct tr2_tree_node *node)
{
	struct tr2_change change = {
		.item = node,
		.numbers[TR2_SPOT_COUNT] = node->count,
		.numbers[TR2_SPOT_VALUE] = node->unfinished + node->running,
		.is_region = true,
		.running = node->running,
		.is_repeat = node->count > 1,
	};

	return change;
}

struct tr2_change tr2_change_of_datum(const struct tr2_values_datum *datum)
{
	struct tr2_change change = {
		.item = datum,
		.numbers[TR2_SPOT_COUNT] = datum->count,
		.numbers[TR2_SPOT_VALUE] = datum->number,
		.numbers[TR2_SPOT_SUM] = datum->has_sum ? datum->sum : 0,
		.numbers[TR2_SPOT_EDITION] = datum->edition,
		.is_repeat = datum->count > 1,
	};

	return change;
}

struct tr2_change tr2_change_of_dropped(const struct tr2_tree *tree,
					enum tr2_dropped what)
{
	struct tr2_change change = {
		.item = &tree->dropped[what],
		.numbers[TR2_SPOT_COUNT] = tree->dropped[what],
		.is_repeat = true,
	};

	return change;
}

struct tr2_change tr2_change_of_move(const struct tr2_tree *tree,
				     const struct tr2_tree_thread *thread,
				     uint16_t from)
{
	uint16_t to = tr2_tree_current(thread);
	bool entered = to && tree->nodes[to].parent == from;
	struct tr2_change change;

	if (to == from)
		return tr2_change_of_dropped(tree, TR2_DROPPED_REGIONS);

	change = tr2_change_of_node(&tree->nodes[entered ? to : from]);
	if ((!entered && tree->nodes[from].parent != to) ||
	    tree->nodes[entered ? to : from].running > 1) {
		/* Several regions ended at once, or threads share this one. */
		change.item = NULL;
	} else if (thread == &tree->main) {
		change.from = from;
		change.to = to;
	}
	return change;
}

void tr2_spots_clear(struct tr2_spots *spots)
{
	if (spots->nr)
		memset(spots->buckets, 0, sizeof(spots->buckets));
	spots->nr = 0;
	spots->valid = spots->only_places = false;
	spots->idle_key_at = spots->busy_key_at = spots->answered_key_at = 0;
	for (size_t i = 0; i < spots->nr_places; i++)
		spots->places[i].in_text = false;
}

/* The bucket that has `item`, or the empty one where it belongs. */
static inline uint8_t *bucket_of(struct tr2_spots *spots, const void *item)
{
	size_t i = (uintptr_t)item / sizeof(void *) % TR2_SPOT_BUCKETS;

	while (spots->buckets[i] &&
	       spots->spots[spots->buckets[i] - 1].item != item)
		i = (i + 1) % TR2_SPOT_BUCKETS;
	return &spots->buckets[i];
}

struct tr2_spot *tr2_spots_add(struct tr2_spots *spots,
			       const struct tr2_change *state)
{
	static struct tr2_spot all_spots[TR2_MAX_SPOTS];
	struct tr2_spot *spot;

	if (!spots || spots->nr == TR2_MAX_SPOTS)
		return NULL;
	TR2_POOL_GROW(spots->spots, spots->nr + 1, spots->alloc, all_spots);
	spot = &spots->spots[spots->nr++];
	*spot = (struct tr2_spot){ .item = state->item };
	COPY_ARRAY(spot->shown, state->numbers, TR2_SPOT_NUMBERS);
	*bucket_of(spots, state->item) = spots->nr;
	return spot;
}

struct tr2_place *tr2_spots_find_place(struct tr2_spots *spots, uint16_t node)
{
	for (size_t i = 0; spots && i < spots->nr_places; i++)
		if (spots->places[i].node == node)
			return &spots->places[i];
	return NULL;
}

void tr2_spot_put_number(struct tr2_text *out, struct tr2_spot *spot,
			 enum tr2_spot_number which, int64_t value,
			 size_t width)
{
	size_t at;

	tr2_text_next(out);
	at = out->len;
	tr2_text_add_int(out, value);
	if (!spot || value < 0)
		return;
	while (out->len < at + width && !out->overflow)
		tr2_text_add(out, " ", 1);
	spot->at[which] = at;
	spot->room[which] = out->len - at;
}

uint16_t tr2_spot_put_key(struct tr2_text *out, const char *key, bool on)
{
	size_t at;

	tr2_text_put_key(out, key);
	if (out->overflow)
		return 0;
	at = out->len - strlen(key) - strlen("\":");
	if (!on)
		out->buf[at] = OFF;
	return at;
}

/*
 * Keeps the compiler from merging or reordering the steps of a change, and
 * also the processor: on AArch64, a reader could else see them in any order.
 */
#ifdef __ATOMIC_RELEASE
#define STORE(at, value) __atomic_store_n(at, value, __ATOMIC_RELEASE)
#else
#define STORE(at, value) (*(at) = (value))
#endif

static void store(char *at, char byte)
{
	STORE((volatile char *)at, byte);
}

/* Lists that are off differ in their second letter, so no key comes twice. */
static void switch_place(struct tr2_spots *spots, char *text,
			 const struct tr2_place *place, bool on)
{
	static const char marks[] =
		"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmn";
	char *key = text + place->key_at;

	(void)BUILD_ASSERT_OR_ZERO(sizeof(marks) > TR2_MAX_PLACES);
	if (!place->key_at)
		return;
	store(key, OFF);
	store(key + 1,
	      on ? TR2_TREE_KEY_NODES[1] : marks[place - spots->places]);
	if (on)
		store(key, TR2_TREE_KEY_NODES[0]);
}

void tr2_spots_put_place_key(struct tr2_text *out, struct tr2_spots *spots,
			     struct tr2_place *place)
{
	place->key_at = tr2_spot_put_key(out, TR2_TREE_KEY_NODES, true);
	if (place->node != spots->current)
		switch_place(spots, out->buf, place, false);
}

/* A comma must not be seen without its element, so both go in one store. */
static void switch_element(char *at, bool on)
{
	uint16_t both;

	memcpy(&both, on ? ",1" : "  ", sizeof(both));
	STORE((volatile uint16_t *)(void *)at, both);
}

void tr2_spot_put_running_element(struct tr2_text *out, struct tr2_spot *spot,
				  bool running)
{
	if (!spot) {
		if (running)
			tr2_text_put_int(out, 1);
		return;
	}
	if (out->len % 2)
		tr2_text_add(out, " ", 1);
	spot->running_element_at = out->len;
	if (running)
		tr2_text_put_int(out, 1);
	else
		tr2_text_add_raw(out, "  ");
}

/*
 * Each step leaves a number: surplus digits go first, and new ones come last.
 * The others change from the right, so that a count which goes from 199 to 200
 * passes 190 and 100, and never claims more than there was.
 */
static void overwrite_digits(char *at, size_t room,
			     const struct tr2_text *digits)
{
	size_t old_len = room, common;

	while (old_len > 1 && at[old_len - 1] == ' ')
		old_len--;
	common = old_len < digits->len ? old_len : digits->len;
	for (size_t i = old_len; i > common; i--)
		store(at + i - 1, ' ');
	for (size_t i = common; i; i--)
		store(at + i - 1, digits->buf[i - 1]);
	for (size_t i = common; i < digits->len; i++)
		store(at + i, digits->buf[i]);
}

static bool apply_any_number(struct tr2_spot *spot, char *text,
			     enum tr2_spot_number which, int64_t value)
{
	char buf[MAX_DIGITS];
	struct tr2_text digits = TR2_TEXT_INIT(buf);
	int64_t in_text = value - (which == TR2_SPOT_COUNT ? spot->count_before : 0);

	tr2_text_add_int(&digits, in_text);
	if (in_text < 0 || digits.len > spot->room[which])
		return false;
	overwrite_digits(text + spot->at[which], spot->room[which], &digits);
	spot->shown[which] = value;
	return true;
}

static inline bool apply_number(struct tr2_spot *spot, char *text,
				enum tr2_spot_number which, int64_t value)
{
	uint64_t step = (uint64_t)value - spot->shown[which];

	if (!step)
		return true;

	/* Most numbers go up or down by one, and only their last digit changes. */
	if ((step == 1 || step == UINT64_MAX) && spot->room[which]) {
		char *last = text + spot->at[which] + spot->room[which] - 1;
		char digit = (char)(*last + (step == 1 ? 1 : -1));

		if (isdigit(digit)) {
			store(last, digit);
			spot->shown[which] = value;
			return true;
		}
	}
	return apply_any_number(spot, text, which, value);
}

static void switch_key(char *text, uint16_t at, const char *key, bool on)
{
	if (at)
		store(text + at, on ? key[0] : OFF);
}

static struct tr2_spot *find_spot(struct tr2_spots *spots, const void *item)
{
	uint8_t index = *bucket_of(spots, item);

	return index ? &spots->spots[index - 1] : NULL;
}

static bool apply_to_item(struct tr2_spots *spots, char *text,
			  const struct tr2_change *change)
{
	struct tr2_spot *spot = find_spot(spots, change->item);

	if (!spot)
		return false;

	/* Another thread has shown a later state of the same item. */
	if (change->numbers[TR2_SPOT_COUNT] < spot->shown[TR2_SPOT_COUNT])
		return true;

	/* A repeat counts as open for at least as long as it runs. */
	if (!change->running)
		switch_key(text, spot->running_key_at, TR2_TREE_KEY_RUNNING,
			   false);
	for (enum tr2_spot_number i = 0; i < TR2_SPOT_NUMBERS; i++)
		if (!apply_number(spot, text, i, change->numbers[i]))
			return false;
	if (change->running)
		switch_key(text, spot->running_key_at, TR2_TREE_KEY_RUNNING,
			   true);
	return true;
}

bool tr2_spots_apply_meter(struct tr2_spots *spots, char *text,
			   const void *metadata, int64_t count, bool running)
{
	struct tr2_spot *spot = find_spot(spots, metadata);

	if (spots->only_places)
		return true;
	if (!spot || !apply_number(spot, text, TR2_SPOT_COUNT, count))
		return false;
	if (spot->running_element_at)
		switch_element(text + spot->running_element_at, running);
	return true;
}

static bool move(struct tr2_spots *spots, char *text, uint16_t node, bool leaves)
{
	struct tr2_place *from = tr2_spots_find_place(spots, spots->current);
	struct tr2_place *to = tr2_spots_find_place(spots, node);

	if (!from || !to || !from->in_text || !to->in_text ||
	    (leaves && from->is_old))
		return false;
	from->visited = to->visited = true;
	switch_place(spots, text, from, false);
	switch_place(spots, text, to, true);
	spots->current = node;
	return true;
}

bool tr2_spots_apply(struct tr2_spots *spots, char *text,
		     const struct tr2_change *change)
{
	bool applied = change->item &&
		       (spots->only_places || apply_to_item(spots, text, change));

	/* There are no spare lists of open nodes for the moves of other threads. */
	if (change->from == change->to)
		return applied && !change->is_region;

	/* Later moves would make no sense in a text that has missed one. */
	spots->valid = applied &&
		       move(spots, text, change->to, !change->running);
	return spots->valid;
}

void tr2_spots_apply_idle(const struct tr2_spots *spots, char *text,
			  enum tr2_idle_state state)
{
	bool waiting = state == TR2_IDLE_WAITING;
	bool answered = state == TR2_IDLE_ANSWERED;

	/* Between these two states there must be no moment of being at work. */
	if (answered)
		switch_key(text, spots->answered_key_at, TR2_TREE_KEY_ANSWERED,
			   true);
	switch_key(text, spots->idle_key_at, TR2_TREE_KEY_IDLE, waiting);
	switch_key(text, spots->busy_key_at, TR2_TREE_KEY_BUSY, !waiting);
	if (!answered)
		switch_key(text, spots->answered_key_at, TR2_TREE_KEY_ANSWERED,
			   false);
}

static void add_place(struct tr2_spots *spots, uint16_t node)
{
	struct tr2_place *place = tr2_spots_find_place(spots, node);

	if (!place && spots->nr_places < TR2_MAX_PLACES) {
		place = &spots->places[spots->nr_places++];
		*place = (struct tr2_place){ .node = node };
	}
	if (place)
		place->visited = true;
}

void tr2_spots_expect(struct tr2_spots *spots, const struct tr2_change *change)
{
	if (!change->is_repeat || change->from == change->to)
		return;
	add_place(spots, change->from);
	add_place(spots, change->to);
}

void tr2_spots_age(struct tr2_spots *spots)
{
	size_t kept = 0;

	for (size_t i = 0; i < spots->nr_places; i++) {
		if (!spots->places[i].visited)
			continue;
		spots->places[kept] = spots->places[i];
		spots->places[kept++].visited = false;
	}
	spots->nr_places = kept;
	spots->valid = false;
}
