#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/export/jw.h"
#include "trace2/view/change_words.h"
#include "trace2/view/changes.h"

/* Each takes two lines, which leaves seven of the 25 for what is around them. */
#define MAX_SHOWN 9

/* So many of each type are shown however little CPU they cost. */
#define RESERVED 2

/* A smaller difference that no change explains is not worth a word. */
#define LEAST_REST_US 100000

#define WIDTH		9
#define MAX_JSON_SHARES 10

/* With fewer commands than this in an input, only large changes can be told. */
#define FEW_COMMANDS 10

struct selection {
	const struct tr2_change_entry *items[MAX_SHOWN];
	size_t nr;

	/* What is at stake in the others, whichever way they went. */
	double omitted_cost_us, omitted_wait_us;
};

static bool outweighs(const struct tr2_change_entry *a, const struct tr2_change_entry *b)
{
	return a->type == TR2_CHANGE_WAIT &&
	       tr2_change_size(a->wait_us) > tr2_change_size(b->wait_us);
}

/* The largest change of this type for the worse that is not chosen yet, or `nr`. */
static size_t next_of_type(const struct tr2_changes *changes, const bool *chosen,
			   enum tr2_change_type type)
{
	size_t best = changes->nr;

	for (size_t i = 0; i < changes->nr; i++)
		if (!chosen[i] && changes->items[i]->type == type &&
		    changes->items[i]->is_worse &&
		    (best == changes->nr ||
		     outweighs(changes->items[i], changes->items[best])))
			best = i;
	return best;
}

/* The order is by CPU, but a slow hook or a failure must not fall off the end for that. */
static struct selection select_changes(const struct tr2_changes *changes)
{
	static const enum tr2_change_type reserved[] = { TR2_CHANGE_WAIT, TR2_CHANGE_FAILURES };
	struct selection selection = { 0 };
	bool *chosen = xcalloc(changes->nr + 1, sizeof(*chosen));
	size_t room = MAX_SHOWN;

	for (size_t i = 0; i < RESERVED * ARRAY_SIZE(reserved); i++) {
		size_t next = next_of_type(changes, chosen, reserved[i / RESERVED]);

		chosen[next] = true;
		room -= next < changes->nr;
	}
	for (size_t i = 0; i < changes->nr; i++) {
		const struct tr2_change_entry *change = changes->items[i];

		if (chosen[i] || room) {
			room -= !chosen[i];
			selection.items[selection.nr++] = change;
		} else {
			selection.omitted_cost_us += tr2_change_size(change->cost_us);
			selection.omitted_wait_us += tr2_change_size(change->wait_us);
		}
	}
	free(chosen);
	return selection;
}

static bool is_scaled(const struct tr2_changes *changes)
{
	return changes->scale.factor <= 0.95 || changes->scale.factor >= 1.05;
}

/* With two digits that count, or all before the point, and never with an exponent. */
static void add_factor(struct strbuf *out, double factor)
{
	double shown = factor < 1 ? 100 * factor : factor;
	int decimals = 0;

	for (double rest = shown; rest < 9.95 && decimals < 9; rest *= 10)
		decimals++;
	strbuf_addf(out, "%.*f", decimals, shown);
	if (decimals)
		strbuf_strip_suffix(out, ".0");
	strbuf_addstr(out, factor < 1 ? "%" : _(" times"));
}

static void add_basis(struct strbuf *out, const struct tr2_changes *changes)
{
	const struct tr2_comparison_side *sides = changes->comparison->sides;

	if (!sides[TR2_BEFORE].all.count || !sides[TR2_AFTER].all.count)
		return;
	if (!is_scaled(changes)) {
		if (changes->scale.basis == TR2_SCALE_NONE)
			strbuf_addstr(
				out,
				_("Counts are compared as they are, whatever the lengths of the two periods."));
		return;
	}
	switch (changes->scale.basis) {
	case TR2_SCALE_CLOCK:
		strbuf_addstr(out, _("Going by the lengths of the two periods, "));
		break;
	case TR2_SCALE_TIME_OF_DAY:
		strbuf_addstr(out, _("Going by the lengths and the times of day, "));
		break;
	case TR2_SCALE_MIX:
		strbuf_addstr(out, _("Going by most kinds of requests, "));
		break;
	case TR2_SCALE_NONE:
		strbuf_addstr(out, _("Going by trace2.treeSample, "));
		break;
	}
	add_factor(out, changes->scale.factor);
	strbuf_addstr(out, _(" as many requests as before would be no change."));
}

static void add_verdict(struct strbuf *out, const struct tr2_changes *changes)
{
	const struct tr2_comparison_side *sides = changes->comparison->sides;
	double fewest =
		sides[sides[TR2_AFTER].all.count < sides[TR2_BEFORE].all.count].all.count;

	if (changes->nr)
		strbuf_addf(out,
			    Q_("%" PRIuMAX " thing has changed.",
			       "%" PRIuMAX " things have changed.", changes->nr),
			    (uintmax_t)changes->nr);
	else if (!fewest && sides[TR2_AFTER].all.count)
		strbuf_addstr(out, _("There is nothing to compare: there were no commands before."));
	else if (!fewest && sides[TR2_BEFORE].all.count)
		strbuf_addstr(out, _("There is nothing to compare: there are no commands after."));
	else if (!fewest)
		strbuf_addstr(out, _("There is nothing to compare: neither period has commands."));
	else if (fewest < FEW_COMMANDS)
		strbuf_addstr(
			out,
			_("There is nothing much to tell, but so few commands show only large changes."));
	else
		strbuf_addstr(
			out,
			_("There is nothing much to tell: no change is both beyond chance and large."));
}

/* The totals may have moved by more than the changes explain. Do not leave that unsaid. */
static void add_rest(struct strbuf *out, const struct tr2_changes *changes)
{
	double us = tr2_changes_unexplained(changes);
	const struct tr2_stream *suspect;

	if (tr2_change_size(us) <= changes->whole_cost_us / 5 ||
	    tr2_change_size(us) < LEAST_REST_US)
		return;
	if (is_scaled(changes))
		strbuf_addstr(out, us > 0 ? _("After scaling, a rise of ") :
					    _("After scaling, a fall of "));
	else
		strbuf_addstr(out, us > 0 ? _("A rise of ") : _("A fall of "));
	tr2_change_words_time(out, us);
	strbuf_addstr(out, changes->by_cpu ? _(" of CPU") : _(" of busy time"));
	suspect = tr2_changes_suspect(changes);
	if (suspect) {
		strbuf_addstr(out, _(", mostly in "));
		tr2_change_words_name(out, suspect->alias ? suspect->alias : suspect->key.repo);
		strbuf_addch(out, ',');
	}
	strbuf_addstr(out, changes->nr ? _(" is left, and may be chance.") :
					 _(" may be chance."));
}

static void side_text(struct strbuf *out, const struct tr2_changes *changes,
		      enum tr2_side index)
{
	const struct tr2_comparison_side *side = &changes->comparison->sides[index];

	strbuf_addstr(out, index == TR2_AFTER ? _("After:  ") : _("Before: "));
	strbuf_addf(out,
		    side->all.count == 1 ? _("%.0f command in ") : _("%.0f commands in "),
		    side->all.count);
	tr2_change_words_length(out, tr2_period_span_us(&side->period));
	strbuf_addstr(out, ", ");
	if (side->with_cpu) {
		tr2_change_words_time(out, side->all.cpu_us);
		strbuf_addstr(out, _(" of CPU, "));
	}
	strbuf_addstr(out, _("busy for "));
	tr2_change_words_time(out, side->all.busy_us);
	strbuf_addch(out, '\n');
}

static void stake_text(struct strbuf *out, double us)
{
	struct strbuf stake = STRBUF_INIT;

	if (tr2_change_size(us) >= 0.5) {
		strbuf_addch(&stake, us < 0 ? '-' : '+');
		tr2_change_words_time(&stake, us);
	}
	strbuf_addf(out, "%*s ", WIDTH, stake.buf);
	strbuf_release(&stake);
}

static void omitted_text(struct strbuf *out, const struct tr2_changes *changes,
			 const struct selection *selection)
{
	size_t nr = changes->nr - selection->nr;

	if (!nr)
		return;
	strbuf_addf(
		out,
		Q_("%" PRIuMAX " more change has ", "%" PRIuMAX " more changes have ", nr),
		(uintmax_t)nr);
	tr2_change_words_time(out, selection->omitted_cost_us);
	strbuf_addstr(out, changes->by_cpu ? _(" of CPU and ") : _(" of busy time and "));
	tr2_change_words_time(out, selection->omitted_wait_us);
	strbuf_addstr(out, _(" of waiting at stake; narrow down with --repo or --command.\n"));
}

void tr2_changes_text(struct strbuf *out, const struct tr2_changes *changes)
{
	struct selection selection = select_changes(changes);

	side_text(out, changes, TR2_BEFORE);
	side_text(out, changes, TR2_AFTER);
	add_basis(out, changes);
	strbuf_complete_line(out);
	strbuf_addch(out, '\n');
	if (!changes->nr) {
		add_verdict(out, changes);
		strbuf_addch(out, '\n');
		add_rest(out, changes);
		strbuf_complete_line(out);
		return;
	}

	strbuf_addf(out, "%*s %*s\n", WIDTH, changes->by_cpu ? _("cpu") : _("busy"), WIDTH,
		    _("waiting"));
	for (size_t i = 0; i < selection.nr; i++) {
		const struct tr2_change_entry *change = selection.items[i];

		stake_text(out, change->cost_us);
		stake_text(out, change->wait_us);
		strbuf_addch(out, ' ');
		tr2_change_words_headline(out, changes, change);
		strbuf_addf(out, "\n%*s", 2 * WIDTH + 5, "");
		tr2_change_words_detail(out, changes, change);
		strbuf_addch(out, '\n');
	}
	omitted_text(out, changes, &selection);
	add_rest(out, changes);
	strbuf_complete_line(out);
}

static void number_json(struct json_writer *jw, const char *key, double value)
{
	double limit = (double)TR2_MAX_SUM;

	if (tr2_change_size(value) > limit)
		value = value < 0 ? -limit : limit;
	jw_object_intmax(jw, key, (intmax_t)(value + (value < 0 ? -0.5 : 0.5)));
}

static void side_json(struct json_writer *jw, const char *key,
		      const struct tr2_comparison_side *side)
{
	jw_object_inline_begin_object(jw, key);
	number_json(jw, "commands", side->all.count);
	number_json(jw, "length_us", tr2_period_span_us(&side->period));
	if (side->with_cpu)
		number_json(jw, "cpu_us", side->all.cpu_us);
	number_json(jw, "busy_us", side->all.busy_us);
	tr2_jw_string(jw, "version", tr2_comparison_version(side));
	jw_end(jw);
}

static void repo_json(struct json_writer *jw, const struct tr2_share *repo)
{
	jw_object_string(jw, "repo", repo->name);
	tr2_jw_string(jw, "project", repo->stream->state ? repo->stream->alias : NULL);
}

static void repos_json(struct json_writer *jw, const struct tr2_shares *repos)
{
	if (repos->nr)
		repo_json(jw, repos->items[0]);
	jw_object_intmax(jw, "repo_count", repos->nr);
	jw_object_inline_begin_array(jw, "repos");
	for (size_t i = 0; i < repos->nr && i < MAX_JSON_SHARES; i++) {
		jw_array_inline_begin_object(jw);
		repo_json(jw, repos->items[i]);
		jw_object_double(jw, "share", 3, repos->items[i]->weight / repos->total);
		jw_end(jw);
	}
	jw_end(jw);
}

static void kinds_json(struct json_writer *jw, const struct tr2_shares *kinds)
{
	jw_object_inline_begin_array(jw, "kinds");
	for (size_t i = 0; i < kinds->nr && i < MAX_JSON_SHARES; i++) {
		const struct tr2_stream_key *key = &kinds->items[i]->stream->key;

		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "command", key->command);
		tr2_jw_string(jw, "request", key->request);
		tr2_jw_string(jw, "rpc", key->rpc);
		jw_end(jw);
	}
	jw_end(jw);
}

static void callers_json(struct json_writer *jw, const struct tr2_change_entry *change)
{
	jw_object_inline_begin_array(jw, "callers");
	for (size_t i = 0; tr2_change_words_names_caller(change, i); i++) {
		const struct tr2_stream_key *key = &change->callers.items[i]->stream->key;

		jw_array_inline_begin_object(jw);
		jw_object_string(jw, key->caller_key, key->caller);
		jw_object_double(jw, "share", 3, tr2_change_words_caller_share(change, i));
		jw_end(jw);
	}
	jw_end(jw);
}

static void traits_json(struct json_writer *jw, const struct tr2_change_entry *change)
{
	jw_object_inline_begin_array(jw, "state");
	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++) {
		const struct tr2_trait *trait = &tr2_traits[id];

		if (!(change->traits & TR2_TRAIT_BIT(id)))
			continue;
		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "name", trait->name);
		for (size_t side = 0; side < TR2_SIDE_NR; side++) {
			int64_t value = tr2_repo_state_value(change->stream->state, id, side);

			if (trait->words)
				jw_object_string(jw, side ? "after" : "before",
						 trait->words[value]);
			else
				jw_object_intmax(jw, side ? "after" : "before", value);
		}
		jw_end(jw);
	}
	jw_end(jw);
}

static void endings_json(struct json_writer *jw, const struct tr2_change_entry *change,
			 enum tr2_side side)
{
	if (change->ending == TR2_ENDING_CUT_OFF) {
		number_json(jw, "cut_off", change->ended[side]);
		return;
	}
	number_json(jw, "failed", change->ended[side] - change->refused[side]);
	number_json(jw, "refused", change->refused[side]);
}

static void figures_json(struct json_writer *jw, const struct tr2_change_entry *change)
{
	const struct tr2_change_entry *each = tr2_change_words_figures(change);
	const struct tr2_change_entry *figures = each ? each : change;

	if (figures->activity)
		jw_object_string(jw, "activity", figures->activity->name);
	tr2_jw_string(jw, "subject", figures->subject);
	if (!figures->count[TR2_BEFORE] && !figures->count[TR2_AFTER])
		return;
	for (size_t side = 0; side < TR2_SIDE_NR; side++) {
		jw_object_inline_begin_object(jw, side ? "after" : "before");
		number_json(jw, "count", figures->count[side]);
		if (each)
			number_json(jw, "each_us", each->each_us[side]);
		if (change->type == TR2_CHANGE_FAILURES)
			endings_json(jw, change, side);
		jw_end(jw);
	}
}

static void words_json(struct json_writer *jw, const struct tr2_changes *changes,
		       const struct tr2_change_entry *change)
{
	struct strbuf text = STRBUF_INIT;
	size_t detail;

	tr2_change_words_headline(&text, changes, change);
	jw_object_string(jw, "headline", text.buf);
	strbuf_addstr(&text, ". ");
	detail = text.len;
	tr2_change_words_detail(&text, changes, change);
	jw_object_string(jw, "detail", text.buf + detail);
	jw_object_string(jw, "sentence", text.buf);
	strbuf_release(&text);
}

static void change_json(struct json_writer *jw, const struct tr2_changes *changes,
			const struct tr2_change_entry *change)
{
	static const char *const types[] = {
		[TR2_CHANGE_REQUESTS] = "requests",
		[TR2_CHANGE_COST] = "cost",
		[TR2_CHANGE_WAIT] = "wait",
		[TR2_CHANGE_FAILURES] = "failures",
		[TR2_CHANGE_STATE] = "state",
		[TR2_CHANGE_VERSION] = "version",
		[TR2_CHANGE_FINDING] = "finding",
	};

	jw_array_inline_begin_object(jw);
	jw_object_string(jw, "type", types[change->type]);
	jw_object_bool(jw, "worse", change->is_worse);
	words_json(jw, changes, change);
	number_json(jw, changes->by_cpu ? "cpu_us" : "busy_us", change->cost_us);
	number_json(jw, "wait_us", change->wait_us);
	repos_json(jw, &change->repos);
	kinds_json(jw, &change->kinds);
	figures_json(jw, change);
	if (change->type == TR2_CHANGE_REQUESTS) {
		number_json(jw, "expected", change->expected);
		callers_json(jw, change);
	}
	if (change->type == TR2_CHANGE_STATE)
		traits_json(jw, change);
	if (change->finding)
		jw_object_string(jw, "finding", change->finding->cause);
	if (change->finding && change->is_worse)
		jw_object_string(jw, "cure", change->finding->cure.buf);
	jw_end(jw);
}

void tr2_changes_json(struct json_writer *jw, const struct tr2_changes *changes)
{
	static const char *const bases[] = {
		[TR2_SCALE_CLOCK] = "clock",
		[TR2_SCALE_TIME_OF_DAY] = "time-of-day",
		[TR2_SCALE_MIX] = "mix",
		[TR2_SCALE_NONE] = "none",
	};
	struct selection selection = select_changes(changes);
	struct strbuf summary = STRBUF_INIT;

	add_verdict(&summary, changes);
	strbuf_addch(&summary, ' ');
	add_rest(&summary, changes);
	strbuf_rtrim(&summary);
	strbuf_addch(&summary, ' ');
	add_basis(&summary, changes);
	strbuf_rtrim(&summary);
	jw_object_string(jw, "summary", summary.buf);
	strbuf_release(&summary);

	side_json(jw, "before", &changes->comparison->sides[TR2_BEFORE]);
	side_json(jw, "after", &changes->comparison->sides[TR2_AFTER]);
	jw_object_string(jw, "by", changes->by_cpu ? "cpu" : "busy");
	jw_object_double(jw, "scale", 6, changes->scale.factor);
	jw_object_string(jw, "scale_basis", bases[changes->scale.basis]);
	jw_object_inline_begin_array(jw, "changes");
	for (size_t i = 0; i < selection.nr; i++)
		change_json(jw, changes, selection.items[i]);
	jw_end(jw);
	jw_object_intmax(jw, "omitted", changes->nr - selection.nr);
	number_json(jw, "unexplained_us", tr2_changes_unexplained(changes));
}

void tr2_changes_write(struct strbuf *out, const struct tr2_changes *changes, bool json)
{
	struct json_writer jw = JSON_WRITER_INIT;

	if (!json) {
		tr2_changes_text(out, changes);
		return;
	}
	jw_object_begin(&jw, 0);
	tr2_changes_json(&jw, changes);
	jw_end(&jw);
	tr2_jw_add_line(out, &jw);
}
