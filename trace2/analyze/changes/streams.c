#include "git-compat-util.h"
#include "parse.h"
#include "trace2/analyze/changes/streams.h"

#define MAX_BYTES (48 * 1024 * 1024)

/* Names of commands and of programs are anybody's. */
#define MAX_KINDS    1024
#define MAX_SUBJECTS 12

/* Each stream has one slot in each row, and the smaller of them is its bound. */
#define FORGOTTEN_ROWS	2
#define FORGOTTEN_SLOTS (1 << 17)

#define NR_STRINGS 6

/* The addresses of the strings of a key, as the initializer of an array. */
#define STRINGS_OF(key)                                                  \
	{                                                                \
		&(key)->command, &(key)->request, &(key)->rpc,           \
			&(key)->repo, &(key)->caller_key, &(key)->caller \
	}

static bool is_same(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static size_t size_of(const char *text)
{
	return text ? strlen(text) + 1 : 0;
}

static unsigned int hash_of(const struct tr2_stream_key *key, unsigned int seed)
{
	const char *const *strings[NR_STRINGS] = STRINGS_OF(key);
	unsigned int hash = seed + key->level;

	for (size_t i = 0; i < NR_STRINGS; i++)
		if (*strings[i])
			hash = tr2_hash(*strings[i], strlen(*strings[i]), hash + i);
	return hash;
}

static int compare_keys(const void *data UNUSED, const struct hashmap_entry *one,
			const struct hashmap_entry *two, const void *key)
{
	const struct tr2_stream_key *a =
		&container_of(one, const struct tr2_stream, entry)->key;
	const struct tr2_stream_key *b =
		key ? key : &container_of(two, const struct tr2_stream, entry)->key;
	const char *const *of_a[NR_STRINGS] = STRINGS_OF(a);
	const char *const *of_b[NR_STRINGS] = STRINGS_OF(b);

	for (size_t i = 0; i < NR_STRINGS; i++)
		if (!is_same(*of_a[i], *of_b[i]))
			return 1;
	return a->level != b->level;
}

void tr2_streams_init(struct tr2_streams *streams)
{
	*streams = (struct tr2_streams){
		.max_bytes = git_env_ulong("GIT_TEST_TRACE2_STREAM_BYTES", MAX_BYTES),
	};
	hashmap_init(&streams->map, compare_keys, NULL, 0);
}

static size_t bytes_of(const struct tr2_stream *stream)
{
	const char *const *strings[NR_STRINGS] = STRINGS_OF(&stream->key);
	const struct tr2_costs *costs = stream->costs;
	size_t bytes = sizeof(*stream) + size_of(stream->alias);

	for (size_t i = 0; i < NR_STRINGS; i++)
		bytes += size_of(*strings[i]);
	if (stream->state)
		bytes += sizeof(*stream->state);
	if (!costs)
		return bytes;
	for (size_t i = 0; i < costs->nr; i++)
		bytes += size_of(costs->spent[i].subject);
	return bytes + sizeof(*costs) + costs->alloc * sizeof(*costs->spent) +
	       size_of(costs->error[TR2_BEFORE]) + size_of(costs->error[TR2_AFTER]);
}

static void free_stream(struct tr2_streams *streams, struct tr2_stream *stream)
{
	struct tr2_costs *costs = stream->costs;

	streams->bytes -= bytes_of(stream);
	hashmap_remove(&streams->map, &stream->entry, NULL);
	if (costs) {
		for (size_t i = 0; i < costs->nr; i++)
			free(costs->spent[i].subject);
		for (size_t side = 0; side < TR2_SIDE_NR; side++)
			free(costs->error[side]);
		free(costs->spent);
		free(costs);
	}
	free(stream->state);
	free(stream->alias);
	free(stream);
}

void tr2_streams_release(struct tr2_streams *streams)
{
	for (size_t i = 0; i < streams->nr; i++)
		free_stream(streams, streams->items[i]);
	hashmap_clear(&streams->map);
	free(streams->items);
	free(streams->forgotten);
}

struct tr2_stream *tr2_streams_find(const struct tr2_streams *streams,
				    const struct tr2_stream_key *key)
{
	return hashmap_get_entry_from_hash(&streams->map, hash_of(key, 0), key,
					   struct tr2_stream, entry);
}

/* The counts of both sides in the slot that this key has in a row. */
static float *forgotten_slot(const struct tr2_streams *streams,
			     const struct tr2_stream_key *key, size_t row)
{
	size_t slot = hash_of(key, 1000 * (row + 1)) % FORGOTTEN_SLOTS;

	return streams->forgotten + (row * FORGOTTEN_SLOTS + slot) * TR2_SIDE_NR;
}

static void recall(const struct tr2_streams *streams, struct tr2_stream *stream)
{
	for (size_t row = 0; row < FORGOTTEN_ROWS; row++) {
		const float *slot = forgotten_slot(streams, &stream->key, row);

		for (size_t side = 0; side < TR2_SIDE_NR; side++)
			if (!row || slot[side] < stream->flow[side].forgotten)
				stream->flow[side].forgotten = slot[side];
	}
}

static void forget(struct tr2_streams *streams, struct tr2_stream *stream)
{
	for (size_t row = 0; row < FORGOTTEN_ROWS; row++) {
		float *slot = forgotten_slot(streams, &stream->key, row);

		for (size_t side = 0; side < TR2_SIDE_NR; side++) {
			const struct tr2_flow *flow = &stream->flow[side];

			if (slot[side] < flow->forgotten + flow->count)
				slot[side] = flow->forgotten + flow->count;
		}
	}
	free_stream(streams, stream);
}

/* Its strings lie behind it, in the same allocation. */
static struct tr2_stream *new_stream(const struct tr2_stream_key *key)
{
	const char *const *from[NR_STRINGS] = STRINGS_OF(key);
	size_t size = sizeof(struct tr2_stream);
	struct tr2_stream *stream;

	for (size_t i = 0; i < NR_STRINGS; i++)
		size = st_add(size, size_of(*from[i]));
	stream = xcalloc(1, size);
	stream->key.level = key->level;
	{
		const char **to[NR_STRINGS] = STRINGS_OF(&stream->key);
		char *room = (char *)(stream + 1);

		for (size_t i = 0; i < NR_STRINGS; room += size_of(*from[i++]))
			if (*from[i])
				*to[i] = memcpy(room, *from[i], size_of(*from[i]));
	}
	if (key->level == TR2_STREAM_KIND || key->level == TR2_STREAM_PLACE)
		CALLOC_ARRAY(stream->costs, 1);
	if (key->level == TR2_STREAM_REPO)
		CALLOC_ARRAY(stream->state, 1);
	return stream;
}

struct tr2_stream *tr2_streams_get(struct tr2_streams *streams,
				   const struct tr2_stream_key *key)
{
	struct tr2_stream *stream = tr2_streams_find(streams, key);

	if (stream)
		return stream;
	stream = new_stream(key);
	if (key->level == TR2_STREAM_KIND)
		streams->kinds++;
	else if (streams->is_partial)
		recall(streams, stream);
	streams->bytes += bytes_of(stream);
	hashmap_entry_init(&stream->entry, hash_of(key, 0));
	hashmap_add(&streams->map, &stream->entry);
	ALLOC_GROW(streams->items, streams->nr + 1, streams->alloc);
	streams->items[streams->nr++] = stream;
	return stream;
}

bool tr2_streams_has_all_kinds(const struct tr2_streams *streams)
{
	return streams->kinds >= MAX_KINDS;
}

/* A pair only tells who was behind a change, so it goes before its place. */
static double weight_of(const struct tr2_stream *stream)
{
	double us = 0;

	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		const struct tr2_flow *flow = &stream->flow[side];

		us += (flow->busy_us > flow->cpu_us ? flow->busy_us : flow->cpu_us) +
		      1000 * (flow->count + flow->forgotten);
	}
	return stream->key.level == TR2_STREAM_PAIR ? us / 4 : us;
}

static int compare_weights(const void *one, const void *two)
{
	const struct tr2_stream *a = *(const struct tr2_stream *const *)one;
	const struct tr2_stream *b = *(const struct tr2_stream *const *)two;
	bool a_stays = a->key.level == TR2_STREAM_KIND;

	if (a_stays != (b->key.level == TR2_STREAM_KIND))
		return a_stays ? -1 : 1;
	return (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b));
}

void tr2_streams_trim(struct tr2_streams *streams)
{
	size_t keep = streams->kinds + (streams->nr - streams->kinds) / 2;

	/* The kinds have a bound of their own, and may be all that is left. */
	if (streams->bytes <= streams->max_bytes || streams->nr < 2 * streams->kinds + 16)
		return;
	if (!streams->is_partial)
		CALLOC_ARRAY(streams->forgotten,
			     FORGOTTEN_ROWS * FORGOTTEN_SLOTS * TR2_SIDE_NR);
	streams->is_partial = true;
	STABLE_QSORT(streams->items, streams->nr, compare_weights);
	while (streams->nr > keep)
		forget(streams, streams->items[--streams->nr]);
}

static void add_totals(struct tr2_flow *flow, const struct tr2_flow *more)
{
	flow->count += more->count;
	flow->cpu_us += more->cpu_us;
	flow->busy_us += more->busy_us;
	flow->core_wait_us += more->core_wait_us;
	flow->forgotten += more->forgotten;
	for (size_t i = 0; i < TR2_FLOW_SLOTS; i++)
		flow->squares[i] += more->squares[i];
}

const int64_t tr2_flow_slot_us[TR2_FLOW_SLOTS] = { 1000000, 60000000 };

void tr2_flow_add(struct tr2_flow *flow, const struct tr2_flow *one, int64_t end_us)
{
	add_totals(flow, one);
	for (size_t i = 0; i < TR2_FLOW_SLOTS; i++) {
		int64_t slot = end_us / tr2_flow_slot_us[i];

		/* A straggler counts for the slot that has just begun. */
		if (slot != flow->slot[i] && slot != flow->slot[i] - 1) {
			flow->slot[i] = slot;
			flow->in_slot[i] = 0;
		}

		/* That is the step from one square to the next. */
		flow->squares[i] += 2.0 * flow->in_slot[i]++ + 1;
	}
}

const struct tr2_spent *tr2_costs_find(const struct tr2_costs *costs,
				       const struct tr2_activity *activity,
				       const char *subject)
{
	for (size_t i = 0; i < costs->nr; i++)
		if (costs->spent[i].activity == activity &&
		    is_same(costs->spent[i].subject, subject))
			return &costs->spent[i];
	return NULL;
}

struct tr2_spent *tr2_streams_spent(struct tr2_streams *streams, struct tr2_costs *costs,
				    const struct tr2_activity *activity,
				    const char *subject)
{
	const struct tr2_spent *found = tr2_costs_find(costs, activity, subject);
	size_t subjects = 0;

	if (found)
		return costs->spent + (found - costs->spent);
	for (size_t i = 0; subject && i < costs->nr; i++)
		subjects += !!costs->spent[i].subject;
	if (subjects == MAX_SUBJECTS)
		return tr2_streams_spent(streams, costs, activity, NULL);

	/* ALLOC_GROW() would start with 24, and most streams need a few. */
	if (costs->nr == costs->alloc) {
		costs->alloc += 4;
		REALLOC_ARRAY(costs->spent, costs->alloc);
		streams->bytes += 4 * sizeof(*costs->spent);
	}
	streams->bytes += size_of(subject);
	costs->spent[costs->nr] = (struct tr2_spent){
		.activity = activity, .subject = xstrdup_or_null(subject)
	};
	return &costs->spent[costs->nr++];
}

/* This is the majority vote of Boyer and Moore. */
void tr2_streams_vote(struct tr2_streams *streams, char **leader, int64_t *lead,
		      const char *text)
{
	if (!text)
		return;
	if (is_same(*leader, text)) {
		++*lead;
	} else if (*lead) {
		--*lead;
	} else {
		streams->bytes += size_of(text);
		streams->bytes -= size_of(*leader);
		free(*leader);
		*leader = xstrdup(text);
		*lead = 1;
	}
}

static void merge_costs(struct tr2_streams *streams, struct tr2_costs *into,
			const struct tr2_costs *from, enum tr2_side side)
{
	into->count[side] += from->count[side];
	tr2_moments_merge(&into->cpu[side], &from->cpu[side]);
	tr2_moments_merge(&into->own[side], &from->own[side]);
	for (size_t i = 0; i < from->nr; i++) {
		const struct tr2_spent *more = &from->spent[i];
		struct tr2_spent *spent =
			tr2_streams_spent(streams, into, more->activity, more->subject);

		tr2_moments_merge(&spent->us[side], &more->us[side]);
		spent->cpu_us[side] += more->cpu_us[side];
	}
	for (size_t i = 0; i < TR2_ENDING_NR; i++)
		into->ended[i][side] += from->ended[i][side];
	into->refused[side] += from->refused[side];
	into->failed_cpu_us[side] += from->failed_cpu_us[side];
	tr2_streams_vote(streams, &into->error[side], &into->error_lead[side],
			 from->error[side]);
}

void tr2_streams_blur_key(const struct tr2_streams *streams, struct tr2_stream_key *key)
{
	if (streams->blurred & TR2_STREAMS_RPC)
		key->rpc = NULL;
	if (streams->blurred & TR2_STREAMS_REQUEST)
		key->request = NULL;
	if (streams->blurred & TR2_STREAMS_REPO && key->level != TR2_STREAM_REPO)
		key->repo = NULL;
}

void tr2_streams_blur(struct tr2_streams *streams, unsigned int what)
{
	streams->blurred = what;
	for (size_t i = 0; what && i < streams->nr; i++) {
		struct tr2_stream *stream = streams->items[i], *into;
		struct tr2_stream_key key = stream->key;

		tr2_streams_blur_key(streams, &key);
		into = tr2_streams_get(streams, &key);
		if (into == stream)
			continue;
		for (size_t side = 0; side < TR2_SIDE_NR; side++) {
			add_totals(&into->flow[side], &stream->flow[side]);
			stream->flow[side] = (struct tr2_flow){ 0 };
			if (stream->costs)
				merge_costs(streams, into->costs, stream->costs, side);
		}
	}
}

struct tr2_stream_key tr2_stream_key_at(const struct tr2_stream_key *key,
					enum tr2_stream_level level)
{
	struct tr2_stream_key wider = *key;

	wider.level = level;
	if (level == TR2_STREAM_REPO)
		wider.command = wider.request = wider.rpc = NULL;
	if (level == TR2_STREAM_KIND || level == TR2_STREAM_CALLER)
		wider.repo = NULL;
	if (level != TR2_STREAM_CALLER && level != TR2_STREAM_PAIR)
		wider.caller_key = wider.caller = NULL;
	return wider;
}

/* The stream of this level that has all the requests of `part`, or NULL. */
static struct tr2_stream *whole_of(const struct tr2_streams *streams,
				   const struct tr2_stream *part,
				   enum tr2_stream_level level)
{
	struct tr2_stream_key key = tr2_stream_key_at(&part->key, level);

	return tr2_streams_find(streams, &key);
}

static void prepend(struct tr2_stream **list, struct tr2_stream *stream)
{
	stream->next = *list;
	*list = stream;
}

static void link_stream(const struct tr2_streams *streams, struct tr2_stream *stream)
{
	stream->kind = whole_of(streams, stream, TR2_STREAM_KIND);
	stream->repo = whole_of(streams, stream, TR2_STREAM_REPO);
	if (stream->key.level == TR2_STREAM_PLACE) {
		prepend(&stream->kind->places, stream);
	} else if (stream->key.level == TR2_STREAM_CALLER) {
		prepend(&stream->kind->callers, stream);
	} else if (stream->key.level == TR2_STREAM_PAIR) {
		stream->caller = whole_of(streams, stream, TR2_STREAM_CALLER);
		stream->place = whole_of(streams, stream, TR2_STREAM_PLACE);
		if (stream->place)
			prepend(&stream->place->callers, stream);
	}
}

void tr2_streams_finish(struct tr2_streams *streams)
{
	/* Go backwards, so that the lists are in the order of the array. */
	for (size_t i = streams->nr; i--;) {
		struct tr2_stream *stream = streams->items[i];

		if (stream->flow[TR2_BEFORE].count || stream->flow[TR2_AFTER].count)
			link_stream(streams, stream);
	}
}
