#include "git-compat-util.h"
#include "json-writer.h"
#include "trace2/analyze/functions.h"
#include "trace2/export/formats.h"
#include "trace2/export/jw.h"
#include "trace2/read/facts.h"
#include "trace2/read/outcome.h"

struct writer {
	struct json_writer jw;
	const struct tr2_command *command;
	int64_t origin;
};

static void add_nonzero(struct json_writer *jw, const char *key, int64_t value)
{
	if (value)
		jw_object_intmax(jw, key, value);
}

static void add_flag(struct json_writer *jw, const char *key, bool value)
{
	if (value)
		jw_object_true(jw, key);
}

static void add_process(struct json_writer *jw,
			const struct tr2_process *process)
{
	static const char ends[][8] = {
		"unknown", "exit", "signal", "exec", "detach", "running", "dead"
	};

	tr2_jw_string(jw, "sid", process->sid);
	jw_object_intmax(jw, "pid", process->pid);
	tr2_jw_argv(jw, "argv", process->argv);
	tr2_jw_string(jw, "end", ends[process->end]);
	tr2_jw_string(jw, "outcome", tr2_outcome_name(process->outcome));
	add_flag(jw, "put_away", process->put_away);
	jw_object_intmax(jw, "busy_us", process->busy_us);
	add_flag(jw, "at_least", process->at_least);
	add_flag(jw, "idle", process->idle);
	if (process->end == TR2_END_EXIT || process->end == TR2_END_SIGNAL)
		jw_object_intmax(jw,
				 process->end == TR2_END_EXIT ? "exit_code" :
								"signal",
				 process->code);
	tr2_jw_argv(jw, "exec", process->exec_argv);
	add_nonzero(jw, "background_pid", process->background_pid);
	tr2_jw_string(jw, "cmd_name", process->cmd_name);
	tr2_jw_string(jw, "mode", process->mode);
	tr2_jw_argv(jw, "alias", process->alias);
	tr2_jw_string(jw, "repo", process->repo);
	tr2_jw_string(jw, "version", process->version);
	tr2_jw_traceparent(jw, "traceparent", process->traceparent);
	if (process->link)
		tr2_jw_string(jw, "link",
			      process->link == TR2_LINK_INFERRED ? "inferred" :
								   "ambiguous");
	add_flag(jw, "estimated", process->estimated);
	add_flag(jw, "inferred", process->inferred);
	add_nonzero(jw, "sample_period_us", process->sample_period_us);
	if (process->has_usage) {
		jw_object_inline_begin_object(jw, "usage");
		for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
			if (tr2_process_knows(process, i))
				jw_object_intmax(jw, tr2_usage_names[i],
						 process->usage[i]);
		jw_end(jw);
	}
	tr2_jw_dropped(jw, process);
	jw_object_inline_begin_object(jw, "facts");
	tr2_facts_each(process, tr2_jw_fact, jw);
	jw_end(jw);
	if (process->settings) {
		jw_object_inline_begin_object(jw, "settings");
		for (const struct tr2_param *s = process->settings; s; s = s->next)
			tr2_jw_string(jw, s->key, s->value);
		jw_end(jw);
	}
	if (!process->params)
		return;
	jw_object_inline_begin_array(jw, "params");
	for (const struct tr2_param *param = process->params; param;
	     param = param->next) {
		jw_array_inline_begin_object(jw);
		tr2_jw_string(jw, "scope", param->scope);
		tr2_jw_string(jw, "key", param->key);
		tr2_jw_string(jw, "value", param->value);
		jw_end(jw);
	}
	jw_end(jw);
}

static void add_spawn(struct json_writer *jw, const struct tr2_node *node)
{
	const struct tr2_spawn *spawn = node->spawn;

	tr2_jw_string(jw, "class", spawn->class);
	tr2_jw_argv(jw, "argv", spawn->argv);
	jw_object_intmax(jw, "child_id", spawn->id);
	add_nonzero(jw, "pid", spawn->pid);
	if (node->unfinished < node->count && !spawn->ready)
		jw_object_intmax(jw, "exit_code", spawn->code);
	add_nonzero(jw, "failed", spawn->failed);
	tr2_jw_string(jw, "ready", spawn->ready);
}

static void add_data(struct json_writer *jw, const struct tr2_datum *data,
		     int64_t origin)
{
	jw_object_inline_begin_object(jw, "data");
	for (const struct tr2_datum *datum = data; datum; datum = datum->next) {
		if (datum->text)
			tr2_jw_string(jw, datum->name, datum->text);
		else
			jw_object_intmax(jw, datum->name, datum->number);
	}
	jw_end(jw);

	jw_object_inline_begin_object(jw, "data_info");
	for (const struct tr2_datum *datum = data; datum; datum = datum->next) {
		jw_object_inline_begin_object(jw, datum->name);
		jw_object_intmax(jw, "time_us", datum->time_us - origin);
		jw_object_intmax(jw, "count", datum->count);
		if (datum->has_sum)
			jw_object_intmax(jw, "sum", datum->sum);
		jw_end(jw);
	}
	jw_end(jw);
}

static void add_values(struct json_writer *jw, const struct tr2_node *node,
		       int64_t origin)
{
	static const char *const timer_keys[] = { "count", "total_us", "min_us",
						  "max_us" };
	const struct tr2_meter *meter;

	if (node->data)
		add_data(jw, node->data, origin);
	if (node->timers) {
		jw_object_inline_begin_object(jw, "timers");
		for (meter = node->timers; meter; meter = meter->next) {
			int64_t values[] = { meter->count, meter->total_us,
					     meter->min_us, meter->max_us };

			tr2_jw_table(jw, meter->name, timer_keys, values,
				     ARRAY_SIZE(values));
		}
		jw_end(jw);
	}
	if (node->counters) {
		jw_object_inline_begin_object(jw, "counters");
		for (meter = node->counters; meter; meter = meter->next)
			jw_object_intmax(jw, meter->name, meter->count);
		jw_end(jw);
	}
	if (node->errors) {
		jw_object_inline_begin_array(jw, "errors");
		for (const struct tr2_error *error = node->errors; error;
		     error = error->next)
			jw_array_string(jw, error->message);
		jw_end(jw);
	}
}

static void add_states(struct json_writer *jw, const struct tr2_states *states)
{
	tr2_jw_table(jw, "states", tr2_state_names, states->us, TR2_STATE_NR);
	jw_object_inline_begin_array(jw, "states_inferred");
	for (size_t i = 0; i < TR2_STATE_NR; i++)
		if (states->inferred[i])
			jw_array_string(jw, tr2_state_names[i]);
	jw_end(jw);
}

static void add_functions(struct json_writer *jw, const struct tr2_node *node)
{
	struct tr2_functions functions = tr2_functions_of(node);

	jw_object_inline_begin_object(jw, "functions");
	for (size_t i = 0; i < functions.nr; i++)
		jw_object_intmax(jw, functions.items[i].name,
				 functions.items[i].samples);
	jw_end(jw);
	free(functions.items);
}

static void enter(const struct tr2_node *node, void *data)
{
	struct writer *writer = data;
	struct json_writer *jw = &writer->jw;

	if (node->parent)
		jw_array_inline_begin_object(jw);
	tr2_jw_string(jw, "kind", tr2_node_kind_name(node->kind));
	tr2_jw_string(jw, "name", node->name);
	jw_object_intmax(jw, "count", node->count);
	jw_object_intmax(jw, "start_us", node->start_us - writer->origin);
	jw_object_intmax(jw, "wall_us", node->wall_us);
	jw_object_intmax(jw, "self_us", node->self_us);
	if (node->cpu_us >= 0)
		jw_object_intmax(jw, "cpu_us", node->cpu_us);
	if (node->count > 1) {
		jw_object_intmax(jw, "min_us", node->min_us);
		jw_object_intmax(jw, "max_us", node->max_us);
		jw_object_intmax(jw, "end_us", node->end_us - writer->origin);
	}
	add_flag(jw, "unfinished", node->unfinished);
	tr2_jw_string(jw, "message", node->message);
	add_nonzero(jw, "tid", node->tid);

	if (!node->parent) {
		jw_object_intmax(jw, "unix_us", writer->origin);
		tr2_jw_string(jw, "correlation_id",
			      writer->command->correlation_id);
		tr2_jw_string(jw, "service", writer->command->service);
		tr2_jw_request(jw, "request", tr2_command_request(writer->command));
		add_flag(jw, "orphan", writer->command->orphan);
	}
	if (node->kind == TR2_NODE_PROCESS)
		add_process(jw, node->process);
	if (node->spawn)
		add_spawn(jw, node);
	add_values(jw, node, writer->origin);
	if (node->states)
		add_states(jw, node->states);
	if (node->calls)
		add_functions(jw, node);
	if (node->children)
		jw_object_inline_begin_array(jw, "children");
}

static void leave(const struct tr2_node *node, void *data)
{
	struct writer *writer = data;

	if (node->children)
		jw_end(&writer->jw);
	jw_end(&writer->jw);
}

static void json_command(struct tr2_export *export,
			 const struct tr2_command *command)
{
	struct writer writer = { JSON_WRITER_INIT, command,
				 command->root->node.start_us };

	jw_object_begin(&writer.jw, 0);
	tr2_walk(&command->root->node, enter, leave, &writer);
	tr2_jw_add_line(&export->out, &writer.jw);
}

const struct tr2_format tr2_format_json = {
	.name = "json",
	.command = json_command,
};
