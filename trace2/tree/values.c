#include "git-compat-util.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/values.h"

/* Leave the totals of the process room, however many threads there were. */
#define METERS_FOR_TOTALS 64

static struct tr2_values_datum all_data[1 + TR2_TREE_MAX_DATA];
static struct tr2_values_meter all_meters[TR2_TREE_MAX_METERS];

/* Few processes have any of these, so they do without the pool. */
static struct {
	struct tr2_tree_string params[TR2_TREE_MAX_PARAMS];
	struct tr2_values_error errors[TR2_TREE_MAX_ERRORS];
} rare;

/* Only what reads back as the same text counts: not "007", "-0" or "+1". */
static bool parse_number(const char *text, int64_t *number)
{
	const char *digits = text + (*text == '-'), *p;
	int64_t value = 0;

	for (p = digits; isdigit(*p) && p - digits < TR2_TREE_MAX_DIGITS; p++)
		value = value * 10 + (*p - '0');
	if (*p || p == digits || (*digits == '0' && p != text + 1))
		return false;
	*number = *text == '-' ? -value : value;
	return true;
}

/* A value that changes all the time must not use up the tree's text. */
static int set_text(struct tr2_tree *tree, struct tr2_values_datum *datum,
		    const char *name, const char *value)
{
	char buf[TR2_TREE_MAX_STRING];
	struct tr2_text text = TR2_TEXT_INIT(buf);

	tr2_text_add_string(&text, name, value);
	if (text.len == datum->text.len &&
	    !memcmp(tree->text + datum->text.offset, buf, text.len))
		return 0;
	datum->edition++;
	if (text.len <= datum->text_room) {
		memcpy(tree->text + datum->text.offset, buf, text.len);
		datum->text.len = text.len;
		return 0;
	}
	if (tr2_tree_store(tree, &datum->text, &text))
		return -1;
	datum->text_room = text.len;
	return 0;
}

static int set_value(struct tr2_tree *tree, struct tr2_values_datum *datum,
		     const char *name, const char *value)
{
	int64_t number = 0;
	bool is_number = parse_number(value, &number);
	bool had_sum = datum->has_sum;

	if (!is_number && set_text(tree, datum, name, value))
		return -1;
	if (!is_number || (number > 0 ? datum->sum > INT64_MAX - number :
					datum->sum < INT64_MIN - number))
		datum->has_sum = false;
	else
		datum->sum += number;
	if (is_number != datum->is_number || had_sum != datum->has_sum)
		datum->edition++;
	datum->is_number = is_number;
	datum->number = number;
	datum->count++;
	return 0;
}

/* Return the index of the datum, or 0. */
static uint16_t add_datum(struct tr2_tree *tree, struct tr2_values *values,
			  uint16_t node, uint64_t now, const char *category,
			  const char *name, const char *value)
{
	uint64_t key = tr2_tree_key(tr2_tree_key(node, category), name);
	uint16_t *bucket = &values->buckets[key % TR2_TREE_BUCKETS];
	struct tr2_values_datum new = {
		.key = key,
		.time = now,
		.node = node,
		.next_in_bucket = *bucket,
		.has_sum = true,
	};
	int index;

	for (uint16_t at = *bucket; at; at = values->data[at].next_in_bucket)
		if (values->data[at].key == key)
			return set_value(tree, &values->data[at], name, value) ? 0 : at;

	if (values->nr_data == TR2_TREE_MAX_DATA)
		return 0;
	index = tr2_tree_category(tree, category);
	if (index < 0 ||
	    tr2_tree_store_string(tree, &new.name, NULL, name) ||
	    set_value(tree, &new, name, value))
		return 0;
	new.category = index;
	TR2_POOL_GROW(values->data, values->nr_data + 2, values->data_alloc,
		      all_data);
	values->data[values->nr_data + 1] = new;
	*bucket = ++values->nr_data;
	return *bucket;
}

const struct tr2_values_datum *
tr2_values_add_datum(struct tr2_tree *tree, struct tr2_values *values,
		     uint16_t node, uint64_t now, const char *category,
		     const char *name, const char *value)
{
	uint16_t at = add_datum(tree, values, node, now, category, name,
				value ? value : "");

	if (!at)
		tree->dropped[TR2_DROPPED_DATA]++;
	return at ? &values->data[at] : NULL;
}

void tr2_values_add_error(struct tr2_tree *tree, struct tr2_values *values,
			  uint16_t node, uint64_t now, const char *message)
{
	struct tr2_values_error *error;
	struct tr2_text text = { .size = sizeof(error->text) };

	/* The last error is the one that the process died of. */
	if (values->nr_errors == TR2_TREE_MAX_ERRORS) {
		values->nr_errors--;
		tree->dropped[TR2_DROPPED_ERRORS]++;
	}
	values->errors = rare.errors;
	error = &values->errors[values->nr_errors];
	text.buf = error->text;
	tr2_text_add_string(&text, NULL, message);
	error->len = text.len;
	error->node = node;
	error->time = now;
	values->nr_errors++;
}

void tr2_values_add_param(struct tr2_tree *tree, struct tr2_values *values,
			  const char *scope, const char *key, const char *value)
{
	char buf[3 * TR2_TREE_MAX_STRING + sizeof("[,,]")];
	struct tr2_text text = TR2_TEXT_INIT(buf);

	tr2_text_add_raw(&text, "[");
	tr2_text_put_string(&text, NULL, scope);
	tr2_text_put_string(&text, NULL, key);
	if (value)
		tr2_text_put_string(&text, key, value);
	else
		tr2_text_put(&text, "null");
	tr2_text_add_raw(&text, "]");

	values->params = rare.params;
	if (values->nr_params < TR2_TREE_MAX_PARAMS &&
	    !tr2_tree_store(tree, &values->params[values->nr_params], &text))
		values->nr_params++;
	else
		tree->dropped[TR2_DROPPED_PARAMS]++;
}

struct tr2_values_meter tr2_values_timer(const struct tr2_timer_metadata *meta,
					 const struct tr2_timer *timer)
{
	struct tr2_values_meter meter = {
		.metadata = meta,
		.category = meta->category,
		.name = meta->name,
		.count = timer->interval_count,
		.total_ns = timer->total_ns,
		.min_ns = timer->min_ns,
		.max_ns = timer->max_ns,
		.is_timer = true,
		.running = timer->recursion_count,
	};

	return meter;
}

struct tr2_values_meter tr2_values_counter(const struct tr2_counter_metadata
						   *meta,
					   const struct tr2_counter *counter)
{
	struct tr2_values_meter meter = {
		.metadata = meta,
		.category = meta->category,
		.name = meta->name,
		.count = counter->value,
	};

	return meter;
}

static void merge_meter(struct tr2_values_meter *old,
			const struct tr2_values_meter *new)
{
	old->count = new->count + (new->node ? old->count : 0);
	old->running = new->running;
	old->total_ns = new->total_ns + (new->node ? old->total_ns : 0);
	if (new->min_ns < old->min_ns || !new->node)
		old->min_ns = new->min_ns;
	if (new->max_ns > old->max_ns)
		old->max_ns = new->max_ns;
}

void tr2_values_add_meter(struct tr2_tree *tree, struct tr2_values *values,
			  const struct tr2_values_meter *meter)
{
	size_t limit = TR2_TREE_MAX_METERS -
		       (meter->node ? METERS_FOR_TOTALS : 0);
	size_t i;
	int index;

	for (i = 0; i < values->nr_meters; i++) {
		struct tr2_values_meter *old = &values->meters[i];

		if (old->node == meter->node &&
		    old->is_timer == meter->is_timer &&
		    !strcmp(old->name, meter->name) &&
		    !strcmp(old->category, meter->category)) {
			merge_meter(old, meter);
			return;
		}
	}

	index = i < limit ? tr2_tree_category(tree, meter->category) : -1;
	if (index < 0) {
		tree->dropped[TR2_DROPPED_DATA]++;
		return;
	}
	TR2_POOL_GROW(values->meters, i + 1, values->meters_alloc, all_meters);
	values->meters[i] = *meter;
	values->meters[i].category_index = index;
	values->nr_meters++;
}

void tr2_values_resume(struct tr2_values *values)
{
	size_t kept = 0;

	for (size_t i = 0; i < values->nr_meters; i++) {
		struct tr2_values_meter *meter = &values->meters[i];

		meter->count_before = meter->count;
		meter->total_ns_before = meter->total_ns;
		if (!meter->node)
			values->meters[kept++] = *meter;
	}
	values->nr_meters = kept;
	values->nr_data = values->nr_errors = values->nr_params = 0;
	memset(values->buckets, 0, sizeof(values->buckets));
}
