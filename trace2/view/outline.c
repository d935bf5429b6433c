#include "git-compat-util.h"
#include "json-writer.h"
#include "trace2/analyze/clues.h"
#include "trace2/analyze/groups.h"
#include "trace2/export/jw.h"
#include "trace2/read/outcome.h"
#include "trace2/read/service.h"
#include "trace2/view/outline.h"
#include "trace2/view/trim.h"

#define MAX_NODES      30
#define MAX_ACTIVITIES 4
#define MAX_ERRORS     3
#define MAX_TEXT       300

/* A node of less than this part of the command would not show in a timeline. */
#define LEAST_PART 200

struct outline {
	struct json_writer jw;
	int64_t origin_us;
	int depth;

	/* Whether each node is kept: all, and those that are open. */
	const bool *next_kept;
	struct strbuf open_kept;
};

bool tr2_outline_is_failure(const struct tr2_command *command)
{
	const unsigned int failures = 1u << TR2_OUTCOME_ERROR |
				      1u << TR2_OUTCOME_KILLED |
				      1u << TR2_OUTCOME_CRASHED;

	return tr2_service_was_cut_short(command) ||
	       (!command->put_away && tr2_outcome_matches(failures, command));
}

static char *shorten(const char *text)
{
	int len = MAX_TEXT;

	if (strlen(text) <= MAX_TEXT)
		return xstrdup(text);
	while (len && (text[len] & 0xc0) == 0x80)
		len--;
	return xstrfmt("%.*s...", len, text);
}

static void add_text(struct json_writer *jw, const char *key, const char *text)
{
	char *shortened = shorten(text);

	jw_object_string(jw, key, shortened);
	free(shortened);
}

static void add_command_line(struct json_writer *jw, const char *program,
			     const char **arguments)
{
	const char *slash = find_last_dir_sep(program);
	struct strbuf line = STRBUF_INIT;

	strbuf_addstr(&line, slash ? slash + 1 : program);
	for (; *arguments; arguments++) {
		const char *quote = !**arguments || strchr(*arguments, ' ') ? "'" : "";

		strbuf_addf(&line, " %s%s%s", quote, *arguments, quote);
	}
	add_text(jw, "command_line", line.buf);
	strbuf_release(&line);
}

static void add_process(struct json_writer *jw, const struct tr2_process *process)
{
	if (*process->argv)
		add_command_line(jw, *process->argv, tr2_trim_arguments(process));
	if (process->put_away)
		jw_object_string(jw, "outcome", TR2_OUTCOME_PUT_AWAY);
	else if (process->outcome > TR2_OUTCOME_OK)
		jw_object_string(jw, "outcome", tr2_outcome_name(process->outcome));
	if (process->end == TR2_END_SIGNAL)
		jw_object_intmax(jw, "signal", process->code);
	else if (process->end == TR2_END_EXIT && process->code)
		jw_object_intmax(jw, "exit_code", process->code);
	if (process->at_least)
		jw_object_true(jw, "at_least");
}

static void add_errors(struct json_writer *jw, const struct tr2_error *error)
{
	jw_object_inline_begin_array(jw, "errors");
	for (int i = 0; error && i < MAX_ERRORS; i++, error = error->next) {
		char *shortened = shorten(error->message);

		jw_array_string(jw, shortened);
		free(shortened);
	}
	jw_end(jw);
}

static void enter(const struct tr2_node *node, void *data)
{
	struct outline *outline = data;
	struct json_writer *jw = &outline->jw;
	bool kept = *outline->next_kept++;

	strbuf_addch(&outline->open_kept, kept);
	if (!kept)
		return;
	jw_array_inline_begin_object(jw);
	jw_object_intmax(jw, "depth", outline->depth++);
	jw_object_string(jw, "kind", tr2_node_kind_name(node->kind));
	add_text(jw, "name", node->name);
	jw_object_intmax(jw, "start_us", node->start_us - outline->origin_us);
	jw_object_intmax(jw, "wall_us", node->wall_us);
	if (node->cpu_us >= 0)
		jw_object_intmax(jw, "cpu_us", node->cpu_us);
	if (node->count > 1) {
		jw_object_intmax(jw, "count", node->count);
		jw_object_intmax(jw, "end_us", node->end_us - outline->origin_us);
	}
	if (node->unfinished)
		jw_object_true(jw, "unfinished");
	if (node->kind == TR2_NODE_PROCESS)
		add_process(jw, node->process);
	if (node->spawn && node->spawn->failed)
		jw_object_intmax(jw, "exit_code", node->spawn->code);
	if (node->errors)
		add_errors(jw, node->errors);
	jw_end(jw);
}

static void leave(const struct tr2_node *node UNUSED, void *data)
{
	struct outline *outline = data;
	struct strbuf *open = &outline->open_kept;

	outline->depth -= open->buf[open->len - 1];
	strbuf_setlen(open, open->len - 1);
}

static void add_nodes(struct outline *outline, const struct tr2_node *root)
{
	const struct tr2_trim trim = {
		.lines = MAX_NODES,
		.min_us = root->wall_us / LEAST_PART,
	};
	bool *kept = tr2_trim(root, &trim);

	outline->next_kept = kept;
	jw_object_inline_begin_array(&outline->jw, "nodes");
	tr2_walk(root, enter, leave, outline);
	jw_end(&outline->jw);
	free(kept);
}

static void add_labels(struct json_writer *jw, const struct tr2_command *command,
		       const char *const *keys, size_t nr_keys)
{
	struct strbuf value = STRBUF_INIT;

	jw_object_inline_begin_object(jw, "group");
	for (size_t i = 0; i < nr_keys; i++) {
		strbuf_reset(&value);
		if (tr2_groups_add_value(&value, command, keys[i]))
			add_text(jw, keys[i], value.buf);
	}
	jw_end(jw);
	strbuf_release(&value);
}

static void add_clues(struct json_writer *jw, const struct tr2_clues *clues)
{
	struct strbuf causes = STRBUF_INIT;

	tr2_clues_add_names(&causes, clues);
	if (causes.len)
		jw_object_string(jw, "causes", causes.buf);
	strbuf_release(&causes);

	jw_object_inline_begin_array(jw, "account");
	for (size_t i = 0; i < clues->account.nr && i < MAX_ACTIVITIES; i++) {
		const struct tr2_account_entry *entry = &clues->account.entries[i];

		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "activity", entry->activity->name);
		jw_object_intmax(jw, "us", entry->us);
		jw_end(jw);
	}
	jw_end(jw);
}

static void add_refusal(struct json_writer *jw, const struct tr2_node *hook)
{
	char *words;

	if (!hook)
		return;
	words = xstrfmt("%s exited with %" PRId64, hook->name, hook->spawn->code);
	jw_object_string(jw, "refusal", words);
	free(words);
}

void tr2_outline_write(struct strbuf *out, const struct tr2_command *command,
		       const struct tr2_clues *clues, const char *const *keys,
		       size_t nr_keys)
{
	const struct tr2_node *root = &command->root->node;
	struct outline outline = {
		.jw = JSON_WRITER_INIT,
		.origin_us = root->start_us,
		.open_kept = STRBUF_INIT,
	};
	struct json_writer *jw = &outline.jw;

	jw_object_begin(jw, 0);
	add_text(jw, "sid", command->root->sid);
	if (command->correlation_id)
		add_text(jw, "correlation_id", command->correlation_id);
	jw_object_intmax(jw, "unix_us", root->start_us);
	jw_object_intmax(jw, "busy_us", command->busy_us);
	if (command->cpu_us >= 0)
		jw_object_intmax(jw, "cpu_us", command->cpu_us);
	jw_object_bool(jw, "failed", tr2_outline_is_failure(command));
	add_refusal(jw, tr2_service_refusal(command));
	add_labels(jw, command, keys, nr_keys);
	add_clues(jw, clues);
	add_nodes(&outline, root);
	jw_end(jw);
	tr2_jw_add_line(out, jw);
	strbuf_release(&outline.open_kept);
}
