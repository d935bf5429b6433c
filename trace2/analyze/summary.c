#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/analyze/summary.h"
#include "trace2/read/facts.h"

/* Names are anybody's, so bound their memory as well as their number. */
#define MAX_POOL (4 * 1024 * 1024)

static int compare_rows(const void *data UNUSED,
			const struct hashmap_entry *one,
			const struct hashmap_entry *two, const void *key UNUSED)
{
	const struct tr2_summary_row *a =
		container_of(one, const struct tr2_summary_row, entry);
	const struct tr2_summary_row *b =
		container_of(two, const struct tr2_summary_row, entry);

	return a->command != b->command || a->kind != b->kind ||
	       strcmp(a->name, b->name);
}

void tr2_summary_init(struct tr2_summary *summary, size_t slowest)
{
	memset(summary, 0, sizeof(*summary));
	hashmap_init(&summary->map, compare_rows, NULL, 0);
	mem_pool_init(&summary->pool, 0);
	summary->slowest_max = slowest;
	summary->cpu_us = TR2_UNKNOWN;
	for (size_t i = 0; i < TR2_MEASURE_NR; i++)
		CALLOC_ARRAY(summary->rankings[i].slowest, slowest);
}

static void release_slow(struct tr2_summary_slow *slow)
{
	free(slow->name);
	free(slow->sid);
	free(slow->repo);
}

void tr2_summary_release(struct tr2_summary *summary)
{
	for (size_t i = 0; i < summary->nr; i++)
		tr2_spread_release(&summary->rows[i]->spread);
	for (size_t by = 0; by < TR2_MEASURE_NR; by++) {
		for (size_t i = 0; i < summary->rankings[by].nr; i++)
			release_slow(&summary->rankings[by].slowest[i]);
		free(summary->rankings[by].slowest);
	}
	free(summary->rows);
	hashmap_clear(&summary->map);
	mem_pool_discard(&summary->pool, 0);
}

static struct tr2_summary_row *find_row(const struct tr2_summary *summary,
					struct tr2_summary_row *key)
{
	hashmap_entry_init(&key->entry,
			   tr2_hash(key->name, strlen(key->name),
				    key->command ? key->command->entry.hash :
						   0));
	return hashmap_get_entry(&summary->map, key, entry, NULL);
}

struct tr2_summary_row *tr2_summary_find(const struct tr2_summary *summary,
					 const struct tr2_summary_row *like)
{
	struct tr2_summary_row key = *like;

	if (like->command) {
		key.command = tr2_summary_find(summary, like->command);
		if (!key.command)
			return NULL;
	}
	return find_row(summary, &key);
}

static struct tr2_summary_row *get_row(struct tr2_summary *summary,
				       struct tr2_summary_row *command,
				       int kind, const char *name)
{
	static const char other[] = "(other)";
	struct tr2_summary_row key, *row;

	key.command = command;
	key.kind = kind;
	key.name = name;
	row = find_row(summary, &key);
	if (row)
		return row;
	if (name != other && (summary->nr >= TR2_SUMMARY_MAX_ROWS ||
			      summary->pool.pool_alloc > MAX_POOL))
		return get_row(summary, command, kind, other);

	row = mem_pool_calloc(&summary->pool, 1, sizeof(*row));
	row->entry = key.entry;
	row->command = command;
	row->kind = kind;
	row->name = mem_pool_strdup(&summary->pool, name);
	row->column[TR2_COLUMN_CPU] = TR2_UNKNOWN;
	hashmap_add(&summary->map, &row->entry);
	ALLOC_GROW(summary->rows, summary->nr + 1, summary->alloc);
	summary->rows[summary->nr++] = row;
	return row;
}

static void add_value(struct tr2_summary *summary, struct tr2_summary_row *row,
		      int64_t value, int64_t weight)
{
	tr2_spread_add(&row->spread, &summary->buckets, value, weight);
}

static void add_to(struct tr2_summary_row *row, enum tr2_summary_column column,
		   int64_t value)
{
	row->column[column] = tr2_sum(tr2_max(row->column[column], 0), value);
}

static void add_node(struct tr2_summary *summary, struct tr2_summary_row *row,
		     const struct tr2_node *node)
{
	int64_t rest = node->count - 2;

	/* Of folded repeats we have the extremes, and the mean of the rest. */
	add_value(summary, row, node->max_us, node->count > 0);
	if (rest >= 0)
		add_value(summary, row, node->min_us, 1);
	if (rest > 0)
		add_value(summary, row,
			  tr2_max(node->wall_us - node->min_us - node->max_us,
				  0) /
				  rest,
			  rest);

	add_to(row, TR2_COLUMN_TOTAL, node->wall_us);
	add_to(row, TR2_COLUMN_SELF, node->self_us);
	if (node->kind == TR2_NODE_PROCESS) {
		add_to(row, TR2_COLUMN_BUSY, node->process->busy_us);
		row->outcomes[node->process->outcome]++;
		row->put_away[node->process->outcome] += node->process->put_away;
		for (size_t i = 0; node->states && i < TR2_STATE_NR; i++)
			row->states_us[i] = tr2_sum(row->states_us[i],
						    node->states->us[i]);
	} else {
		add_to(row, TR2_COLUMN_BUSY, node->wall_us);
	}
	if (node->cpu_us >= 0)
		add_to(row, TR2_COLUMN_CPU, node->cpu_us);
	if (node->kind != TR2_NODE_PROCESS)
		add_to(row, TR2_COLUMN_FAILED,
		       node->spawn ? node->spawn->failed : node->unfinished);
	else if (tr2_process_killed(node->process))
		row->column[TR2_COLUMN_KILLED]++;
	else
		row->column[TR2_COLUMN_FAILED] +=
			tr2_process_failed(node->process);
}

/* A key may be on many nodes, so its first time is known only afterwards. */
static void add_datum(struct tr2_summary *summary, struct tr2_summary_row *row,
		      const struct tr2_process *process, int64_t time_us)
{
	int64_t wall = tr2_max(process->node.wall_us, 1);
	int64_t offset = tr2_min(tr2_max(time_us - process->node.start_us, 0),
				 wall);
	int64_t share = 1e6 * offset / wall;

	if (row->seen_in == process && row->seen_at == summary->commands) {
		row->earliest = tr2_min(row->earliest, share);
		return;
	}
	add_value(summary, row, row->earliest, !!row->seen_in);
	row->seen_in = process;
	row->seen_at = summary->commands;
	row->earliest = share;
}

struct fact_rows {
	struct tr2_summary *summary;
	struct tr2_summary_row *command;
};

static void add_fact(const struct tr2_fact *fact, void *data)
{
	const struct fact_rows *rows = data;
	struct tr2_summary_row *row;
	char *name;

	/* These differ between any two commands. */
	if (!strcmp(fact->name, tr2_facts_name(TRACE2_FACT_FINGERPRINT)) ||
	    !strcmp(fact->name, tr2_facts_name(TRACE2_FACT_CORRELATION_ID)))
		return;
	name = fact->text ? xstrfmt("%s=%s", fact->name, fact->text) :
			    xstrdup(fact->name);
	row = get_row(rows->summary, rows->command,
		      fact->text ? TR2_ROW_WORD : TR2_ROW_NUMBER, name);
	add_value(rows->summary, row, 0, 1);
	add_to(row, TR2_COLUMN_TOTAL, fact->number);
	free(name);
}

static void add_facts(struct fact_rows *rows, const struct tr2_node *node)
{
	if (node->kind == TR2_NODE_PROCESS)
		tr2_facts_each(node->process, add_fact, rows);
	for (const struct tr2_datum *d = node->data; d; d = d->next) {
		struct tr2_fact choice = { .name = d->name, .text = d->text };

		if (tr2_datum_is_choice(d))
			add_fact(&choice, rows);
	}
}

static void add_slow(struct tr2_summary *summary,
		     const struct tr2_command *command,
		     enum tr2_summary_measure by)
{
	const struct tr2_process *root = command->root;
	struct tr2_summary_ranking *ranking = &summary->rankings[by];
	struct tr2_summary_slow *slowest = ranking->slowest;
	struct tr2_summary_slow new = {
		.start_us = root->node.start_us,
		.us = { root->node.wall_us, command->busy_us, command->cpu_us },
		.outcome = command->outcome,
		.failed = command->failed,
		.put_away = command->put_away,
		.service = command->service,
	};
	size_t i = ranking->nr;

	if (new.us[by] < 0)
		return;
	if (i < summary->slowest_max)
		ranking->nr++;
	else if (i && slowest[i - 1].us[by] < new.us[by])
		release_slow(&slowest[--i]);
	else
		return;

	for (; i && slowest[i - 1].us[by] < new.us[by]; i--)
		slowest[i] = slowest[i - 1];
	new.name = xstrdup(root->node.name);
	new.sid = xstrdup(root->sid);
	new.repo = xstrdup_or_null(tr2_command_repo(command));
	slowest[i] = new;
}

void tr2_summary_add(struct tr2_summary *summary,
		     const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;
	const struct tr2_process *process = NULL;
	struct tr2_summary_row *row = NULL;

	summary->commands++;
	summary->failed += command->failed;
	summary->put_away += command->put_away;
	if (command->cpu_us >= 0)
		summary->cpu_us = tr2_sum(tr2_max(summary->cpu_us, 0),
					  command->cpu_us);
	summary->outcomes[command->outcome]++;
	for (enum tr2_summary_measure by = 0; by < TR2_MEASURE_NR; by++)
		add_slow(summary, command, by);
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		if (node->spawn && node->spawn->transparent)
			continue;
		if (!row || process != node->process) {
			process = node->process;
			row = get_row(summary, NULL, TR2_NODE_PROCESS,
				      process->node.name);
		}
		add_node(summary,
			 node->kind == TR2_NODE_PROCESS ?
				 row :
				 get_row(summary, row, node->kind, node->name),
			 node);
		for (const struct tr2_datum *datum = node->data;
		     datum && !summary->without_data; datum = datum->next)
			add_datum(summary,
				  get_row(summary, row, TR2_ROW_DATUM,
					  datum->name),
				  process, datum->time_us);
		if (summary->with_facts)
			add_facts(&(struct fact_rows){ summary, row }, node);
	}
}

void tr2_summary_finish(struct tr2_summary *summary)
{
	static const unsigned char percents[] = { 50, 95, 99 };

	for (size_t i = 0; i < summary->nr; i++) {
		struct tr2_summary_row *row = summary->rows[i];

		add_value(summary, row, row->earliest, !!row->seen_in);
		row->seen_in = NULL;
		row->column[TR2_COLUMN_COUNT] = row->spread.count;
		row->column[TR2_COLUMN_MAX] = row->spread.max;
		for (size_t j = 0; j < ARRAY_SIZE(percents); j++)
			row->column[TR2_COLUMN_P50 + j] =
				tr2_spread_percentile(&row->spread, percents[j]);
	}
}
