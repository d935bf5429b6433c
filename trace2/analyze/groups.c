#include "git-compat-util.h"
#include "date.h"
#include "trace2/analyze/account.h"
#include "trace2/analyze/groups.h"
#include "trace2/read/facts.h"
#include "trace2/read/outcome.h"
#include "trace2/read/request.h"
#include "trace2/read/service.h"

/* Values are anybody's, so bound their memory as well as their number. */
#define MAX_VALUE_BYTES (8 * 1024 * 1024)

/* Each value starts with one of these. */
#define HAS_VALUE '='
#define NO_VALUE  '-'

static int compare_values(const void *data UNUSED,
			  const struct hashmap_entry *one,
			  const struct hashmap_entry *two,
			  const void *key UNUSED)
{
	const struct tr2_group *a = container_of(one, const struct tr2_group,
						 entry);
	const struct tr2_group *b = container_of(two, const struct tr2_group,
						 entry);

	return a->len != b->len || memcmp(a->values, b->values, a->len);
}

void tr2_groups_clear_measures(int64_t totals[TR2_GROUP_MEASURE_NR])
{
	for (size_t i = 0; i < TR2_GROUP_MEASURE_NR; i++)
		totals[i] = i == TR2_GROUP_COUNT ? 0 : TR2_UNKNOWN;
}

void tr2_groups_init(struct tr2_groups *groups)
{
	hashmap_init(&groups->map, compare_values, NULL, 0);
	strbuf_init(&groups->scratch, 0);
	tr2_groups_clear_measures(groups->all.total);
	tr2_groups_clear_measures(groups->merged.total);
}

/* A sid tells hosts apart by a hash of their names: "...Z-H<hash>-P<pid>". */
static bool add_host(struct strbuf *out, const char *sid)
{
	const char *host = strstr(tr2_sid_last_part(sid), "Z-");

	if (host)
		strbuf_add(out, host + 2, strcspn(host + 2, "-"));
	return host;
}

/* A server is given the folder of the repository, and a user the work tree. */
static bool add_repo(struct strbuf *out, const char *repo)
{
	size_t len;

	if (!repo)
		return false;
	if (!strip_suffix(repo, "/.git", &len) || !len)
		len = strlen(repo);
	strbuf_add(out, repo, len);
	return true;
}

static void add_time(struct strbuf *out, int64_t us, bool with_minute)
{
	time_t seconds = us / 1000000;
	struct tm tm = { 0 };

	gmtime_r(&seconds, &tm);
	strbuf_addf(out, "%04d-%02d-%02dT%02d:%02dZ", tm.tm_year + 1900,
		    tm.tm_mon + 1, tm.tm_mday, tm.tm_hour,
		    with_minute ? tm.tm_min : 0);
}

bool tr2_groups_add_value(struct strbuf *out, const struct tr2_command *command,
			  const char *key)
{
	const struct tr2_process *root = command->root;
	enum tr2_request_key request_key = tr2_request_key_parse(key);
	struct tr2_fact fact = { 0 };

	if (tr2_same_name(key, "host"))
		return add_host(out, root->sid);
	if (tr2_same_name(key, "hour") || tr2_same_name(key, "minute")) {
		add_time(out, root->node.start_us, *key == 'm');
		return true;
	}

	if (tr2_same_name(key, "repo"))
		return add_repo(out, tr2_facts_repo(root));

	if (tr2_same_name(key, "command")) {
		fact.text = tr2_command_name(command);
	} else if (tr2_same_name(key, "service")) {
		fact.text = command->service;
	} else if (tr2_same_name(key, "via")) {
		fact.text = command->service ? root->node.name : NULL;
	} else if (tr2_same_name(key, "outcome")) {
		fact.text = command->put_away ? TR2_OUTCOME_PUT_AWAY :
						tr2_outcome_name(tr2_service_outcome(command));
	} else if (tr2_same_name(key, "correlation_id")) {
		fact.text = command->correlation_id;
	} else if (request_key != TR2_REQUEST_KEY_NR) {
		fact.text = tr2_request_value(tr2_command_request(command), request_key);
	} else if (tr2_facts_get_below(root, key, &fact) && !fact.text) {
		strbuf_addf(out, "%" PRId64, fact.number);
		return true;
	}
	if (fact.text)
		strbuf_addstr(out, fact.text);
	return fact.text;
}

void tr2_groups_measure(const struct tr2_command *command,
			int64_t measures[TR2_GROUP_MEASURE_NR])
{
	const struct tr2_node *root = &command->root->node;
	int64_t peak = TR2_UNKNOWN;
	struct tr2_fact bytes;

	measures[TR2_GROUP_WALL] = root->wall_us;
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		if (node->kind == TR2_NODE_PROCESS &&
		    tr2_process_knows(node->process, TR2_TREE_MAX_RSS_KB))
			peak = tr2_max(peak,
				       node->process->usage[TR2_TREE_MAX_RSS_KB]);

	measures[TR2_GROUP_CPU] = command->cpu_us;
	measures[TR2_GROUP_BUSY] = command->busy_us;
	measures[TR2_GROUP_MEMORY] = peak;
	measures[TR2_GROUP_BYTES] =
		tr2_facts_get_below(command->root, "bytes", &bytes) ?
			bytes.number :
			TR2_UNKNOWN;
	measures[TR2_GROUP_COUNT] = 1;
}

void tr2_groups_measure_activity(const struct tr2_command *command,
				 const struct tr2_account_entry *entry,
				 int64_t measures[TR2_GROUP_MEASURE_NR])
{
	bool is_busy = entry->activity->kind != TR2_ACTIVITY_PERSON;

	measures[TR2_GROUP_CPU] = command->cpu_us < 0 ? TR2_UNKNOWN : entry->cpu_us;
	measures[TR2_GROUP_WALL] = entry->us;
	measures[TR2_GROUP_BUSY] = is_busy ? entry->us : 0;
	measures[TR2_GROUP_MEMORY] = TR2_UNKNOWN;
	measures[TR2_GROUP_BYTES] = TR2_UNKNOWN;
	measures[TR2_GROUP_COUNT] = 1;
}

void tr2_groups_add_measures(int64_t totals[TR2_GROUP_MEASURE_NR],
			     const int64_t measures[TR2_GROUP_MEASURE_NR])
{
	for (size_t i = 0; i < TR2_GROUP_MEASURE_NR; i++) {
		int64_t *total = &totals[i];

		if (i == TR2_GROUP_MEMORY || *total < 0)
			*total = tr2_max(*total, measures[i]);
		else if (measures[i] > 0)
			*total = tr2_sum(*total, measures[i]);
	}
}

static int compare_groups(const void *one, const void *two, void *data)
{
	const struct tr2_group *a = *(const struct tr2_group *const *)one;
	const struct tr2_group *b = *(const struct tr2_group *const *)two;
	const struct tr2_groups *groups = data;
	enum tr2_group_measure by = groups->sort_by;

	/* Event logs have no CPU time. */
	if (a->total[by] == b->total[by])
		by = TR2_GROUP_BUSY;
	if (a->total[by] != b->total[by])
		return a->total[by] < b->total[by] ? 1 : -1;
	return memcmp(a->values, b->values, a->len < b->len ? a->len : b->len);
}

void tr2_groups_finish(struct tr2_groups *groups)
{
	QSORT_S(groups->items, groups->nr, compare_groups, groups);
}

static void drop_last(struct tr2_groups *groups)
{
	struct tr2_group *group = groups->items[--groups->nr];

	hashmap_remove(&groups->map, &group->entry, NULL);
	groups->value_bytes -= group->len;
	tr2_spread_release(&group->busy);
	free(group);
}

static void merge_smaller_half(struct tr2_groups *groups)
{
	size_t keep = groups->nr / 2;

	tr2_groups_finish(groups);
	while (groups->nr > keep) {
		tr2_groups_add_measures(groups->merged.total,
					groups->items[groups->nr - 1]->total);
		drop_last(groups);
	}
}

static bool is_activity(const char *key)
{
	return tr2_same_name(key, "activity");
}

static bool add_key(struct strbuf *out, const struct tr2_groups *groups,
		    const struct tr2_command *command, const char *key)
{
	const char *of_root = NULL;

	if (groups->for_programs && tr2_same_name(key, "command"))
		of_root = command->root->node.name;
	else if (groups->for_programs && tr2_same_name(key, "outcome"))
		of_root = tr2_outcome_name(command->outcome);
	if (!of_root)
		return tr2_groups_add_value(out, command, key);
	strbuf_addstr(out, of_root);
	return true;
}

/* Put the values into `scratch`. `activity` is the value for that key, or NULL. */
static void spell_values(struct tr2_groups *groups, const struct tr2_command *command,
			 const char *activity)
{
	struct strbuf *values = &groups->scratch;

	strbuf_reset(values);
	for (size_t i = 0; i < groups->nr_keys; i++) {
		size_t start = values->len;

		strbuf_addch(values, HAS_VALUE);
		if (activity && is_activity(groups->keys[i])) {
			strbuf_addstr(values, activity);
			groups->seen[i] = true;
		} else if (add_key(values, groups, command, groups->keys[i])) {
			groups->seen[i] = true;
		} else {
			values->buf[start] = NO_VALUE;
		}
		strbuf_addch(values, '\0');
	}
}

/* Find or add the group for the values in `scratch`. */
static struct tr2_group *spelled_group(struct tr2_groups *groups)
{
	struct tr2_group key, *group;

	key.values = groups->scratch.buf;
	key.len = groups->scratch.len;
	hashmap_entry_init(&key.entry, tr2_hash(key.values, key.len, 0));
	group = hashmap_get_entry(&groups->map, &key, entry, NULL);
	if (group)
		return group;

	if (groups->nr == TR2_GROUPS_MAX || groups->value_bytes > MAX_VALUE_BYTES)
		merge_smaller_half(groups);
	FLEXPTR_ALLOC_MEM(group, values, key.values, key.len);
	group->entry = key.entry;
	group->len = key.len;
	tr2_groups_clear_measures(group->total);
	groups->value_bytes += key.len;
	hashmap_add(&groups->map, &group->entry);
	ALLOC_GROW(groups->items, groups->nr + 1, groups->alloc);
	groups->items[groups->nr++] = group;
	return group;
}

static void add_to(struct tr2_groups *groups, struct tr2_group *group,
		   const int64_t *measures)
{
	tr2_groups_add_measures(group->total, measures);
	tr2_spread_add(&group->busy, &groups->buckets, measures[TR2_GROUP_BUSY], 1);
}

/* A command counts for each of its activities, with the time that it gave to it. */
static void add_by_activity(struct tr2_groups *groups,
			    const struct tr2_command *command)
{
	struct tr2_account account;

	tr2_account_make(&account, command, NULL, NULL);
	for (size_t i = 0; i < account.nr; i++) {
		const struct tr2_account_entry *entry = &account.entries[i];
		int64_t measures[TR2_GROUP_MEASURE_NR];

		tr2_groups_measure_activity(command, entry, measures);
		spell_values(groups, command, entry->activity->name);
		add_to(groups, spelled_group(groups), measures);
	}
}

void tr2_groups_add_measured(struct tr2_groups *groups, const char *value,
			     const int64_t *measures)
{
	strbuf_reset(&groups->scratch);
	strbuf_addch(&groups->scratch, value ? HAS_VALUE : NO_VALUE);
	strbuf_add(&groups->scratch, value ? value : "", value ? strlen(value) + 1 : 1);
	groups->seen[0] |= !!value;
	tr2_groups_add_measures(groups->all.total, measures);
	add_to(groups, spelled_group(groups), measures);
}

void tr2_groups_catch_up(struct tr2_groups *groups, const struct tr2_group *earlier)
{
	static const char no_value[] = { NO_VALUE, '\0' };
	struct tr2_group *group;

	if (!earlier->total[TR2_GROUP_COUNT])
		return;
	strbuf_reset(&groups->scratch);
	strbuf_add(&groups->scratch, no_value, sizeof(no_value));
	group = spelled_group(groups);
	tr2_groups_add_measures(groups->all.total, earlier->total);
	tr2_groups_add_measures(group->total, earlier->total);
	tr2_spread_copy(&group->busy, &groups->buckets, &earlier->busy);
}

void tr2_groups_add(struct tr2_groups *groups, const struct tr2_command *command)
{
	int64_t measures[TR2_GROUP_MEASURE_NR];

	tr2_groups_measure(command, measures);
	tr2_groups_add_measures(groups->all.total, measures);
	for (size_t i = 0; i < groups->nr_keys; i++)
		if (is_activity(groups->keys[i])) {
			add_by_activity(groups, command);
			return;
		}
	spell_values(groups, command, NULL);
	add_to(groups, spelled_group(groups), measures);
}

void tr2_groups_release(struct tr2_groups *groups)
{
	while (groups->nr)
		drop_last(groups);
	free(groups->items);
	hashmap_clear(&groups->map);
	strbuf_release(&groups->scratch);
}

const char *tr2_group_value(const struct tr2_group *group, size_t index)
{
	const char *value = group->values;

	while (index--)
		value += strlen(value) + 1;
	return *value == HAS_VALUE ? value + 1 : NULL;
}
