#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/setting.h"
#include "trace2/analyze/subjects.h"
#include "trace2/export/jw.h"
#include "trace2/view/account.h"
#include "trace2/view/traced.h"
#include "trace2/view/units.h"
#include "utf8.h"

#define INDENT "    "
#define WIDTH  79

/* The shares of the busy time from which an activity gets more and more room. */
#define LISTED_SHARE   0.02
#define DETAILED_SHARE 0.10
#define ADVISED_SHARE  0.15

/* Nobody wants advice on how to save less. */
#define ADVISED_US 50000

/* A setting is told if it has governed this much of an activity. */
#define SETTING_SHARE 0.10
#define MAX_SETTINGS  4

static bool explains(const struct tr2_finding *finding,
		     const struct tr2_activity *activity)
{
	for (const char *const *cause = activity ? activity->causes : NULL;
	     cause && *cause; cause++)
		if (!strcmp(*cause, finding->cause))
			return true;
	return false;
}

/* Add each of their causes once, and return their cost. */
static int64_t list_findings(struct string_list *causes,
			     const struct tr2_ledger_entry *entry,
			     const struct tr2_findings *findings, size_t nr)
{
	int64_t us = 0;

	for (size_t i = 0; i < nr; i++) {
		const struct tr2_finding *finding = findings->items[i];

		if (!explains(finding, entry->activity) &&
		    !explains(finding, tr2_ledger_main_means(entry)))
			continue;
		if (!unsorted_string_list_has_string(causes, finding->cause))
			string_list_append(causes, finding->cause);
		us = tr2_sum(us, finding->cost_us);
	}
	return us;
}

static size_t count_settings(const struct tr2_ledger_entry *entry)
{
	size_t nr = 0;

	while (nr < entry->settings.nr && nr < MAX_SETTINGS &&
	       entry->settings.items[nr]->us >= SETTING_SHARE * entry->us)
		nr++;
	return nr;
}

/* The name that has at least half of the time of an entry, or NULL. */
static const char *main_name(const struct tr2_tally *tally,
			     const struct tr2_ledger_entry *entry)
{
	return tally->nr && 2 * tally->items[0]->us >= entry->us ?
		       tally->items[0]->name :
		       NULL;
}

static void add_advice(struct strbuf *out, const struct tr2_ledger_entry *entry)
{
	const struct tr2_activity *means = tr2_ledger_main_means(entry);

	for (size_t i = 0, nr = count_settings(entry); i < nr; i++) {
		const char *setting = entry->settings.items[i]->name;
		const char *standard = tr2_setting_quicker_default(setting);

		if (standard)
			strbuf_addf(out, _("First try the default of %.*s, which is %s. "),
				    (int)strcspn(setting, "="), setting, standard);
	}
	if (entry->activity->advice)
		strbuf_addf(out, "%s ", _(entry->activity->advice));
	if (means && means->advice)
		strbuf_addstr(out, _(means->advice));
	strbuf_rtrim(out);
}

static void subjects_json(struct json_writer *jw, const struct tr2_ledger_entry *entry)
{
	struct tr2_subjects subjects = tr2_subjects_of(entry);

	if (!subjects.nr)
		return;
	jw_object_inline_begin_array(jw, "subjects");
	for (size_t i = 0; i < subjects.nr; i++) {
		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "name", subjects.items[i].name);
		jw_object_double(jw, "share", 4, subjects.items[i].share);
		jw_end(jw);
	}
	jw_end(jw);
	tr2_subjects_release(&subjects);
}

static void list_json(struct json_writer *jw, const char *key,
		      struct string_list *list)
{
	if (!list->nr)
		return;
	jw_object_inline_begin_array(jw, key);
	for (size_t i = 0; i < list->nr; i++)
		jw_array_string(jw, list->items[i].string);
	jw_end(jw);
	string_list_clear(list, 0);
}

static void entry_json(struct json_writer *jw, const struct tr2_ledger_entry *entry,
		       const struct tr2_findings *findings)
{
	const struct tr2_activity *means = tr2_ledger_main_means(entry);
	struct string_list list = STRING_LIST_INIT_NODUP;
	struct strbuf advice = STRBUF_INIT;

	jw_array_inline_begin_object(jw);
	jw_object_string(jw, "activity", entry->activity->name);
	jw_object_string(jw, "title", _(entry->activity->title));
	jw_object_string(jw, "kind", tr2_activity_kind_name(entry->activity->kind));
	jw_object_intmax(jw, "us", entry->us);
	if (entry->names.nr)
		jw_object_string(jw, "process", entry->names.items[0]->name);
	if (entry->processes)
		jw_object_intmax(jw, "processes", entry->processes);
	if (entry->failures)
		jw_object_intmax(jw, "failed", entry->failures);
	tr2_jw_string(jw, "repo", main_name(&entry->repos, entry));
	if (means)
		jw_object_string(jw, "means", means->name);
	subjects_json(jw, entry);

	for (size_t i = 0, nr = count_settings(entry); i < nr; i++)
		string_list_append(&list, entry->settings.items[i]->name);
	list_json(jw, "settings", &list);
	list_findings(&list, entry, findings, findings->nr);
	list_json(jw, "findings", &list);

	add_advice(&advice, entry);
	if (advice.len)
		jw_object_string(jw, "advice", advice.buf);
	strbuf_release(&advice);
	jw_end(jw);
}

void tr2_account_json(struct json_writer *jw, const char *key,
		      const struct tr2_ledger *ledger,
		      const struct tr2_findings *findings)
{
	jw_object_inline_begin_array(jw, key);
	for (size_t i = 0; i < ledger->nr && ledger->entries[i].us; i++)
		entry_json(jw, &ledger->entries[i], findings);
	jw_end(jw);
}

static void add_times(struct strbuf *out, int64_t us, const struct tr2_ledger *ledger)
{
	strbuf_addf(out, "%3.0f%%", 100.0 * us / ledger->busy_us);
	tr2_units_add_duration(out, 9, us);
	strbuf_addstr(out, "  ");
}

static void add_heading(struct strbuf *out, const struct tr2_ledger_entry *entry,
			const struct tr2_ledger *ledger)
{
	const struct tr2_activity *means = tr2_ledger_main_means(entry);

	add_times(out, entry->us, ledger);
	strbuf_addstr(out, _(entry->activity->title));
	if (means && !starts_with(entry->activity->title, means->title))
		strbuf_addf(out,
			    entry->activity->kind == TR2_ACTIVITY_WORK ?
				    _(", mostly %s") :
				    _(", mostly while %s"),
			    _(means->title));
	strbuf_addch(out, '\n');
}

/* Begin an item of a list that has a line of its own. */
static void add_item(struct strbuf *line, const char *before, const char *text)
{
	if (!text)
		return;
	strbuf_addstr(line, line->len ? ", " : INDENT);
	tr2_traced_add_known(line, before, text);
}

static void end_line(struct strbuf *out, struct strbuf *line)
{
	if (line->len)
		strbuf_addf(out, "%s\n", line->buf);
	strbuf_release(line);
}

/* Like "by checkout, for perl, 400 processes". */
static void add_whereabouts(struct strbuf *out, const struct tr2_ledger_entry *entry,
			    const struct tr2_ledger *ledger, const char *command)
{
	struct tr2_subjects subjects = tr2_subjects_of(entry);
	const char *process = main_name(&entry->names, entry);
	bool is_work = entry->activity->kind == TR2_ACTIVITY_WORK;
	struct strbuf line = STRBUF_INIT;

	if (process && entry->activity != TR2_ROLE(START_UP) &&
	    (!command || strcmp(process, command)))
		add_item(&line, _("by "), process);
	for (size_t i = 0; i < subjects.nr; i++) {
		add_item(&line, i ? "" : (is_work ? _("on ") : _("for ")),
			 subjects.items[i].name);
		strbuf_addf(&line, " (%.0f%%)", 100 * subjects.items[i].share);
	}
	if (ledger->commands > 1)
		add_item(&line, _("in "), main_name(&entry->repos, entry));
	if (entry->processes > 1)
		strbuf_addf(&line, _("%s%" PRId64 " processes"),
			    line.len ? ", " : INDENT, entry->processes);
	if (entry->failures && entry->activity != TR2_ROLE(START_UP))
		strbuf_addf(&line, _("%s%" PRId64 " failed"),
			    line.len ? ", " : INDENT, entry->failures);
	end_line(out, &line);
	tr2_subjects_release(&subjects);
}

static void add_settings(struct strbuf *out, const struct tr2_ledger_entry *entry)
{
	struct strbuf line = STRBUF_INIT;

	for (size_t i = 0, nr = count_settings(entry); i < nr; i++)
		add_item(&line, i ? "" : _("with "), entry->settings.items[i]->name);
	end_line(out, &line);
}

/* Return the cost of the findings. */
static int64_t point_to_findings(struct strbuf *out,
				 const struct tr2_ledger_entry *entry,
				 const struct tr2_findings *findings, size_t nr)
{
	struct string_list causes = STRING_LIST_INIT_NODUP;
	int64_t us = list_findings(&causes, entry, findings, nr);
	struct strbuf line = STRBUF_INIT;

	for (size_t i = 0; i < causes.nr; i++)
		add_item(&line, i ? "" : _("see below: "), causes.items[i].string);
	end_line(out, &line);
	string_list_clear(&causes, 0);
	return us;
}

static void add_advice_as_comment(struct strbuf *out,
				  const struct tr2_ledger_entry *entry)
{
	struct strbuf advice = STRBUF_INIT, wrapped = STRBUF_INIT;

	add_advice(&advice, entry);
	strbuf_add_wrapped_text(&wrapped, advice.buf, 0, 0,
				WIDTH - (int)strlen(INDENT "# "));
	if (wrapped.len)
		strbuf_add_lines(out, INDENT "# ", wrapped.buf, wrapped.len);
	strbuf_release(&advice);
	strbuf_release(&wrapped);
}

size_t tr2_account_count_lines(const struct strbuf *text)
{
	size_t nr = 0;

	for (size_t i = 0; i < text->len; i++)
		nr += text->buf[i] == '\n';
	return nr;
}

/* On a crowded machine, the work is as worth telling as on an idle one. */
static double share_of(const struct tr2_ledger_entry *entry,
		       const struct tr2_ledger *ledger)
{
	int64_t all_us = ledger->busy_us;

	for (const struct tr2_ledger_entry *other = ledger->entries;
	     other < ledger->entries + ledger->nr; other++)
		if (other != entry && other->activity == TR2_ROLE(CORE))
			all_us -= other->us;
	return (double)entry->us / tr2_max(all_us, 1);
}

static void entry_text(struct strbuf *out, const struct tr2_ledger_entry *entry,
		       const struct tr2_ledger *ledger,
		       const struct tr2_findings *findings, size_t nr_findings)
{
	double share = share_of(entry, ledger);
	int64_t explained_us;

	add_heading(out, entry, ledger);
	if (share < DETAILED_SHARE)
		return;
	add_whereabouts(out, entry, ledger,
			findings->commands == 1 ? findings->largest.command : NULL);
	add_settings(out, entry);

	/* The finding for a wait says all that the advice would. */
	explained_us = point_to_findings(out, entry, findings, nr_findings);
	if (share >= ADVISED_SHARE && entry->us >= ADVISED_US &&
	    (entry->activity->kind == TR2_ACTIVITY_WORK ||
	     2 * explained_us < entry->us))
		add_advice_as_comment(out, entry);
}

void tr2_account_text(struct strbuf *out, const struct tr2_ledger *ledger,
		      const struct tr2_findings *findings, size_t nr_findings,
		      size_t max_lines)
{
	struct strbuf text = STRBUF_INIT;
	int64_t rest_us = 0;
	size_t nr_rest = 0;

	for (size_t i = 0; i < ledger->nr && ledger->entries[i].us; i++) {
		const struct tr2_ledger_entry *entry = &ledger->entries[i];
		size_t len = text.len;

		if (entry->activity->kind == TR2_ACTIVITY_PERSON)
			continue;

		/* The last line is kept for the rest. */
		if (!nr_rest && share_of(entry, ledger) >= LISTED_SHARE) {
			entry_text(&text, entry, ledger, findings, nr_findings);
			if (tr2_account_count_lines(&text) >= max_lines) {
				strbuf_setlen(&text, len);
				add_heading(&text, entry, ledger);
			}
			if (tr2_account_count_lines(&text) < max_lines)
				continue;
			strbuf_setlen(&text, len);
		}
		rest_us = tr2_sum(rest_us, entry->us);
		nr_rest++;
	}
	if (nr_rest) {
		add_times(&text, rest_us, ledger);
		strbuf_addf(&text,
			    Q_("%d smaller activity\n", "%d smaller activities\n",
			       nr_rest),
			    (int)nr_rest);
	}
	strbuf_addbuf(out, &text);
	strbuf_release(&text);
}

void tr2_account_person_text(struct strbuf *out, const struct tr2_ledger *ledger)
{
	bool any = false;

	for (size_t i = 0; i < ledger->nr; i++) {
		const struct tr2_ledger_entry *entry = &ledger->entries[i];

		if (entry->activity->kind != TR2_ACTIVITY_PERSON || !entry->us)
			continue;
		strbuf_addstr(out, any ? ", " : _("Not counted is the time of a person: "));
		tr2_units_add_duration(out, 0, entry->us);
		strbuf_addf(out, " %s", _(entry->activity->title));
		any = true;
	}
	if (any)
		strbuf_addstr(out, ".\n");
}
