#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/view/ps.h"
#include "trace2/export/escape.h"
#include "trace2/export/jw.h"
#include "trace2/read/facts.h"
#include "trace2/read/proc.h"
#include "trace2/read/timeline.h"
#include "trace2/view/trim.h"
#include "trace2/view/units.h"
#include "utf8.h"

/* Longer arguments would push the rest of the line out of sight. */
#define ARGUMENTS_WIDTH 48

enum column { PID,
	      STATE,
	      AGE,
	      CPU,
	      MEMORY,
	      COMMAND,
	      REPOSITORY,
	      REQUEST,
	      ARGUMENTS,
	      WHERE,
	      NR_COLUMNS };

struct tr2_ps_row {
	struct strbuf cells[NR_COLUMNS];
};

static bool is_running_child(const struct tr2_node *node)
{
	return node->spawn && node->spawn->pid > 0 && node->running;
}

static bool is_running_hook(const struct tr2_node *node)
{
	return is_running_child(node) && node->spawn->is_hook;
}

static void add_path(struct strbuf *out, const struct tr2_node *node)
{
	if (node->parent->kind != TR2_NODE_PROCESS) {
		add_path(out, node->parent);
		strbuf_addstr(out, " > ");
	}
	tr2_escape_text(out, node->name);
	if (is_running_hook(node))
		strbuf_addf(out, " (pid %" PRId64 ")", node->spawn->pid);
}

static bool is_innermost(const struct tr2_node *node)
{
	for (const struct tr2_node *below = node->children; below;
	     below = below->next)
		if (below->running)
			return false;
	return node->running;
}

/* Threads and children that are in the same place are counted, not repeated. */
static void add_places(struct strbuf *out, const struct tr2_process *process)
{
	struct strbuf place = STRBUF_INIT, previous = STRBUF_INIT;
	const struct tr2_node *root = &process->node, *node = root;
	size_t repeats = 0;

	do {
		node = tr2_node_next(node, root);
		if (node && (node->process != process || !is_innermost(node)))
			continue;
		strbuf_reset(&place);
		if (node)
			add_path(&place, node);
		if (repeats && strbuf_cmp(&place, &previous)) {
			strbuf_addf(out, "%s%s", out->len ? "; " : "",
				    previous.buf);
			if (repeats > 1)
				strbuf_addf(out, " x%" PRIuMAX,
					    (uintmax_t)repeats);
			repeats = 0;
		}
		repeats += node ? node->running : 0;
		strbuf_swap(&place, &previous);
	} while (node);
	strbuf_release(&place);
	strbuf_release(&previous);
}

/* What follows the name of the command, which has a column of its own. */
static const char **own_arguments(const struct tr2_process *process)
{
	const char **argv = tr2_trim_arguments(process);

	return argv + (*argv && !strcmp(*argv, process->node.name));
}

static void add_arguments(struct strbuf *cell, const struct tr2_process *process)
{
	const char *end;
	int width = 0;

	for (const char **arg = own_arguments(process); *arg; arg++) {
		if (!strcmp(*arg, "--end-of-options"))
			continue;
		if (cell->len)
			strbuf_addch(cell, ' ');
		tr2_escape_text(cell, **arg ? *arg : "''");
	}
	if (utf8_strwidth(cell->buf) <= ARGUMENTS_WIDTH)
		return;
	for (end = cell->buf; end && *end && width < ARGUMENTS_WIDTH - 3;)
		width += utf8_width(&end, NULL);
	if (!end)
		return;
	strbuf_setlen(cell, end - cell->buf);
	strbuf_addstr(cell, "...");
}

static void add_request(struct strbuf *cell, const struct tr2_command *command)
{
	const struct tr2_request *request = tr2_command_request(command);
	const char *words[] = {
		command->correlation_id,
		request ? request->rpc : NULL,
		request ? request->project : NULL,
		request ? request->user : NULL,
		request && !command->correlation_id ? request->address : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!words[i])
			continue;
		if (cell->len)
			strbuf_addch(cell, ' ');
		tr2_escape_text(cell, words[i]);
	}
}

static struct tr2_ps_row *new_row(struct tr2_ps *ps)
{
	ALLOC_GROW_BY(ps->rows, ps->nr, 1, ps->alloc);
	for (size_t i = 0; i < NR_COLUMNS; i++)
		strbuf_init(&ps->rows[ps->nr - 1].cells[i], 0);
	return &ps->rows[ps->nr - 1];
}

static void add_heading(struct tr2_ps *ps)
{
	static const char names[NR_COLUMNS][11] = { "PID", "STATE",
						    "AGE", "CPU",
						    "MEMORY", "COMMAND",
						    "REPOSITORY", "REQUEST",
						    "ARGUMENTS", "WHERE" };
	struct tr2_ps_row *row = new_row(ps);

	for (size_t i = 0; i < NR_COLUMNS; i++)
		strbuf_addstr(&row->cells[i], names[i]);
}

static const char *state_of(const struct tr2_process *process)
{
	return process->end == TR2_END_DEAD ? "dead" : "running";
}

static void add_children(struct json_writer *jw,
			 const struct tr2_process *process, int64_t now_us)
{
	const struct tr2_node *root = &process->node;

	jw_object_inline_begin_array(jw, "children");
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		if (node->process != process || !is_running_child(node))
			continue;
		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "name", node->name);
		jw_object_intmax(jw, "pid", node->spawn->pid);
		jw_object_intmax(jw, "age_us", tr2_max(now_us - node->since_us, 0));
		jw_end(jw);
	}
	jw_end(jw);
}

static void add_request_json(struct json_writer *jw,
			     const struct tr2_command *command)
{
	const struct tr2_request *request = tr2_command_request(command);

	tr2_jw_string(jw, "correlation_id", command->correlation_id);
	if (!request)
		return;
	tr2_jw_string(jw, "rpc", request->rpc);
	tr2_jw_string(jw, "project", request->project);
	tr2_jw_string(jw, "user", request->user);
	tr2_jw_string(jw, "address", request->address);
	if (request->cache)
		jw_object_string(jw, "cache",
				 request->cache == TR2_CACHE_HIT ? "hit" : "miss");
}

static void add_json(struct json_writer *jw, const struct tr2_command *command,
		     const struct tr2_process *process, int64_t now_us,
		     int64_t rss_kb, bool pruned)
{
	const struct tr2_node *node = &process->node;
	struct strbuf where = STRBUF_INIT;

	jw_array_inline_begin_object(jw);
	jw_object_intmax(jw, "pid", tr2_proc_pid(process));
	jw_object_string(jw, "sid", process->sid);
	jw_object_string(jw, "state", state_of(process));
	jw_object_bool(jw, "idle", process->idle);
	if (pruned)
		jw_object_true(jw, "pruned");
	jw_object_intmax(jw, "age_us", tr2_max(now_us - node->start_us, 0));
	if (node->cpu_us >= 0)
		jw_object_intmax(jw, "cpu_us", node->cpu_us);
	if (rss_kb > 0)
		jw_object_intmax(jw, "rss_kb", rss_kb);
	jw_object_string(jw, "command", node->name);
	tr2_jw_argv(jw, "args", own_arguments(process));
	tr2_jw_string(jw, "repo", process->repo);
	add_request_json(jw, command);
	add_places(&where, process);
	jw_object_string(jw, "where", where.buf);
	strbuf_release(&where);
	add_children(jw, process, now_us);
	jw_object_inline_begin_object(jw, "facts");
	tr2_facts_each(process, tr2_jw_fact, jw);
	jw_end(jw);
	jw_end(jw);
}

void tr2_ps_init(struct tr2_ps *ps, bool json)
{
	*ps = (struct tr2_ps){ .json = json, .jw = JSON_WRITER_INIT };
	jw_object_begin(&ps->jw, 0);
	jw_object_inline_begin_array(&ps->jw, "processes");
}

void tr2_ps_add(struct tr2_ps *ps, const struct tr2_command *command,
		const struct tr2_process *process, int64_t rss_kb, bool pruned)
{
	/* The reader has brought one that is running up to the present. */
	int64_t now_us = process->end == TR2_END_RUNNING ?
				 process->node.end_us :
				 tr2_timeline_now(process, false);
	struct strbuf *cells;

	if (ps->json) {
		add_json(&ps->jw, command, process, now_us, rss_kb, pruned);
		return;
	}
	if (!ps->nr)
		add_heading(ps);
	cells = new_row(ps)->cells;

	strbuf_addf(&cells[PID], "%" PRId64,
		    tr2_proc_pid(process));
	strbuf_addstr(&cells[STATE], state_of(process));
	if (pruned)
		strbuf_addstr(&cells[STATE], ",pruned");
	tr2_units_add_duration(&cells[AGE], 0,
			       tr2_max(now_us - process->node.start_us, 0));
	tr2_units_add_duration(&cells[CPU], 0, process->node.cpu_us);
	if (rss_kb > 0 && rss_kb < INT32_MAX)
		strbuf_humanise_bytes(&cells[MEMORY], rss_kb * 1024);

	for (const struct tr2_node *above = process->node.parent; above;
	     above = above->parent)
		if (above->kind == TR2_NODE_PROCESS)
			strbuf_addstr(&cells[COMMAND], "  ");
	tr2_escape_text(&cells[COMMAND], process->node.name);
	if (process->repo)
		tr2_escape_text(&cells[REPOSITORY], process->repo);
	add_request(&cells[REQUEST], command);
	add_arguments(&cells[ARGUMENTS], process);
	ps->with_requests |= !!cells[REQUEST].len;
	ps->with_arguments |= command->correlation_id ||
			      tr2_trim_arguments(process) > process->argv + 1;
	add_places(&cells[WHERE], process);
	if (process->idle)
		strbuf_addf(&cells[WHERE], "%s(idle)",
			    cells[WHERE].len ? " " : "");
}

void tr2_ps_write(struct strbuf *out, struct tr2_ps *ps)
{
	int widths[NR_COLUMNS] = { 0 };

	if (ps->json) {
		jw_end(&ps->jw);
		jw_end(&ps->jw);
		tr2_jw_add_line(out, &ps->jw);
	}

	for (size_t row = 0; row < ps->nr; row++)
		for (size_t i = 0; i < WHERE; i++)
			widths[i] = tr2_max(widths[i],
					    utf8_strwidth(ps->rows[row]
								  .cells[i]
								  .buf));

	for (size_t row = 0; row < ps->nr; row++) {
		for (size_t i = 0; i < NR_COLUMNS; i++) {
			const struct strbuf *cell = &ps->rows[row].cells[i];
			bool is_number = i < COMMAND && i != STATE;

			if ((i == REQUEST && !ps->with_requests) ||
			    (i == ARGUMENTS && !ps->with_arguments))
				continue;
			strbuf_utf8_align(out,
					  is_number ? ALIGN_RIGHT : ALIGN_LEFT,
					  widths[i],
					  cell->len ? cell->buf : "-");
			strbuf_addstr(out, i == WHERE ? "\n" : "  ");
		}
	}
}

void tr2_ps_release(struct tr2_ps *ps)
{
	for (size_t row = 0; row < ps->nr; row++)
		for (size_t i = 0; i < NR_COLUMNS; i++)
			strbuf_release(&ps->rows[row].cells[i]);
	free(ps->rows);
	jw_release(&ps->jw);
}
