#include "git-compat-util.h"
#include "color.h"
#include "gettext.h"
#include "trace2/analyze/functions.h"
#include "trace2/export/escape.h"
#include "trace2/read/outcome.h"
#include "trace2/view/show.h"
#include "trace2/view/units.h"

#define TIME_WIDTH   10
#define COLUMN_WIDTH (2 * TIME_WIDTH + 9)

/* A wait is shown from this length, if it is a tenth of its node. */
#define LONG_WAIT_US 10000

#define HOTTEST 3

struct view {
	struct strbuf *out;
	int64_t whole_us;
	int depth;
	bool color;
};

static void set_color(struct view *view, const char *color)
{
	if (view->color)
		strbuf_addf(view->out, "%s", color);
}

__attribute__((format(printf, 3, 4))) static void add_note(struct view *view,
							   const char *color,
							   const char *fmt, ...)
{
	struct strbuf note = STRBUF_INIT;
	va_list ap;

	va_start(ap, fmt);
	strbuf_vaddf(&note, fmt, ap);
	va_end(ap);
	set_color(view, color);
	tr2_escape_text(view->out, note.buf);
	set_color(view, GIT_COLOR_RESET);
	strbuf_release(&note);
}

static void start_value(struct view *view)
{
	strbuf_addf(view->out, "\n%*s", COLUMN_WIDTH + 2 * view->depth, "");
}

/* A spawn that only leads to its process gets no line of its own. */
static bool is_hidden(const struct tr2_node *node)
{
	return node->spawn && node->spawn->transparent && node->count == 1 &&
	       !node->spawn->ready;
}

static void add_outcome(struct view *view, const struct tr2_process *process)
{
	static const char *const ends[] = {
		[TR2_END_UNKNOWN] = N_("no end: killed, or still running"),
		[TR2_END_EXEC] = N_("exec"),
		[TR2_END_DETACH] = N_("still in the background"),
		[TR2_END_RUNNING] = N_("running"),
		[TR2_END_DEAD] = N_("dead: killed outright"),
	};

	if (process->usage[TR2_TREE_MAX_RSS_KB])
		add_note(view, "", _(" (%.1f MiB)"),
			 process->usage[TR2_TREE_MAX_RSS_KB] / 1024.0);
	if (process->end == TR2_END_SIGNAL)
		add_note(view, GIT_COLOR_RED, _(" [killed by signal %d]"),
			 process->code);
	else if (process->end != TR2_END_EXIT)
		add_note(view,
			 tr2_process_killed(process) ? GIT_COLOR_RED :
						       GIT_COLOR_YELLOW,
			 " [%s]", _(ends[process->end]));
	else if (process->code)
		add_note(view, GIT_COLOR_RED, _(" [exit %d]"), process->code);
	if (process->outcome > TR2_OUTCOME_OK)
		add_note(view, "", " [%s]", tr2_outcome_name(process->outcome));
	if (process->at_least)
		add_note(view, GIT_COLOR_YELLOW, " [%s]",
			 _("times are lower bounds"));
	if (process->link)
		add_note(view, GIT_COLOR_YELLOW, " [%s]",
			 process->link == TR2_LINK_INFERRED ?
				 _("parent inferred") :
				 _("parent ambiguous"));
	if (process->estimated && !process->node.parent)
		add_note(view, GIT_COLOR_YELLOW, " [%s]",
			 _("brief log: starts are estimated"));
	for (size_t i = 0; i < TR2_DROPPED_NR; i++)
		if (process->dropped[i])
			add_note(view, GIT_COLOR_YELLOW,
				 _(" [%s dropped: %" PRId64 "]"),
				 tr2_dropped_names[i], process->dropped[i]);
}

static void add_command_line(struct view *view, const char **argv, bool is_git)
{
	/* Where Git is installed would drown the line. */
	const char *slash = is_git && **argv == '/' ? strrchr(*argv, '/') :
						      NULL;

	add_note(view, GIT_COLOR_FAINT, "  %s", slash ? slash + 1 : *argv);
	while (*++argv) {
		const char *quote = !**argv || strchr(*argv, ' ') ? "'" : "";

		add_note(view, GIT_COLOR_FAINT, " %s%s%s", quote, *argv, quote);
	}
}

static void add_title(struct view *view, const struct tr2_node *node)
{
	static const char colors[][8] = {
		[TR2_NODE_PROCESS] = GIT_COLOR_BOLD_GREEN,
		[TR2_NODE_REGION] = "",
		[TR2_NODE_CHILD] = GIT_COLOR_MAGENTA,
		[TR2_NODE_THREAD] = GIT_COLOR_CYAN,
	};
	const struct tr2_spawn *spawn = node->spawn;
	const char **argv = spawn ? spawn->argv : NULL;

	add_note(view, colors[node->kind],
		 node->kind == TR2_NODE_THREAD ? _("thread %s") : "%s",
		 node->name);
	if (node->count > 1)
		strbuf_addf(view->out, " x%" PRId64, node->count);
	else if (node->message && *node->message)
		add_note(view, GIT_COLOR_FAINT, " (%s)", node->message);

	if (node->kind == TR2_NODE_PROCESS) {
		add_outcome(view, node->process);
		argv = node->process->argv;
	} else if (node->unfinished) {
		add_note(view, GIT_COLOR_RED, " [%s]", _("unfinished"));
	}
	if (spawn && spawn->ready)
		add_note(view, GIT_COLOR_YELLOW, _(" [background: %s]"),
			 spawn->ready);
	else if (spawn && spawn->pid < 0)
		add_note(view, GIT_COLOR_YELLOW, " [%s]", _("not started"));
	else if (spawn && spawn->code)
		add_note(view, GIT_COLOR_RED, _(" [exit %d]"),
			 (int)spawn->code);

	if (argv && *argv)
		add_command_line(view, argv, !spawn);
}

static void add_values(struct view *view, const struct tr2_node *node)
{
	const struct tr2_meter *meter;

	for (const struct tr2_datum *datum = node->data; datum;
	     datum = datum->next) {
		start_value(view);
		if (datum->text)
			add_note(view, GIT_COLOR_BLUE, "%s = %s", datum->name,
				 datum->text);
		else
			add_note(view, GIT_COLOR_BLUE, "%s = %" PRId64,
				 datum->name, datum->number);
		if (datum->count > 1)
			strbuf_addf(view->out,
				    datum->has_sum ?
					    _(" (last of %" PRId64
					      ", sum %" PRId64 ")") :
					    _(" (last of %" PRId64 ")"),
				    datum->count, datum->sum);
	}
	for (meter = node->timers; meter; meter = meter->next) {
		start_value(view);
		add_note(view, GIT_COLOR_BLUE, _("timer %s x%" PRId64 " = "),
			 meter->name, meter->count);
		tr2_units_add_duration(view->out, 0, meter->total_us);
	}
	for (meter = node->counters; meter; meter = meter->next) {
		start_value(view);
		add_note(view, GIT_COLOR_BLUE, _("counter %s = %" PRId64),
			 meter->name, meter->count);
	}
	for (const struct tr2_error *error = node->errors; error;
	     error = error->next) {
		start_value(view);
		add_note(view, GIT_COLOR_RED, _("error: %s"), error->message);
	}
}

static void add_waits(struct view *view, const struct tr2_node *node)
{
	const struct tr2_states *states = node->states;
	bool first = true;

	for (enum tr2_state i = TR2_STATE_RUN_QUEUE; i < TR2_STATE_NR; i++) {
		if (states->us[i] < tr2_max(LONG_WAIT_US, node->wall_us / 10))
			continue;
		if (first)
			start_value(view);
		add_note(view, GIT_COLOR_YELLOW, "%s %s %s",
			 first ? _("waits:") : ",", tr2_state_names[i],
			 states->inferred[i] ? "~" : "");
		tr2_units_add_duration(view->out, 0, states->us[i]);
		first = false;
	}
}

static void add_hottest(struct view *view, const struct tr2_node *node)
{
	struct tr2_functions functions = tr2_functions_of(node);

	start_value(view);
	add_note(view, GIT_COLOR_CYAN, _("samples: %" PRId64),
		 functions.samples);
	for (size_t i = 0; i < functions.nr && i < HOTTEST; i++)
		add_note(view, GIT_COLOR_CYAN, ", %.0f%% %s",
			 100.0 * functions.items[i].samples / functions.samples,
			 functions.items[i].name);
	free(functions.items);
}

static void enter(const struct tr2_node *node, void *data)
{
	struct view *view = data;

	if (is_hidden(node))
		return;
	tr2_units_add_duration(view->out, TIME_WIDTH, node->wall_us);
	tr2_units_add_duration(view->out, TIME_WIDTH, node->cpu_us);
	strbuf_addf(view->out, "%6.1f%%  %*s",
		    100.0 * node->wall_us / view->whole_us, 2 * view->depth++,
		    "");
	add_title(view, node);
	if (node->states)
		add_waits(view, node);
	if (node->calls)
		add_hottest(view, node);
	add_values(view, node);
	strbuf_add(view->out, "\n", 1);
}

static void leave(const struct tr2_node *node, void *data)
{
	struct view *view = data;

	view->depth -= !is_hidden(node);
}

static void show_command(struct tr2_export *export,
			 const struct tr2_command *command)
{
	const struct tr2_process *root = command->root;
	struct view view = {
		.out = &export->out,
		.whole_us = tr2_max(root->node.wall_us, 1),
		.color = export->options.color,
	};

	if (export->commands)
		strbuf_add(view.out, "\n", 1);
	add_note(&view, GIT_COLOR_YELLOW, "sid %s", root->sid);
	if (command->orphan)
		add_note(&view, "", " [%s]",
			 _("its parent is not in the input"));
	strbuf_addf(view.out, "\n%s", tr2_units_date(root->node.start_us));
	if (root->repo)
		add_note(&view, "", _(" in %s"), root->repo);
	strbuf_addf(view.out, "\n%*s%*s%7s\n", TIME_WIDTH, _("wall"),
		    TIME_WIDTH, _("cpu"), _("share"));
	tr2_walk(&root->node, enter, leave, &view);
}

const struct tr2_format tr2_format_show = {
	.name = "show",
	.command = show_command,
};
