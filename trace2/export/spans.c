#include "git-compat-util.h"
#include "hash.h"
#include "hex.h"
#include "mem-pool.h"
#include "strmap.h"
#include "trace2/export/otel.h"
#include "trace2/export/spans.h"
#include "trace2/export/escape.h"
#include "trace2/export/tracestate.h"
#include "trace2/read/facts.h"
#include "trace2/read/outcome.h"
#include "trace2/read/request.h"
#include "trace2/read/shell.h"

/* The members of JSON data are not added beyond this. */
#define MAX_ATTRIBUTES 256

/* Up to here a search is quicker than a map. */
#define FEW_ATTRIBUTES 64

struct open_span {
	char id[TR2_SPAN_ID_HEXSZ + 1];
	/* Of a process: how many regions and threads it has had. */
	size_t numbered;
	/* Where on the stack the process of this span is. */
	size_t process;
};

struct builder {
	const struct tr2_span_writer *writer;
	const struct tr2_command *command;
	const struct tr2_clues *clues;
	struct tr2_span span;
	size_t attributes_alloc;
	struct strintmap positions; /* of those beyond FEW_ATTRIBUTES */
	struct strbuf trace_state, encoded;
	const struct tr2_process *context_of;
	struct mem_pool pool;
	struct open_span *stack;
	size_t depth, stack_alloc;
};

void tr2_spans_trace_id(char out[TR2_TRACE_ID_HEXSZ + 1],
			const struct tr2_command *command)
{
	const struct git_hash_algo *sha256 = &hash_algos[GIT_HASH_SHA256];
	const struct tr2_traceparent *caller = tr2_request_caller(command->root);
	const struct tr2_process *root = command->root;
	unsigned char digest[GIT_MAX_RAWSZ];
	struct git_hash_ctx ctx;
	const char *hex;

	if (caller) {
		hex = caller->trace_id;
	} else {
		/* As trace2receiver does, so that its spans and ours meet. */
		sha256->init_fn(&ctx);
		sha256->update_fn(&ctx, root->sid, strcspn(root->sid, "/"));
		sha256->final_fn(digest, &ctx);
		hex = hash_to_hex_algop(digest, sha256);
	}
	strlcpy(out, hex, TR2_TRACE_ID_HEXSZ + 1);
}

const struct tr2_span_attribute *tr2_span_find(const struct tr2_span *span,
					       const char *key)
{
	for (size_t i = 0; i < span->attributes_nr; i++)
		if (!strcmp(span->attributes[i].key, key))
			return &span->attributes[i];
	return NULL;
}

static struct tr2_span_attribute *attribute(struct builder *b, const char *key)
{
	struct tr2_span *span = &b->span;
	size_t i = 0, few = tr2_min(span->attributes_nr, FEW_ATTRIBUTES);

	while (i < few && strcmp(span->attributes[i].key, key))
		i++;
	if (i == FEW_ATTRIBUTES) {
		if (!strintmap_contains(&b->positions, key))
			strintmap_set(&b->positions, key, span->attributes_nr);
		i = strintmap_get(&b->positions, key);
	}
	if (i == span->attributes_nr)
		ALLOC_GROW_BY(span->attributes, span->attributes_nr, 1,
			      b->attributes_alloc);
	span->attributes[i] = (struct tr2_span_attribute){ .key = key };
	return &span->attributes[i];
}

static void add_text(struct builder *b, const char *key, const char *text)
{
	if (text)
		attribute(b, key)->value = TR2_FLAT_FROM_TEXT(text);
}

static void add_number(struct builder *b, const char *key, int64_t number)
{
	attribute(b, key)->value.number = number;
}

static const char *key_for(struct builder *b, const char *group,
			   const char *name, const char *suffix)
{
	char *key = mem_pool_strfmt(&b->pool, "git.%s.%s%s", group, name,
				    suffix);

	for (char *slash = key; (slash = strchr(slash, '/'));)
		*slash = '.';
	return key;
}

static void add_program(struct builder *b, const char **argv, int64_t pid)
{
	if (argv[0]) {
		/*
		 * A child's first argument may be a whole line for the shell.
		 */
		const char *program = tr2_shell_program(argv[0]);
		const char *name = mem_pool_strndup(&b->pool, program,
						    strcspn(program, " \t\n"));
		const char *slash = find_last_dir_sep(name);

		add_text(b, "process.executable.name",
			 slash ? slash + 1 : name);
	}
	if (pid > 0)
		add_number(b, "process.pid", pid);
	if (b->writer->with_args)
		attribute(b, "process.command_args")->list = argv;
}

static void set_error(struct builder *b, const char *type)
{
	add_text(b, "error.type", type);
	b->span.error = type;
}

static void add_exit_code(struct builder *b, int64_t code)
{
	add_number(b, "process.exit.code", code);
	if (code)
		set_error(b, mem_pool_strfmt(&b->pool, "exit:%" PRId64, code));
}

static void add_fact(const struct tr2_fact *fact, void *builder)
{
	const char *key = key_for(builder, "fact", fact->name, "");

	if (fact->text)
		add_text(builder, key, fact->text);
	else
		add_number(builder, key, fact->number);
}

static void add_findings(struct builder *b, const struct tr2_clues *clues)
{
	struct strbuf names = STRBUF_INIT;

	tr2_clues_add_names(&names, clues);
	add_text(b, "git.findings", mem_pool_strdup(&b->pool, names.buf));
	strbuf_release(&names);
	for (size_t i = 0; i < clues->nr; i++) {
		const struct tr2_cause *cause = clues->items[i].cause;

		add_number(b, key_for(b, "findings", cause->name, "_us"),
			   tr2_clues_cost(clues, cause));
	}
}

static void add_account(struct builder *b, const struct tr2_account *account)
{
	const struct tr2_activity *largest = tr2_account_largest(account);

	add_text(b, "git.activity", largest ? largest->name : NULL);
	for (size_t i = 0; i < account->nr && account->entries[i].us; i++)
		add_number(b,
			   key_for(b, "account", account->entries[i].activity->name,
				   "_us"),
			   account->entries[i].us);
}

static void add_request(struct builder *b, const struct tr2_request *request)
{
	for (enum tr2_request_key key = 0; request && key < TR2_REQUEST_KEY_NR; key++)
		add_text(b, mem_pool_strfmt(&b->pool, "git.%s", tr2_request_keys[key]),
			 tr2_request_value(request, key));
}

static void describe_process(struct builder *b,
			     const struct tr2_process *process)
{
	add_program(b, process->argv, process->pid);
	if (process->end == TR2_END_EXIT) {
		add_exit_code(b, process->code);
	} else if (process->end == TR2_END_SIGNAL) {
		add_exit_code(b, 128 + process->code);
		set_error(b, mem_pool_strfmt(&b->pool, "signal:%d",
					     process->code));
	} else if (tr2_process_killed(process)) {
		set_error(b, "killed");
	}

	add_text(b, "git.command", process->node.name);
	add_text(b, "git.outcome", tr2_outcome_name(process->outcome));
	if (process->put_away)
		add_number(b, "git.put_away", 1);
	add_number(b, "git.busy_us", process->busy_us);
	if (process->at_least)
		add_number(b, "git.at_least", 1);
	add_text(b, "git.mode", process->mode);
	add_text(b, "git.repository", process->repo);
	add_text(b, "git.version", process->version);
	add_text(b, "git.sid", process->sid);
	add_text(b, "git.correlation_id", b->command->correlation_id);
	add_text(b, "git.service", b->command->service);
	add_request(b, tr2_command_request(b->command));
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		if (tr2_process_knows(process, i))
			add_number(b,
				   key_for(b, "usage", tr2_usage_names[i], ""),
				   process->usage[i]);
	for (size_t i = 0; i < TR2_DROPPED_NR; i++)
		if (process->dropped[i])
			add_number(b,
				   key_for(b, "dropped", tr2_dropped_names[i],
					   ""),
				   process->dropped[i]);
	for (const struct tr2_param *p = process->params; p; p = p->next)
		add_text(b, key_for(b, "param", p->key, ""),
			 p->value ? p->value : "true");
	tr2_facts_each(process, add_fact, b);
	if (process == b->command->root && b->clues->nr)
		add_findings(b, b->clues);
	if (process == b->command->root)
		add_account(b, &b->clues->account);
}

static void describe_child(struct builder *b, const struct tr2_node *node)
{
	const struct tr2_spawn *spawn = node->spawn;

	add_program(b, spawn->argv, spawn->pid);
	add_text(b, "git.class", spawn->class);
	add_text(b, "git.ready", spawn->ready);
	if (spawn->pid < 0) {
		/*
		 * Git looks for a program of that name before it tries an
		 * alias.
		 */
		if (!node->process->alias)
			set_error(b, "not-started");
	} else if (!spawn->ready && !node->unfinished) {
		add_exit_code(b, spawn->code);
	}
}

static void add_members(struct builder *b, const struct tr2_datum *datum)
{
	struct tr2_flat_member members[TR2_FLAT_MAX_MEMBERS];
	size_t nr = tr2_flat_members(members, datum, &b->pool);

	for (size_t i = 0; i < nr && b->span.attributes_nr < MAX_ATTRIBUTES;
	     i++) {
		const char *key = key_for(b, "data", datum->name,
					  members[i].path);

		if (!tr2_span_find(&b->span, key))
			attribute(b, key)->value = members[i].value;
	}
}

static void describe_node(struct builder *b, const struct tr2_node *node)
{
	add_text(b, "git.kind", tr2_node_kind_name(node->kind));
	add_text(b, "git.message", node->message);
	add_number(b, "git.self_us", node->self_us);
	if (node->cpu_us != TR2_UNKNOWN)
		add_number(b, "git.cpu_us", node->cpu_us);
	for (size_t i = 0; node->states && i < TR2_STATE_NR; i++)
		if (node->states->us[i])
			add_number(b,
				   mem_pool_strfmt(&b->pool, "git.state.%s_us",
						   tr2_state_names[i]),
				   node->states->us[i]);
	if (node->tid)
		add_number(b, "thread.id", node->tid);
	if (node->unfinished)
		add_number(b, "git.unfinished", node->unfinished);
	if (node->count > 1) {
		add_number(b, "git.count", node->count);
		add_number(b, "git.min_us", node->min_us);
		add_number(b, "git.max_us", node->max_us);
	}

	for (const struct tr2_datum *d = node->data; d; d = d->next) {
		const char *key = key_for(b, "data", d->name, "");

		if (d->text)
			add_text(b, key, d->text);
		else
			add_number(b, key, d->number);
		if (d->count > 1 && d->has_sum)
			add_number(b, key_for(b, "data", d->name, ".sum"),
				   d->sum);
	}
	for (const struct tr2_meter *m = node->timers; m; m = m->next) {
		add_number(b, key_for(b, "timer", m->name, ".count"), m->count);
		add_number(b, key_for(b, "timer", m->name, ".total_us"),
			   m->total_us);
	}
	for (const struct tr2_meter *m = node->counters; m; m = m->next)
		add_number(b, key_for(b, "counter", m->name, ""), m->count);
	for (const struct tr2_datum *d = node->data; d; d = d->next)
		add_members(b, d);
}

static void find_parent_id(struct builder *b, const struct tr2_node *node)
{
	const struct tr2_process *process = node->process;
	const struct tr2_traceparent *given = process->traceparent;
	const char *id = b->depth ? b->stack[b->depth - 1].id : "";

	b->span.parent_is_remote = false;
	if (node->kind != TR2_NODE_PROCESS || process->handed_off) {
		; /* it is where the tree has it */
	} else if (b->depth) {
		/*
		 * A hook that is traced itself puts a span of its own between.
		 */
		const struct tr2_traceparent *above =
			node->parent->process->traceparent;

		if (given && above && strcmp(given->span_id, above->span_id) &&
		    !strcmp(given->trace_id, b->span.trace_id)) {
			b->span.parent_is_remote = !!strcmp(id, given->span_id);
			id = given->span_id;
		}
	} else if (given) {
		id = given->span_id;
		b->span.parent_is_remote = !b->command->orphan;
	} else if (b->command->orphan) {
		const char *end = tr2_sid_last_part(process->sid) - 1;
		const char *sid = mem_pool_strndup(&b->pool, process->sid,
						   end - process->sid);

		if (process->from_id == TR2_UNKNOWN)
			tr2_span_id(b->span.parent_id, sid, NULL);
		else
			tr2_child_span_id(b->span.parent_id, sid,
					  process->from_id);
		return;
	} else if (tr2_request_caller(process)) {
		id = tr2_request_caller(process)->span_id;
		b->span.parent_is_remote = true;
	}
	strlcpy(b->span.parent_id, id, sizeof(b->span.parent_id));
}

/* A hook may have started a trace of its own, whose context is not ours. */
static void find_context(struct builder *b, const struct tr2_process *process)
{
	const struct tr2_traceparent *caller;

	if (!process->traceparent ||
	    strcmp(process->traceparent->trace_id, b->span.trace_id))
		process = b->command->root;
	if (process == b->context_of)
		return;
	b->context_of = process;

	caller = tr2_request_caller(process);
	b->span.trace_flags = caller ? caller->flags : TR2_TRACEPARENT_SAMPLED;
	strbuf_reset(&b->trace_state);
	if (process->tracestate)
		tr2_tracestate_add(&b->trace_state, process->tracestate);
	b->span.trace_state = b->trace_state.buf;
}

static void enter_node(const struct tr2_node *node, void *data)
{
	struct builder *b = data;
	struct tr2_span *span = &b->span;
	const char *sid = node->process->sid;
	struct open_span *top;

	mem_pool_init(&b->pool, 0);
	b->positions = (struct strintmap)STRINTMAP_INIT;
	b->pool.block_alloc = 4096;
	span->node = node;
	span->error = NULL;
	span->attributes_nr = 0;
	span->start_us = node->start_us;
	/* Folded repeats are shown end to end, unless they ran side by side. */
	span->duration_us = node->wall_us;
	if (node->count > 1)
		span->duration_us =
			tr2_min(node->wall_us,
				tr2_max(node->end_us - node->start_us, 0));
	find_parent_id(b, node);
	find_context(b, node->process);

	ALLOC_GROW(b->stack, b->depth + 1, b->stack_alloc);
	top = &b->stack[b->depth];
	top->numbered = 0;
	top->process = node->kind == TR2_NODE_PROCESS ? b->depth :
							top[-1].process;
	b->depth++;

	if (node->kind == TR2_NODE_PROCESS) {
		tr2_span_id(span->id, sid, NULL);
		span->name = mem_pool_strfmt(&b->pool, "git %s", node->name);
		describe_process(b, node->process);
	} else if (node->kind == TR2_NODE_CHILD) {
		tr2_child_span_id(span->id, sid, node->spawn->id);
		span->name = mem_pool_strfmt(&b->pool, "%s%s",
					     node->spawn->is_hook ? "" :
								    "child:",
					     node->name);
		describe_child(b, node);
	} else {
		/* The time tells apart the parts of a process that detached. */
		tr2_span_id(span->id, sid,
			    mem_pool_strfmt(&b->pool,
					    "node:%" PRIuMAX ":%" PRId64,
					    (uintmax_t)b->stack[top->process]
						    .numbered++,
					    node->start_us));
		if (node->kind == TR2_NODE_THREAD)
			span->name = mem_pool_strfmt(&b->pool, "thread:%s",
						     node->name);
		else
			span->name =
				mem_pool_strfmt(&b->pool, "git:%.*s:%s",
						(int)node->category_len,
						node->name,
						node->name +
							node->category_len + 1);
	}
	memcpy(top->id, span->id, sizeof(top->id));
	describe_node(b, node);

	strbuf_reset(&b->encoded);
	b->writer->format->span(&b->encoded, span, &b->writer->resource);
	b->writer->emit(&b->encoded, b->writer->data);
	strintmap_clear(&b->positions);
	mem_pool_discard(&b->pool, 0);
}

static void leave_node(const struct tr2_node *node UNUSED, void *data)
{
	struct builder *b = data;

	b->depth--;
}

void tr2_spans_write(struct tr2_span_writer *writer,
		     const struct tr2_command *command,
		     const struct tr2_clues *clues)
{
	struct builder b = {
		.writer = writer,
		.command = command,
		.clues = clues,
		.trace_state = STRBUF_INIT,
		.encoded = STRBUF_INIT,
	};

	tr2_spans_trace_id(b.span.trace_id, command);
	tr2_walk(&command->root->node, enter_node, leave_node, &b);
	free(b.span.attributes);
	free(b.stack);
	strbuf_release(&b.trace_state);
	strbuf_release(&b.encoded);
}

void tr2_spans_release(struct tr2_span_writer *writer)
{
	string_list_clear(&writer->resource, 1);
}

static void append_span(const struct strbuf *span, void *data)
{
	struct tr2_export *export = data;
	struct tr2_spans_export *state = export->state;

	if (state->spans++)
		strbuf_addstr(&export->out, state->writer.format->separator);
	tr2_escape_json(&export->out, span->buf);
}

void tr2_spans_export_begin(struct tr2_export *export,
			    const struct tr2_span_format *format)
{
	struct tr2_spans_export *state = export->state;
	struct tr2_span_writer *writer = &state->writer;

	writer->format = format;
	writer->with_args = export->options.with_args;
	writer->emit = append_span;
	writer->data = export;
	string_list_init_dup(&writer->resource);
	tr2_otel_resource(&writer->resource);
	format->begin(&export->out, &writer->resource);
}

void tr2_spans_export_command(struct tr2_export *export,
			      const struct tr2_command *command)
{
	struct tr2_spans_export *state = export->state;

	tr2_spans_write(&state->writer, command, export->clues);
}

int tr2_spans_export_end(struct tr2_export *export)
{
	struct tr2_spans_export *state = export->state;

	state->writer.format->end(&export->out, &state->writer.resource);
	strbuf_addch(&export->out, '\n');
	tr2_spans_release(&state->writer);
	return 0;
}
