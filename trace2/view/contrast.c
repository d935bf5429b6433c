#include "git-compat-util.h"
#include "gettext.h"
#include "json-writer.h"
#include "trace2/analyze/summary.h"
#include "trace2/export/escape.h"
#include "trace2/read/facts.h"
#include "trace2/view/contrast.h"
#include "trace2/view/units.h"

/* A change is marked from a fifth of the larger value; of a time, also 1 ms. */
#define MARKED_PART 5
#define MARKED_US   1000

struct contrast {
	const char *command, *kind;
	char *name;

	/* Before and after: words, or else numbers for each process. */
	const char *word[2];
	int64_t number[2];
	bool is_time;
};

struct contrasts {
	const struct tr2_summary *sides[2];
	struct contrast *items;
	size_t nr, alloc;
};

static void add(struct contrasts *all, const struct contrast *contrast)
{
	ALLOC_GROW(all->items, all->nr + 1, all->alloc);
	all->items[all->nr++] = *contrast;
}

static void compare_totals(struct contrasts *all,
			   const struct tr2_summary_row *const *commands,
			   const char *kind, const char *name,
			   int64_t before, int64_t after)
{
	struct contrast c = {
		.command = commands[1]->name,
		.kind = kind,
		.number = { before, after },
		.is_time = strcmp(kind, "fact") || ends_with(name, "_us"),
	};
	int64_t change;

	for (size_t side = 0; side < 2; side++)
		c.number[side] /= tr2_max(commands[side]->column[TR2_COLUMN_COUNT], 1);
	change = imaxabs(c.number[1] - c.number[0]);
	if (before < 0 || after < 0 || change < (c.is_time ? MARKED_US : 1) ||
	    change < tr2_max(c.number[0], c.number[1]) / MARKED_PART)
		return;
	c.name = xstrdup(name);
	add(all, &c);
}

static bool has_states(const struct tr2_summary_row *row)
{
	return row->states_us[TR2_STATE_RUNNING];
}

static void compare_times(struct contrasts *all,
			  const struct tr2_summary_row *const *commands)
{
	compare_totals(all, commands, "cpu", "cpu",
		       commands[0]->column[TR2_COLUMN_CPU],
		       commands[1]->column[TR2_COLUMN_CPU]);
	if (!has_states(commands[0]) || !has_states(commands[1]))
		return;
	for (size_t i = TR2_STATE_RUN_QUEUE; i < TR2_STATE_NR; i++)
		compare_totals(all, commands, "state", tr2_state_names[i],
			       commands[0]->states_us[i],
			       commands[1]->states_us[i]);
}

/* The row with the commonest value of the word that `like` has one of. */
static const struct tr2_summary_row *
commonest(const struct tr2_summary *summary,
	  const struct tr2_summary_row *command, const char *like)
{
	const struct tr2_summary_row *best = NULL;
	size_t len = strcspn(like, "=") + 1;

	for (size_t i = 0; i < summary->nr; i++) {
		const struct tr2_summary_row *row = summary->rows[i];

		if (row->command == command && row->kind == TR2_ROW_WORD &&
		    !strncmp(row->name, like, len) &&
		    (!best || row->column[TR2_COLUMN_COUNT] >
				      best->column[TR2_COLUMN_COUNT]))
			best = row;
	}
	return best;
}

static void compare_words(struct contrasts *all,
			  const struct tr2_summary_row *const *commands,
			  const struct tr2_summary_row *row, size_t side)
{
	struct contrast c = { .command = commands[1]->name, .kind = "fact" };
	const struct tr2_summary_row *other;
	size_t len = strcspn(row->name, "=");

	if (!row->name[len] ||
	    row != commonest(all->sides[side], commands[side], row->name))
		return;
	other = commonest(all->sides[!side], commands[!side], row->name);

	/* A fact may just not have come up, but a reason has come or gone. */
	if (other ? !side || !strcmp(other->name, row->name) :
		    !memchr(row->name, '/', len))
		return;
	c.name = xmemdupz(row->name, len);
	c.word[side] = row->name + len + 1;
	c.word[!side] = other ? other->name + len + 1 : "(none)";
	add(all, &c);
}

static bool has_numbers(const struct tr2_summary *summary)
{
	for (size_t i = 0; i < summary->nr; i++)
		if (summary->rows[i]->kind == TR2_ROW_NUMBER)
			return true;
	return false;
}

static void compare_numbers(struct contrasts *all,
			    const struct tr2_summary_row *const *commands,
			    const struct tr2_summary_row *row, size_t side)
{
	const struct tr2_summary_row *other =
		tr2_summary_find(all->sides[!side], row);
	struct tr2_fact fact = { .name = row->name };
	int64_t totals[2];

	/* Work that is not mentioned was not done. */
	if (other ? !side :
		    !tr2_fact_is_work(&fact) || !has_numbers(all->sides[!side]))
		return;
	totals[side] = row->column[TR2_COLUMN_TOTAL];
	totals[!side] = other ? other->column[TR2_COLUMN_TOTAL] : 0;
	compare_totals(all, commands, "fact", row->name, totals[0], totals[1]);
}

static int by_command(const void *one, const void *two)
{
	const struct contrast *a = one, *b = two;
	int order = strcmp(a->command, b->command);

	return order ? order : !a->word[0] - !b->word[0];
}

static struct contrasts find(const struct tr2_summary *before,
			     const struct tr2_summary *after)
{
	struct contrasts all = { .sides = { before, after } };

	for (size_t side = 2; side--;)
		for (size_t i = 0; i < all.sides[side]->nr; i++) {
			const struct tr2_summary_row *row = all.sides[side]->rows[i];
			const struct tr2_summary_row *commands[2];

			commands[side] = row->command ? row->command : row;
			commands[!side] = tr2_summary_find(all.sides[!side],
							   commands[side]);
			if (!commands[!side])
				continue;
			if (row->kind == TR2_ROW_WORD)
				compare_words(&all, commands, row, side);
			else if (row->kind == TR2_ROW_NUMBER)
				compare_numbers(&all, commands, row, side);
			else if (side && !row->command)
				compare_times(&all, commands);
		}
	STABLE_QSORT(all.items, all.nr, by_command);
	return all;
}

static void release(struct contrasts *all)
{
	for (size_t i = 0; i < all->nr; i++)
		free(all->items[i].name);
	free(all->items);
}

static void add_side(struct strbuf *out, const struct contrast *c, size_t side)
{
	if (c->word[side])
		tr2_escape_text(out, c->word[side]);
	else if (c->is_time)
		tr2_units_add_duration(out, 0, c->number[side]);
	else
		strbuf_addf(out, "%" PRId64, c->number[side]);
}

void tr2_contrast_text(struct strbuf *out, const struct tr2_summary *before,
		       const struct tr2_summary *after)
{
	struct contrasts all = find(before, after);

	if (all.nr)
		strbuf_addstr(out, _("\nWhat else has changed, for each process:\n"));
	for (size_t i = 0; i < all.nr; i++) {
		const struct contrast *c = &all.items[i];
		const char *name = c->name;

		if (skip_prefix(name, c->command, &name) && *name++ != '/')
			name = c->name;
		strbuf_addstr(out, "  ");
		tr2_escape_text(out, c->command);
		strbuf_addstr(out, *c->kind == 's' ? _(": the wait for ") : ": ");
		tr2_escape_text(out, name);
		strbuf_addstr(out, _(" went from "));
		add_side(out, c, 0);
		strbuf_addstr(out, _(" to "));
		add_side(out, c, 1);
		strbuf_addch(out, '\n');
	}
	release(&all);
}

void tr2_contrast_json(struct json_writer *jw, const struct tr2_summary *before,
		       const struct tr2_summary *after)
{
	static const char *const sides[] = { "before", "after" };
	struct contrasts all = find(before, after);

	jw_object_inline_begin_array(jw, "changes");
	for (size_t i = 0; i < all.nr; i++) {
		const struct contrast *c = &all.items[i];

		jw_array_inline_begin_object(jw);
		jw_object_string(jw, "command", c->command);
		jw_object_string(jw, "kind", c->kind);
		jw_object_string(jw, "name", c->name);
		for (size_t side = 0; side < 2; side++)
			if (c->word[side])
				jw_object_string(jw, sides[side], c->word[side]);
			else
				jw_object_intmax(jw, sides[side], c->number[side]);
		jw_end(jw);
	}
	jw_end(jw);
	release(&all);
}
