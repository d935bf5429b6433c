#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/view/change_words.h"
#include "trace2/view/traced.h"
#include "trace2/view/units.h"

#define MAX_NAMES      3
#define MAX_KINDS      2
#define MAX_NAME_BYTES 160

/* A caller is named from this share of a change on. */
#define CALLER_SHARE 0.2

static bool continues_character(char c)
{
	return (c & 0xc0) == 0x80;
}

/* Paths differ at their end, so a long name loses its middle. */
void tr2_change_words_name(struct strbuf *out, const char *name)
{
	size_t len = strlen(name), head = MAX_NAME_BYTES / 4, tail;
	char *shorter;

	if (len <= MAX_NAME_BYTES) {
		tr2_traced_add(out, name);
		return;
	}
	for (tail = len - MAX_NAME_BYTES + head; continues_character(name[tail]); tail++)
		continue;
	while (head && continues_character(name[head]))
		head--;
	shorter = xstrfmt("%.*s...%s", (int)head, name, name + tail);
	tr2_traced_add(out, shorter);
	free(shorter);
}

void tr2_change_words_time(struct strbuf *out, double us)
{
	us = tr2_change_size(us);
	if (us < 0.5)
		strbuf_addstr(out, "0 ms");
	else
		tr2_units_add_duration(out, 0,
				       us < (double)TR2_MAX_SUM ? (int64_t)(us + 0.5) :
								  TR2_MAX_SUM);
}

void tr2_change_words_length(struct strbuf *out, double us)
{
	double minutes = us / TR2_PERIOD_MINUTE_US;

	if (minutes < 2)
		tr2_change_words_time(out, us);
	else if (minutes < 120)
		strbuf_addf(out, _("%.0f min"), minutes);
	else if (minutes < 72 * 60)
		strbuf_addf(out, _("%.1f h"), minutes / 60);
	else
		strbuf_addf(out, _("%.1f days"), minutes / (24 * 60));
}

/* Add what goes before the item at `index` in a list of `nr`. */
static void add_separator(struct strbuf *out, size_t index, size_t nr)
{
	if (index)
		strbuf_addstr(out, index == nr - 1 ? _(" and ") : ", ");
}

static void add_repo(struct strbuf *out, const struct tr2_share *repo, bool with_path)
{
	const char *project = repo->stream->state ? repo->stream->alias : NULL;

	tr2_change_words_name(out, project ? project : repo->name);
	if (project && with_path) {
		strbuf_addstr(out, " (");
		tr2_change_words_name(out, repo->name);
		strbuf_addch(out, ')');
	}
}

static void add_repos(struct strbuf *out, const struct tr2_shares *repos)
{
	size_t named = repos->nr > MAX_NAMES ? MAX_NAMES - 1 : repos->nr;

	for (size_t i = 0; i < named; i++) {
		add_separator(out, i, named + (named < repos->nr));
		add_repo(out, repos->items[i], repos->nr == 1);
	}
	if (named < repos->nr)
		strbuf_addf(out, _(" and %" PRIuMAX " more"), (uintmax_t)(repos->nr - named));
	if (named)
		strbuf_addstr(out, ": ");
}

static void add_kind(struct strbuf *out, const struct tr2_stream *kind)
{
	static const struct {
		const char *request, *words;
	} requests[] = {
		{ "listing", N_("ref listings") },
		{ "clone", N_("clones") },
		{ "fetch", N_("fetches") },
		{ "shallow", N_("shallow fetches") },
		{ "partial", N_("partial fetches") },
		{ "push", N_("pushes") },
	};
	const struct tr2_stream_key *key = &kind->key;
	const char *words = NULL;

	for (size_t i = 0; key->request && i < ARRAY_SIZE(requests); i++)
		if (!strcmp(key->request, requests[i].request))
			words = _(requests[i].words);
	if (words) {
		strbuf_addstr(out, words);
	} else {
		tr2_change_words_name(out, key->command);
		strbuf_addstr(out, _(" commands"));
	}
	if (key->rpc || (words && strcmp(key->command, key->request))) {
		strbuf_addstr(out, " (");
		tr2_change_words_name(out, key->rpc ? key->rpc : key->command);
		strbuf_addch(out, ')');
	}
}

static void add_kinds(struct strbuf *out, const struct tr2_shares *kinds)
{
	size_t named = kinds->nr > MAX_KINDS ? MAX_KINDS : kinds->nr;

	if (!named)
		strbuf_addstr(out, _("commands"));
	for (size_t i = 0; i < named; i++) {
		add_separator(out, i, named + (named < kinds->nr));
		add_kind(out, kinds->items[i]->stream);
	}
	if (named < kinds->nr)
		strbuf_addstr(out, _(" and others"));
}

double tr2_change_words_caller_share(const struct tr2_change_entry *change, size_t index)
{
	double all = tr2_change_size(change->count[TR2_AFTER] - change->expected);

	return change->callers.items[index]->weight /
	       (all > change->callers.total ? all : change->callers.total);
}

bool tr2_change_words_names_caller(const struct tr2_change_entry *change, size_t index)
{
	return index < change->callers.nr && index < MAX_NAMES &&
	       tr2_change_words_caller_share(change, index) >= CALLER_SHARE;
}

static void add_callers(struct strbuf *out, const struct tr2_change_entry *change)
{
	size_t nr = 0;

	while (tr2_change_words_names_caller(change, nr))
		nr++;
	if (!nr && change->callers.nr > MAX_NAMES)
		strbuf_addstr(out, _(", from many callers"));
	for (size_t i = 0; i < nr; i++) {
		const struct tr2_stream *caller = change->callers.items[i]->stream;
		double share = tr2_change_words_caller_share(change, i);

		strbuf_addstr(out, i ? "" : _(", from "));
		add_separator(out, i, nr);
		if (!strcmp(caller->key.caller_key, "agent"))
			strbuf_addstr(out, _("the client "));
		tr2_change_words_name(out, caller->key.caller);

		/* The leader of a vote may have had just the last word. */
		if (caller->alias &&
		    3 * caller->alias_lead >= caller->flow[TR2_BEFORE].count +
						      caller->flow[TR2_AFTER].count) {
			strbuf_addstr(out, _(" at "));
			tr2_change_words_name(out, caller->alias);
		}
		if (share < 0.9)
			strbuf_addf(out, " (%.0f%%)", 100 * share);
	}
}

/* Whether all of its repositories had no request at all on this side. */
static bool was_unseen(const struct tr2_change_entry *change, enum tr2_side side)
{
	for (size_t i = 0; i < change->repos.nr; i++) {
		const struct tr2_stream *repo = change->repos.items[i]->stream;

		if (!repo->state || repo->flow[side].count || repo->flow[side].forgotten)
			return false;
	}
	return change->repos.nr;
}

static void requests_headline(struct strbuf *out, const struct tr2_change_entry *change)
{
	if (!change->stream) {
		strbuf_addstr(out, change->is_worse ? _("more requests of most kinds") :
						      _("fewer requests of most kinds"));
	} else {
		if (was_unseen(change, TR2_BEFORE))
			strbuf_addstr(out, _("new in the log, with "));
		else if (was_unseen(change, TR2_AFTER))
			strbuf_addstr(out, _("gone from the log, with its "));
		else if (!change->count[TR2_AFTER])
			strbuf_addstr(out, _("no more "));
		else
			strbuf_addstr(out, change->is_worse ? _("more ") : _("fewer "));
		add_kinds(out, &change->kinds);
	}
	add_callers(out, change);
}

static void add_activity(struct strbuf *out, const struct tr2_change_entry *change)
{
	if (change->activity == TR2_ROLE(HOOK) && change->subject) {
		strbuf_addstr(out, change->type == TR2_CHANGE_WAIT ? _("waiting for the ") :
								     _("running the "));
		tr2_change_words_name(out, change->subject);
		strbuf_addstr(out, _(" hook"));
		return;
	}
	strbuf_addstr(out, _(change->activity->title));
	if (change->subject) {
		strbuf_addstr(out, " (");
		tr2_change_words_name(out, change->subject);
		strbuf_addch(out, ')');
	}
}

static void cost_headline(struct strbuf *out, const struct tr2_change_entry *change)
{
	add_kinds(out, &change->kinds);
	strbuf_addstr(out, change->is_worse ? _(" got dearer") : _(" got cheaper"));
	if (change->activity) {
		strbuf_addstr(out, _(", above all in "));
		add_activity(out, change);
	}
}

static void wait_headline(struct strbuf *out, const struct tr2_change_entry *change)
{
	strbuf_addstr(out, change->is_worse ? _("more time ") : _("less time "));
	add_activity(out, change);
}

static void failures_headline(struct strbuf *out, const struct tr2_change_entry *change)
{
	enum tr2_side side = change->is_worse ? TR2_AFTER : TR2_BEFORE;

	strbuf_addstr(out, change->is_worse ? _("more ") : _("fewer "));
	add_kinds(out, &change->kinds);
	if (change->ending == TR2_ENDING_CUT_OFF)
		strbuf_addstr(out, _(" are cut off"));
	else if (!change->refused[side])
		strbuf_addstr(out, _(" fail"));
	else if (change->refused[side] < change->ended[side])
		strbuf_addstr(out, _(" fail or are refused"));
	else
		strbuf_addstr(out, _(" are refused"));
}

static void add_trait(struct strbuf *out, const struct tr2_change_entry *change, enum tr2_trait_id id)
{
	const struct tr2_trait *trait = &tr2_traits[id];
	const struct tr2_repo_state *state = change->stream->state;
	int64_t before = tr2_repo_state_value(state, id, TR2_BEFORE);
	int64_t after = tr2_repo_state_value(state, id, TR2_AFTER);
	const char *folder = state->ref_folder[change->is_worse];

	strbuf_addstr(out, _(trait->title));
	if (trait->is_file && !after)
		strbuf_addstr(out, _(" is now in use"));
	else if (trait->is_file && !before && !strcmp(trait->words[after], "no"))
		strbuf_addstr(out, _(" is gone"));
	else if (trait->is_file && !before)
		strbuf_addf(out, _(" is now %s"), trait->words[after]);
	else if (trait->words)
		strbuf_addf(out, _(" went from %s to %s"), trait->words[before],
			    trait->words[after]);
	else if (change->repos.nr > 1)
		strbuf_addstr(out,
			      after > before ? _(" grew in number") : _(" fell in number"));
	else
		strbuf_addf(out, _(" went from %" PRId64 " to %" PRId64), before, after);
	if (id != TR2_TRAIT_REFS || change->repos.nr > 1)
		return;
	if (change->is_worse &&
	    tr2_repo_state_value(state, TR2_TRAIT_LOOSE_REFS, TR2_AFTER) > after / 2)
		strbuf_addstr(out, _(", mostly loose"));
	if (*folder) {
		strbuf_addstr(out, _(", with the most in "));
		tr2_change_words_name(out, folder);
	}
}

static void state_headline(struct strbuf *out, const struct tr2_change_entry *change)
{
	add_trait(out, change, change->trait);
	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++) {
		if (id == change->trait || !(change->traits & TR2_TRAIT_BIT(id)))
			continue;
		strbuf_addstr(out, "; ");
		add_trait(out, change, id);
	}
}

static bool is_everywhere(const struct tr2_change_entry *change)
{
	return change->type == TR2_CHANGE_VERSION ||
	       (change->type == TR2_CHANGE_REQUESTS && !change->stream);
}

void tr2_change_words_headline(struct strbuf *out, const struct tr2_changes *changes,
			       const struct tr2_change_entry *change)
{
	const struct tr2_comparison_side *sides = changes->comparison->sides;

	/* What is about the whole server names a repository only if that is all it has. */
	if (!is_everywhere(change) || change->repos.nr == 1)
		add_repos(out, &change->repos);
	switch (change->type) {
	case TR2_CHANGE_REQUESTS:
		requests_headline(out, change);
		break;
	case TR2_CHANGE_COST:
		cost_headline(out, change);
		break;
	case TR2_CHANGE_WAIT:
		wait_headline(out, change);
		break;
	case TR2_CHANGE_FAILURES:
		failures_headline(out, change);
		break;
	case TR2_CHANGE_STATE:
		state_headline(out, change);
		break;
	case TR2_CHANGE_VERSION:
		strbuf_addstr(out, _("Git went from "));
		tr2_change_words_name(out, tr2_comparison_version(&sides[TR2_BEFORE]));
		strbuf_addstr(out, _(" to "));
		tr2_change_words_name(out, tr2_comparison_version(&sides[TR2_AFTER]));
		break;
	case TR2_CHANGE_FINDING:
		strbuf_addf(out,
			    change->is_worse ? _("explain now finds %s") :
					       _("explain no longer finds %s"),
			    change->finding->cause);
		break;
	}
}

static void requests_detail(struct strbuf *out, const struct tr2_change_entry *change)
{
	double before = change->count[TR2_BEFORE];

	strbuf_addf(out, _("From %.0f to %.0f"), before, change->count[TR2_AFTER]);
	if (tr2_change_size(change->expected - before) >= 0.5 + before / 20)
		strbuf_addf(out, _(", where %.0f were to be expected"), change->expected);
	strbuf_addch(out, '.');
	if (!change->stream)
		strbuf_addstr(out, _(" A change of trace2.treeSample would look the same."));
}

const struct tr2_change_entry *tr2_change_words_figures(const struct tr2_change_entry *change)
{
	if (change->type == TR2_CHANGE_COST || change->type == TR2_CHANGE_WAIT)
		return change;
	return change->effect;
}

static void finding_detail(struct strbuf *out, const struct tr2_change_entry *change)
{
	const struct tr2_finding *finding = change->finding;

	strbuf_addstr(out, change->is_worse ? _("In ") : _("Before, it was found in "));
	strbuf_addf(out,
		    Q_("%" PRId64 " command, such as: ",
		       "%" PRId64 " commands, such as: ", finding->commands),
		    finding->commands);
	tr2_traced_add(out, finding->evidence.buf);
	strbuf_addch(out, '.');
}

/* Say which requests the figures are about, unless the headline has. */
static void add_requests(struct strbuf *out, const struct tr2_change_entry *change,
			 const struct tr2_change_entry *figures)
{
	const struct tr2_stream *stream = figures->stream;

	strbuf_addf(out, _(" for each of %.0f"), figures->count[TR2_AFTER]);
	if (!stream) {
		strbuf_addstr(out, _(" commands"));
		return;
	}
	if (change->type != TR2_CHANGE_COST || change->kinds.nr > 1) {
		strbuf_addch(out, ' ');
		add_kind(out, stream->kind);
	}
	if (change->repos.nr > 1 && stream->key.repo) {
		strbuf_addstr(out, _(" in "));
		tr2_change_words_name(out, stream->repo && stream->repo->alias ?
						   stream->repo->alias :
						   stream->key.repo);
	}
}

static void figures_detail(struct strbuf *out, const struct tr2_changes *changes,
			   const struct tr2_change_entry *change)
{
	const struct tr2_change_entry *figures = tr2_change_words_figures(change);

	if (!figures && change->finding) {
		finding_detail(out, change);
		return;
	}
	if (!figures) {
		strbuf_addstr(out, _("No change in cost could be measured."));
		return;
	}
	if (figures->type == TR2_CHANGE_WAIT)
		strbuf_addstr(out, _("The wait went from "));
	else if (changes->by_cpu)
		strbuf_addstr(out, _("CPU time went from "));
	else
		strbuf_addstr(out, _("Busy time went from "));
	tr2_change_words_time(out, figures->each_us[TR2_BEFORE]);
	strbuf_addstr(out, _(" to "));
	tr2_change_words_time(out, figures->each_us[TR2_AFTER]);
	if (figures->count[TR2_AFTER] > 1)
		add_requests(out, change, figures);
	if (figures != change && figures->activity) {
		strbuf_addstr(out, change->is_worse ? _("; the largest rise is in ") :
						      _("; the largest fall is in "));
		add_activity(out, figures);
	}
	strbuf_addch(out, '.');
}

static void failures_detail(struct strbuf *out, const struct tr2_change_entry *change)
{
	const char *error = change->stream->costs->error[change->is_worse];

	if (!change->count[TR2_BEFORE] || !change->count[TR2_AFTER])
		strbuf_addf(out, _("From %.0f to %.0f"), change->ended[TR2_BEFORE],
			    change->ended[TR2_AFTER]);
	else
		strbuf_addf(out, _("From %.0f of %.0f to %.0f of %.0f"),
			    change->ended[TR2_BEFORE], change->count[TR2_BEFORE],
			    change->ended[TR2_AFTER], change->count[TR2_AFTER]);
	if (error && change->ending == TR2_ENDING_FAILED) {
		strbuf_addstr(out, change->is_worse ? _(", such as: ") :
						      _(". Before, the error was: "));
		tr2_change_words_name(out, error);
	}
	if (out->buf[out->len - 1] != '.')
		strbuf_addch(out, '.');
}

void tr2_change_words_detail(struct strbuf *out, const struct tr2_changes *changes,
			     const struct tr2_change_entry *change)
{
	if (change->type == TR2_CHANGE_FINDING) {
		finding_detail(out, change);
		return;
	}
	if (change->type == TR2_CHANGE_REQUESTS)
		requests_detail(out, change);
	else if (change->type == TR2_CHANGE_FAILURES)
		failures_detail(out, change);
	else
		figures_detail(out, changes, change);
	if (change->finding)
		strbuf_addf(out,
			    change->is_worse ? _(" New finding: %s.") :
					       _(" No longer found: %s."),
			    change->finding->cause);
}
