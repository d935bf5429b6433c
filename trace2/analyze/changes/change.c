#include "git-compat-util.h"
#include "trace2/analyze/changes/change.h"

static void add_share(struct tr2_shares *shares, const char *name,
		      const struct tr2_stream *stream, double weight)
{
	struct strmap_entry *entry = strmap_get_entry(&shares->map, name);

	if (!entry) {
		strmap_put(&shares->map, name, xcalloc(1, sizeof(struct tr2_share)));
		entry = strmap_get_entry(&shares->map, name);
		*(struct tr2_share *)entry->value =
			(struct tr2_share){ .name = entry->key, .stream = stream };
	}
	((struct tr2_share *)entry->value)->weight += weight;
}

static void merge_shares(struct tr2_shares *into, struct tr2_shares *from)
{
	struct hashmap_iter iter;
	struct strmap_entry *entry;

	strmap_for_each_entry(&from->map, &iter, entry) {
		const struct tr2_share *share = entry->value;

		add_share(into, share->name, share->stream, share->weight);
	}
}

static int compare_shares(const void *one, const void *two)
{
	const struct tr2_share *a = *(const struct tr2_share *const *)one;
	const struct tr2_share *b = *(const struct tr2_share *const *)two;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return strcmp(a->name, b->name);
}

static void rank_shares(struct tr2_shares *shares)
{
	struct hashmap_iter iter;
	struct strmap_entry *entry;

	shares->nr = 0;
	shares->total = 0;
	strmap_for_each_entry(&shares->map, &iter, entry) {
		struct tr2_share *share = entry->value;

		if (share->weight <= 0)
			continue;
		ALLOC_GROW(shares->items, shares->nr + 1, shares->alloc);
		shares->items[shares->nr++] = share;
		shares->total += share->weight;
	}
	QSORT(shares->items, shares->nr, compare_shares);
}

static void release_shares(struct tr2_shares *shares)
{
	strmap_clear(&shares->map, 1);
	free(shares->items);
}

bool tr2_shares_have(const struct tr2_shares *shares, const char *name)
{
	const struct tr2_share *share = strmap_get((struct strmap *)&shares->map, name);

	return share && share->weight > 0;
}

const struct tr2_share *tr2_shares_main(const struct tr2_shares *shares)
{
	return shares->nr && shares->items[0]->weight > shares->total / 2 ?
		       shares->items[0] :
		       NULL;
}

void tr2_change_add_repo(struct tr2_change_entry *change, const struct tr2_stream *stream,
			 double weight)
{
	if (stream->key.repo)
		add_share(&change->repos, stream->key.repo,
			  stream->repo ? stream->repo : stream, weight);
}

void tr2_change_add_caller(struct tr2_change_entry *change, const struct tr2_stream *stream,
			   double weight)
{
	add_share(&change->callers, stream->key.caller, stream, weight);
}

void tr2_change_add_kind(struct tr2_change_entry *change, const struct tr2_stream *kind,
			 double weight)
{
	const struct tr2_stream_key *key = &kind->key;
	char *name = xstrfmt("%s\n%s\n%s", key->command, key->request ? key->request : "",
			     key->rpc ? key->rpc : "");

	add_share(&change->kinds, name, kind, weight);
	free(name);
}

struct tr2_change_entry *tr2_changes_add(struct tr2_changes *changes,
					 const struct tr2_change_entry *change)
{
	double weight = 1 + tr2_change_size(change->cost_us) +
			tr2_change_size(change->wait_us);
	struct tr2_change_entry *copy;

	DUP_ARRAY(copy, change, 1);
	copy->own_cost_us = change->cost_us;
	copy->own_wait_us = change->wait_us;
	strmap_init(&copy->repos.map);
	strmap_init(&copy->callers.map);
	strmap_init(&copy->kinds.map);
	if (change->stream)
		tr2_change_add_repo(copy, change->stream, weight);
	if (change->stream && change->stream->kind)
		tr2_change_add_kind(copy, change->stream->kind, weight);

	ALLOC_GROW(changes->items, changes->nr + 1, changes->alloc);
	changes->items[changes->nr++] = copy;
	ALLOC_GROW(changes->all, changes->all_nr + 1, changes->all_alloc);
	changes->all[changes->all_nr++] = copy;
	return copy;
}

void tr2_changes_release(struct tr2_changes *changes)
{
	for (size_t i = 0; i < changes->all_nr; i++) {
		struct tr2_change_entry *change = changes->all[i];

		if (!change->is_taken)
			tr2_change_drop(change);
		free(change);
	}
	free(changes->all);
	free(changes->items);
}

void tr2_change_drop(struct tr2_change_entry *change)
{
	release_shares(&change->repos);
	release_shares(&change->callers);
	release_shares(&change->kinds);
	change->is_taken = true;
}

static double own_size(const struct tr2_change_entry *change)
{
	return tr2_change_size(change->own_cost_us) + tr2_change_size(change->own_wait_us);
}

static void consider_effect(struct tr2_change_entry *lead, const struct tr2_change_entry *other)
{
	if (other && (other->type == TR2_CHANGE_COST || other->type == TR2_CHANGE_WAIT) &&
	    (!lead->effect || own_size(other) > own_size(lead->effect)))
		lead->effect = other;
}

void tr2_change_take(struct tr2_change_entry *lead, struct tr2_change_entry *other)
{
	lead->cost_us += other->cost_us;
	lead->wait_us += other->wait_us;
	merge_shares(&lead->repos, &other->repos);
	merge_shares(&lead->callers, &other->callers);
	if (lead->type != TR2_CHANGE_FAILURES || other->type == TR2_CHANGE_FAILURES)
		merge_shares(&lead->kinds, &other->kinds);
	consider_effect(lead, other);
	consider_effect(lead, other->effect);
	lead->traits |= other->traits;
	if (lead->type == other->type &&
	    (lead->type == TR2_CHANGE_REQUESTS || lead->type == TR2_CHANGE_FAILURES)) {
		for (size_t side = 0; side < TR2_SIDE_NR; side++) {
			lead->count[side] += other->count[side];
			lead->refused[side] += other->refused[side];
			lead->ended[side] += other->ended[side];
		}
		lead->expected += other->expected;
	}
	tr2_change_drop(other);
}

static int compare_sizes(double a, double b)
{
	return (tr2_change_size(a) < tr2_change_size(b)) -
	       (tr2_change_size(a) > tr2_change_size(b));
}

static int compare_changes(const void *one, const void *two)
{
	const struct tr2_change_entry *a = *(const struct tr2_change_entry *const *)one;
	const struct tr2_change_entry *b = *(const struct tr2_change_entry *const *)two;
	int order = compare_sizes(a->cost_us, b->cost_us);

	if (!order)
		order = compare_sizes(a->wait_us, b->wait_us);
	return order ? order : b->is_worse - a->is_worse;
}

void tr2_changes_sort(struct tr2_changes *changes)
{
	size_t nr = 0;

	for (size_t i = 0; i < changes->nr; i++) {
		struct tr2_change_entry *change = changes->items[i];

		if (change->is_taken)
			continue;
		rank_shares(&change->repos);
		rank_shares(&change->callers);
		rank_shares(&change->kinds);
		changes->items[nr++] = change;
	}
	changes->nr = nr;
	STABLE_QSORT(changes->items, changes->nr, compare_changes);
}

struct cluster {
	struct tr2_change_entry *lead;
	size_t nr;
};

/* A change of state or a wait says more than the costs that come with it. */
static bool leads_better(const struct tr2_change_entry *change, const struct tr2_change_entry *lead)
{
	if (lead->type != change->type)
		return lead->type == TR2_CHANGE_COST;
	return change->type == TR2_CHANGE_WAIT &&
	       compare_sizes(change->wait_us, lead->wait_us) < 0;
}

void tr2_changes_merge(struct tr2_changes *changes, tr2_change_key_fn *key, size_t at_least)
{
	struct strmap map = STRMAP_INIT;
	struct strbuf text = STRBUF_INIT;
	struct cluster **groups;

	tr2_changes_sort(changes);
	CALLOC_ARRAY(groups, changes->nr);
	for (size_t i = 0; i < changes->nr; i++) {
		struct tr2_change_entry *change = changes->items[i];

		strbuf_reset(&text);
		strbuf_addch(&text, change->is_worse ? '+' : '-');
		if (!key(&text, change))
			continue;
		groups[i] = strmap_get(&map, text.buf);
		if (!groups[i]) {
			CALLOC_ARRAY(groups[i], 1);
			strmap_put(&map, text.buf, groups[i]);
		}
		if (!groups[i]->nr++ || leads_better(change, groups[i]->lead))
			groups[i]->lead = change;
	}
	for (size_t i = 0; i < changes->nr; i++)
		if (groups[i] && groups[i]->nr >= at_least &&
		    groups[i]->lead != changes->items[i])
			tr2_change_take(groups[i]->lead, changes->items[i]);
	free(groups);
	strmap_clear(&map, 1);
	strbuf_release(&text);
	tr2_changes_sort(changes);
}

double tr2_changes_cost(const struct tr2_changes *changes, const struct tr2_flow *flow)
{
	return changes->by_cpu ? flow->cpu_us : flow->busy_us;
}

double tr2_changes_least_burst(const struct tr2_changes *changes)
{
	return changes->scale.is_exact ? 0.2 : 1;
}

bool tr2_changes_are_hasty(const struct tr2_changes *changes)
{
	return changes->scale.is_short;
}
