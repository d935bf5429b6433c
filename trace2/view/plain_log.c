#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/export/escape.h"
#include "trace2/export/jw.h"
#include "trace2/read/json.h"
#include "trace2/read/plain_log.h"
#include "trace2/view/plain_log.h"
#include "trace2/view/units.h"

#define MAX_SHOWN 160

/* People paste this, so it has none of the arguments that the log gives. */
static char *better_command(const struct tr2_plain_log *log)
{
	return xstrfmt("git trace2 record -o git.trace -- git %s <arguments>",
		       *log->command ? log->command : "<command>");
}

static void item_json(struct json_writer *jw, const struct tr2_plain_item *item)
{
	jw_object_intmax(jw, "line", item->line_nr);
	jw_object_string(jw, "text", item->text);
	if (item->before_command)
		jw_object_true(jw, "before_command");
	jw_end(jw);
}

static void list_json(struct json_writer *jw, const char *key,
		      const struct tr2_plain_list *list)
{
	jw_object_inline_begin_array(jw, key);
	for (size_t i = 0; i < list->nr; i++) {
		jw_array_inline_begin_object(jw);
		jw_object_intmax(jw, "us", list->items[i].us);
		item_json(jw, &list->items[i]);
	}
	jw_end(jw);
}

static void log_json(struct strbuf *out, const struct tr2_plain_log *log,
		     const char *name, const char *better)
{
	struct json_writer jw = JSON_WRITER_INIT;

	jw_object_begin(&jw, 0);
	jw_object_string(&jw, "input", name);
	jw_object_string(&jw, "variable", log->variable);
	list_json(&jw, "silences", &log->silences);
	list_json(&jw, "commands", &log->commands);
	list_json(&jw, "steps", &log->steps);
	if (log->last.text) {
		jw_object_inline_begin_object(&jw, "last");
		item_json(&jw, &log->last);
	}
	jw_object_string(&jw, "better_log", better);
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);
	strbuf_rtrim(out);
}

/* Runs of blanks are squeezed, lest a folded line look like a command of ours. */
static void add_traced(struct strbuf *out, const char *text)
{
	struct strbuf shown = STRBUF_INIT;

	for (; *text && (shown.len < MAX_SHOWN || (*text & 0xc0) == 0x80); text++)
		if (text[0] != ' ' || text[1] != ' ')
			strbuf_addch(&shown, *text);
	tr2_escape_text(out, shown.buf);
	strbuf_addstr(out, *text ? "...\n" : "\n");
	strbuf_release(&shown);
}

static void list_text(struct strbuf *out, const char *heading,
		      const struct tr2_plain_list *list)
{
	if (list->nr)
		strbuf_addf(out, "\n%s\n", heading);
	for (size_t i = 0; i < list->nr; i++) {
		const struct tr2_plain_item *item = &list->items[i];

		tr2_units_add_duration(out, 10, item->us);
		strbuf_addf(out, _("  line %" PRIu64 ": "), item->line_nr);
		add_traced(out, item->text);
		if (item->before_command)
			strbuf_addf(out, "%12s%s\n", "",
				    _("(or a pause before the next command)"));
	}
}

static const char *what_it_lacks(const struct tr2_plain_log *log)
{
	if (log->commands.nr || log->steps.nr)
		return _("It says how long commands took, but little of why.");
	if (!log->has_clock)
		return _("It has starts but no ends, and no times at all.");
	if (!strcmp(log->variable, "GIT_TRACE"))
		return _("It has starts but no ends, so it cannot say how long anything took.");
	return _("It says when Git sent and received, but not what else it did.");
}

static void log_text(struct strbuf *out, const struct tr2_plain_log *log,
		     const char *name, const char *better)
{
	tr2_escape_text(out, name);
	strbuf_addf(out, _(" is a %s log.\n%s\n"), log->variable,
		    what_it_lacks(log));
	list_text(out, _("Its longest commands, with all that they started:"),
		  &log->commands);
	list_text(out, _("Its longest steps within commands:"), &log->steps);
	list_text(out, _("Its longest silences, each with the line before it:"),
		  &log->silences);
	if (log->last.text && !starts_with(log->last.text, "performance:")) {
		strbuf_addf(out,
			    _("\nThe time after its last line is not known:\n"
			      "%12sline %" PRIu64 ": "),
			    "", log->last.line_nr);
		add_traced(out, log->last.text);
	}
	strbuf_addf(out,
		    _("\nFor a log that accounts for all of the time, run:\n"
		      "      %s\n"
		      "      git trace2 explain git.trace\n"
		      "With a Git that has no \"git trace2\", set "
		      "GIT_TRACE2_PERF to an absolute path.\n"),
		    better);
}

void tr2_plain_log_write(struct strbuf *answers, const struct tr2_plain_log *log,
			 const char *name, bool json)
{
	struct strbuf valid_name = STRBUF_INIT;
	char *better = better_command(log);

	tr2_json_add_utf8(&valid_name, name, strlen(name));
	if (answers->len)
		strbuf_addch(answers, json ? ',' : '\n');
	if (json)
		log_json(answers, log, valid_name.buf, better);
	else
		log_text(answers, log, valid_name.buf, better);
	strbuf_release(&valid_name);
	free(better);
}

void tr2_plain_log_append(struct strbuf *out, const struct strbuf *answers,
			  bool json)
{
	if (!answers->len)
		return;
	if (!json)
		strbuf_addf(out, "%s%s", out->len ? "\n" : "", answers->buf);
	else if (strbuf_strip_suffix(out, "}\n"))
		strbuf_addf(out, ",\"plain_logs\":[%s]}\n", answers->buf);
}
