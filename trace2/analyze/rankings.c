#include "git-compat-util.h"
#include "trace2/analyze/rankings.h"

#define BATCH_COMMANDS 8192
#define BATCH_BYTES    ((size_t)2 * 1024 * 1024)

const char *const tr2_rankings_keys[TR2_RANKINGS_KEYS] = {
	"project", "repo", "rpc", "command", "request", "user", "address", "outcome"
};

struct tr2_rankings_waiting {
	struct tr2_series_entry entry;
	int64_t time_us;
	bool has_value[TR2_RANKINGS_KEYS];
};

void tr2_rankings_init(struct tr2_rankings *rankings)
{
	memset(rankings, 0, sizeof(*rankings));
	for (size_t key = 0; key < TR2_RANKINGS_KEYS; key++) {
		rankings->keys[key] = tr2_rankings_keys[key];
		rankings->groups[key].keys = &rankings->keys[key];
		rankings->groups[key].nr_keys = 1;
		tr2_groups_init(&rankings->groups[key]);
		strbuf_init(&rankings->values[key], 0);
	}
	tr2_groups_clear_measures(rankings->all.total);
	ALLOC_ARRAY(rankings->batch, BATCH_COMMANDS);
}

static void rank_by(struct tr2_rankings *rankings, size_t key)
{
	const char *next_value = rankings->values[key].buf;

	for (size_t i = 0; i < rankings->nr_waiting; i++) {
		const struct tr2_rankings_waiting *waiting = &rankings->batch[i];
		const char *value = waiting->has_value[key] ? next_value : NULL;
		struct tr2_series_slice *slice =
			tr2_series_at(&rankings->series, waiting->time_us);

		if (value)
			next_value += strlen(value) + 1;
		tr2_groups_add_measured(&rankings->groups[key], value,
					waiting->entry.measures);
		tr2_series_add_name(&slice->keys[key], value, &waiting->entry);
	}
	strbuf_reset(&rankings->values[key]);
}

static void rank_batch(struct tr2_rankings *rankings)
{
	for (size_t key = 0; key < TR2_RANKINGS_KEYS; key++)
		if (rankings->groups[key].seen[0])
			rank_by(rankings, key);
	rankings->nr_waiting = rankings->value_bytes = 0;
}

/*
 * Most inputs lack several keys altogether, and those cost next to nothing until
 * a command has a value. All commands before that one have had none.
 */
static void begin_key(struct tr2_rankings *rankings, size_t key)
{
	tr2_groups_catch_up(&rankings->groups[key], &rankings->all);
	tr2_series_catch_up(&rankings->series, key);
	rankings->groups[key].seen[0] = true;
}

static void begin_new_keys(struct tr2_rankings *rankings, const struct tr2_command *command)
{
	for (size_t key = 0; key < TR2_RANKINGS_KEYS; key++) {
		struct strbuf *values = &rankings->values[key];

		if (rankings->groups[key].seen[0] ||
		    !tr2_groups_add_value(values, command, tr2_rankings_keys[key]))
			continue;
		strbuf_reset(values);
		rank_batch(rankings);
		begin_key(rankings, key);
	}
}

static void note_values(struct tr2_rankings *rankings, const struct tr2_command *command,
			bool *has_value)
{
	for (size_t key = 0; key < TR2_RANKINGS_KEYS; key++) {
		struct strbuf *values = &rankings->values[key];
		size_t start = values->len;

		has_value[key] = rankings->groups[key].seen[0] &&
				 tr2_groups_add_value(values, command, tr2_rankings_keys[key]);
		if (has_value[key])
			strbuf_addch(values, '\0');
		rankings->value_bytes += values->len - start;
	}
}

static void add_activities(struct tr2_series_names *names,
			   const struct tr2_command *command,
			   const struct tr2_account *account)
{
	for (size_t i = 0; i < account->nr; i++) {
		struct tr2_series_entry entry = { 0 };

		tr2_groups_measure_activity(command, &account->entries[i], entry.measures);
		tr2_series_add_name(names, account->entries[i].activity->name, &entry);
	}
}

void tr2_rankings_add(struct tr2_rankings *rankings, const struct tr2_command *command,
		      const struct tr2_account *account, bool failed)
{
	struct tr2_rankings_waiting *waiting;
	struct tr2_series_slice *slice;

	if (rankings->nr_waiting == BATCH_COMMANDS || rankings->value_bytes > BATCH_BYTES)
		rank_batch(rankings);
	begin_new_keys(rankings, command);

	waiting = &rankings->batch[rankings->nr_waiting++];
	waiting->time_us = command->root->node.start_us;
	waiting->entry.failed = failed;
	tr2_groups_measure(command, waiting->entry.measures);
	note_values(rankings, command, waiting->has_value);

	tr2_groups_add_measures(rankings->all.total, waiting->entry.measures);
	tr2_spread_add(&rankings->all.busy, &rankings->buckets, command->busy_us, 1);
	slice = tr2_series_add(&rankings->series, waiting->time_us, &waiting->entry);
	add_activities(&slice->keys[TR2_RANKINGS_KEYS], command, account);
}

void tr2_rankings_finish(struct tr2_rankings *rankings)
{
	rank_batch(rankings);
	for (size_t key = 0; key < TR2_RANKINGS_KEYS; key++)
		tr2_groups_finish(&rankings->groups[key]);
	tr2_series_finish(&rankings->series);
}

void tr2_rankings_release(struct tr2_rankings *rankings)
{
	for (size_t key = 0; key < TR2_RANKINGS_KEYS; key++) {
		tr2_groups_release(&rankings->groups[key]);
		strbuf_release(&rankings->values[key]);
	}
	tr2_series_release(&rankings->series);
	tr2_spread_release(&rankings->all.busy);
	free(rankings->batch);
}
