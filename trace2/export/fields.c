#include "git-compat-util.h"
#include "json-writer.h"
#include "mem-pool.h"
#include "strmap.h"
#include "trace2/analyze/clues.h"
#include "trace2/analyze/groups.h"
#include "trace2/analyze/pack_stats.h"
#include "trace2/export/flat.h"
#include "trace2/export/spans.h"
#include "trace2/export/formats.h"
#include "trace2/export/jw.h"
#include "trace2/read/facts.h"
#include "trace2/read/outcome.h"
#include "trace2/read/request.h"

/*
 * One flat object for a command. As in Gitaly's log, a field is the sum over
 * all processes, and those of pack-objects are spelled unlike the others.
 */

struct field {
	struct field *next;
	const char *name;
	struct tr2_flat_value value;
};

struct line {
	struct mem_pool pool;
	struct strmap by_name;
	struct field *first, **last;
	int children;
};

/* A log index has a column for each name, so only a server's work gets any. */
static const char categories[][16] = {
	"bitmap/", "index-pack/", "ls-refs/", "pack-objects/", "receive-pack/",
	"serve/", "unpack-objects/", "upload-pack/"
};

static struct field *field(struct line *line, const char *name)
{
	struct field *f = strmap_get(&line->by_name, name);

	if (!f) {
		f = mem_pool_calloc(&line->pool, 1, sizeof(*f));
		f->name = name;
		*line->last = f;
		line->last = &f->next;
		strmap_put(&line->by_name, name, f);
	}
	return f;
}

static void add(struct line *line, const char *name, int64_t number)
{
	struct field *f = field(line, name);

	f->value.number = tr2_sum(f->value.number, number);
}

static void set(struct line *line, const char *name, const char *text)
{
	if (text)
		field(line, name)->value = TR2_FLAT_FROM_TEXT(text);
}

static bool is_pack_objects(const char *name)
{
	return starts_with(name, "pack-objects/");
}

static bool has_fields(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++)
		if (starts_with(name, categories[i]))
			return true;
	return false;
}

/* "<category>/<rest>" becomes "<category>.<rest><suffix>". */
static const char *name_for(struct line *line, const char *name,
			    const char *suffix)
{
	char *out = mem_pool_strfmt(&line->pool, "%s%s", name, suffix);
	char separator = is_pack_objects(name) ? '_' : '-';

	for (char *p = out; *p; p++)
		*p = isalnum(*p) ? tolower(*p) : separator;
	if (strpbrk(name, "/:"))
		out[strcspn(name, "/:")] = '.';
	return out;
}

static void add_time(struct line *line, const char *name, int64_t us)
{
	if (is_pack_objects(name))
		add(line, name_for(line, name, "_ms"), us / 1000);
	else
		add(line, name_for(line, name, "-us"), us);
}

static const char *join(struct line *line, const char **argv)
{
	struct strbuf text = STRBUF_INIT;
	const char *copy;

	for (size_t i = 0; argv[i]; i++)
		strbuf_addf(&text, "%s%s", i ? " " : "", argv[i]);
	copy = mem_pool_strdup(&line->pool, text.buf);
	strbuf_release(&text);
	return copy;
}

static bool is_in_receive_pack(const struct tr2_node *node)
{
	for (; node; node = node->process->node.parent)
		if (!strcmp(node->process->node.name, "receive-pack"))
			return true;
	return false;
}

static void add_child(struct line *line, const struct tr2_node *node)
{
	const char *command;
	int n;

	if (node->spawn->is_hook && starts_with(node->name, "hook:")) {
		add_time(line, node->name, node->wall_us);
		if (node->cpu_us >= 0)
			add(line, name_for(line, node->name, "-cpu-us"),
			    node->cpu_us);
	}
	if (!is_in_receive_pack(node))
		return;

	n = line->children++;
	command = join(line, node->spawn->argv);
	if (*command == '/')
		command = strrchr(node->spawn->argv[0], '/') -
			  node->spawn->argv[0] + command + 1;
	set(line,
	    mem_pool_strfmt(&line->pool,
			    "receive-pack.child-process.%d.command", n),
	    command);
	add(line,
	    mem_pool_strfmt(&line->pool,
			    "receive-pack.child-process.%d.time-us", n),
	    node->wall_us);
}

static void add_process(struct line *line, const struct tr2_process *process)
{
	int64_t stats[TR2_PACK_STATS_NR];

	add(line, "processes", 1);
	if (tr2_process_knows(process, TR2_TREE_MAX_RSS_KB)) {
		struct field *memory = field(line, "max_rss_kb");

		memory->value.number =
			tr2_max(memory->value.number,
				process->usage[TR2_TREE_MAX_RSS_KB]);
	}
	if (process->has_usage) {
		add(line, "user_us", process->usage[TR2_TREE_USER_US]);
		add(line, "sys_us", process->usage[TR2_TREE_SYS_US]);
	}

	for (size_t i = 0; process->node.states && i < TR2_STATE_NR; i++)
		add(line,
		    mem_pool_strfmt(&line->pool, "states.%s_us",
				    tr2_state_names[i]),
		    process->node.states->us[i]);

	tr2_pack_stats_get(process, stats);
	for (size_t i = 0; i < TR2_PACK_STATS_NR; i++)
		if (stats[i] != TR2_UNKNOWN)
			add(line,
			    mem_pool_strfmt(&line->pool, "pack_objects.%s",
					    tr2_pack_stats[i].field),
			    stats[i]);
	for (const struct tr2_meter *m = process->node.timers; m; m = m->next)
		add_time(line, m->name, m->total_us);
}

/* Like the text that they are taken from, they are the last, and no sum. */
static void set_members(struct line *line, const struct tr2_datum *datum)
{
	struct tr2_flat_member members[TR2_FLAT_MAX_MEMBERS];
	size_t nr = tr2_flat_members(members, datum, &line->pool);

	for (size_t i = 0; i < nr; i++) {
		const char *name = mem_pool_strfmt(&line->pool, "%s%s",
						   name_for(line, datum->name,
							    ""),
						   members[i].path);

		field(line, name)->value = members[i].value;
	}
}

static void add_nodes(struct line *line, const struct tr2_node *root)
{
	int64_t by_meter = TR2_UNKNOWN, by_region = TR2_UNKNOWN;

	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		if (node->kind == TR2_NODE_PROCESS)
			add_process(line, node->process);
		else if (node->kind == TR2_NODE_CHILD)
			add_child(line, node);
		else if (node->kind == TR2_NODE_REGION &&
			 has_fields(node->name))
			add_time(line, node->name, node->wall_us);

		if (!strcmp(node->name, "progress/Checking connectivity") &&
		    is_in_receive_pack(node))
			by_meter = tr2_sum(tr2_max(by_meter, 0), node->wall_us);
		else if (!strcmp(node->name, "receive-pack/connectivity"))
			by_region = tr2_sum(tr2_max(by_region, 0),
					    node->wall_us);

		for (const struct tr2_datum *d = node->data; d; d = d->next) {
			if (!has_fields(d->name) ||
			    tr2_pack_stats_index(d) >= 0)
				continue;
			if (d->text)
				set(line, name_for(line, d->name, ""), d->text);
			else
				add(line, name_for(line, d->name, ""),
				    d->has_sum ? d->sum : d->number);
			set_members(line, d);
		}
	}

	/* Gitaly times the progress meter, which a quiet push does not have. */
	if (by_meter >= 0 || by_region >= 0)
		add(line, "receive-pack.connectivity-check-us",
		    by_meter >= 0 ? by_meter : by_region);
}

static void add_root(struct line *line, const struct tr2_command *command,
		     bool with_args)
{
	const struct tr2_process *root = command->root;
	const struct tr2_node *top = &root->node;
	char *trace_id = mem_pool_alloc(&line->pool, TR2_TRACE_ID_HEXSZ + 1);
	time_t seconds = top->start_us / 1000000;
	int64_t last_error_us = 0;
	char date[64];
	struct tm tm;

	if (top->start_us > 0 && gmtime_r(&seconds, &tm) &&
	    strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", &tm))
		set(line, "time",
		    mem_pool_strfmt(&line->pool, "%s.%06dZ", date,
				    (int)(top->start_us % 1000000)));
	set(line, "command", top->name);
	set(line, "service", command->service);
	set(line, "correlation_id", command->correlation_id);
	for (enum tr2_request_key key = 0; key < TR2_REQUEST_KEY_NR; key++)
		set(line, tr2_request_keys[key], tr2_request_value(tr2_command_request(command), key));
	tr2_spans_trace_id(trace_id, command);
	set(line, "trace_id", trace_id);
	set(line, "sid", root->sid);
	add(line, "pid", root->pid);
	set(line, "version", root->version);
	set(line, "repository", root->repo);
	if (with_args)
		set(line, "args", join(line, root->argv));

	if (root->end == TR2_END_EXIT || root->end == TR2_END_SIGNAL)
		add(line, root->end == TR2_END_EXIT ? "exit_code" : "signal",
		    root->code);
	for (const struct tr2_node *node = top; node;
	     node = tr2_node_next(node, top)) {
		for (const struct tr2_error *e = node->errors; e; e = e->next) {
			if (e->time_us < last_error_us)
				continue;
			last_error_us = e->time_us;
			set(line, "error", e->message);
		}
	}
	add(line, "wall_us", top->wall_us);
	add(line, "busy_us", command->busy_us);
	if (command->cpu_us >= 0)
		add(line, "cpu_us", command->cpu_us);
	set(line, "outcome", tr2_outcome_name(command->outcome));
}

/* A record may call a fact anything, so those of the line itself go first. */
static void add_fact(const struct tr2_fact *fact, void *data)
{
	struct line *line = data;
	const char *name;

	if (strmap_contains(&line->by_name, fact->name) ||
	    !strcmp(fact->name, "failed") || !strcmp(fact->name, "at_least") ||
	    !strcmp(fact->name, "put_away"))
		return;
	name = mem_pool_strdup(&line->pool, fact->name);
	if (fact->text)
		set(line, name, fact->text);
	else
		add(line, name, fact->number);
}

/* With these, a database can rank commands as "git trace2 top" does. */
static void add_keys(struct line *line, const struct tr2_command *command)
{
	static const char *const keys[] = { "repo", "host" };
	struct strbuf value = STRBUF_INIT;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		strbuf_reset(&value);
		if (tr2_groups_add_value(&value, command, keys[i]))
			set(line, keys[i], mem_pool_strdup(&line->pool, value.buf));
	}
	strbuf_release(&value);
	tr2_facts_each_below(command->root, add_fact, line);
}

static void add_findings(struct line *line, const struct tr2_clues *clues)
{
	struct strbuf names = STRBUF_INIT;

	if (!clues->nr)
		return;
	tr2_clues_add_names(&names, clues);
	set(line, "findings", mem_pool_strdup(&line->pool, names.buf));
	strbuf_release(&names);
	for (size_t i = 0; i < clues->nr; i++)
		add(line,
		    mem_pool_strfmt(&line->pool, "findings.%s_us",
				    clues->items[i].cause->name),
		    clues->items[i].cost_us);
}

static void add_account(struct line *line, const struct tr2_account *account)
{
	const struct tr2_activity *largest = tr2_account_largest(account);

	if (largest)
		set(line, "activity", largest->name);
	for (size_t i = 0; i < account->nr && account->entries[i].us; i++)
		add(line,
		    mem_pool_strfmt(&line->pool, "account.%s_us",
				    account->entries[i].activity->name),
		    account->entries[i].us);
}

static void add_command(struct tr2_export *export,
			const struct tr2_command *command)
{
	struct json_writer jw = JSON_WRITER_INIT;
	struct line line = { 0 };

	line.last = &line.first;
	mem_pool_init(&line.pool, 0);
	line.pool.block_alloc = 16384;
	strmap_init_with_options(&line.by_name, &line.pool, 0);
	add_root(&line, command, export->options.with_args);
	add_nodes(&line, &command->root->node);
	add_findings(&line, export->clues);
	add_account(&line, &export->clues->account);
	add_keys(&line, command);

	jw_object_begin(&jw, 0);
	for (const struct field *f = line.first; f; f = f->next)
		tr2_flat_write(&jw, f->name, &f->value);
	jw_object_bool(&jw, "failed", command->failed);
	if (command->put_away)
		jw_object_true(&jw, "put_away");
	if (command->root->at_least)
		jw_object_true(&jw, "at_least");
	jw_end(&jw);
	tr2_jw_add_line(&export->out, &jw);

	strmap_clear(&line.by_name, 0);
	mem_pool_discard(&line.pool, 0);
}

const struct tr2_format tr2_format_fields = {
	.name = "fields",
	.uses_clues = true,
	.command = add_command,
};
