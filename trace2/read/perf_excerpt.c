#include "git-compat-util.h"
#include "trace2/read/model.h"
#include "trace2/read/perf_excerpt.h"
#include "trace2/read/perf_line.h"

/* Each end is compared with the lines before it, so limit their number. */
#define MAX_LINES 8192
#define MAX_BYTES (4 * 1024 * 1024)

/* A line is stamped at most this long after Git has read its own clock. */
#define MAX_DELAY_US 100000

/* The label of a region, or the "[ch1]" of a child. */
static bool has_same_name(const struct tr2_perf_line *a,
			  const struct tr2_perf_line *b)
{
	const char *name = a->message + a->dots;

	return !strncmp(name, b->message + b->dots, strcspn(name, " ") + 1);
}

/*
 * Either its time or its name may show it: after a region that was never left,
 * Git gives an end the duration of another.
 */
static bool has_beginning(const struct tr2_perf_excerpt *excerpt,
			  const struct tr2_perf_line *end, const char *event)
{
	int closed = 0;

	if (!excerpt->has_enter && tr2_perf_line_is(end, "region_leave"))
		return false;
	for (size_t i = excerpt->nr; i--;) {
		const struct tr2_perf_line *line = excerpt->lines[i];

		if (line->depth != end->depth)
			continue;
		if (tr2_perf_line_is(line, end->event))
			closed += has_same_name(line, end);
		else if (tr2_perf_line_is(line, event) &&
			 (line->t_abs == end->t_abs - end->t_rel ||
			  (has_same_name(line, end) && !closed--)))
			return true;
	}
	return false;
}

/* Whether a line came after `begin`. If that is not known, return -1. */
static int is_within(const struct tr2_perf_line *line,
		     const struct tr2_perf_line *begin, int64_t end_us)
{
	if (line->clock_us >= 0 && begin->clock_us >= 0) {
		int64_t after = tr2_perf_line_between(begin->clock_us,
						      line->clock_us);

		if (after < -MAX_DELAY_US)
			return 0;
		if (line->depth != begin->depth)
			return after >= 0 ? 1 : -1;
	} else if (line->depth != begin->depth) {
		return line->depth > begin->depth ? 1 : -1;
	}
	if (line->t_abs < 0)
		return -1;
	if (tr2_perf_line_is(line, "start") || tr2_perf_line_is(line, "atexit"))
		return 0;
	if (line->t_abs > end_us)
		return strcmp(line->thread, begin->thread) ? -1 : 0;
	return line->t_abs > begin->t_abs ||
	       (line->t_abs == begin->t_abs && line->t_rel < 0);
}

static void insert(struct tr2_perf_excerpt *excerpt, size_t at,
		   struct tr2_perf_line *line)
{
	ALLOC_GROW(excerpt->lines, excerpt->nr + 1, excerpt->alloc);
	MOVE_ARRAY(excerpt->lines + at + 1, excerpt->lines + at,
		   excerpt->nr++ - at);
	excerpt->lines[at] = line;
}

/* Its strings are those of `end`, which is freed at the same time. */
static void add_beginning(struct tr2_perf_excerpt *excerpt,
			  struct tr2_perf_line *end, const char *event)
{
	struct tr2_perf_line *begin;
	size_t at = excerpt->nr;
	int within;

	if (end->t_rel < 0 || end->t_abs < end->t_rel ||
	    has_beginning(excerpt, end, event))
		return;
	DUP_ARRAY(begin, end, 1);
	strbuf_init(&begin->text, 0);
	end->is_first = false;
	begin->event = event;
	begin->t_abs -= end->t_rel;
	begin->t_rel = TR2_UNKNOWN;
	if (end->clock_us >= 0)
		begin->clock_us = (end->clock_us + TR2_PERF_DAY_US -
				   end->t_rel % TR2_PERF_DAY_US) %
				  TR2_PERF_DAY_US;

	for (size_t i = at;
	     i-- && (within = is_within(excerpt->lines[i], begin, end->t_abs));)
		if (within > 0)
			at = i;
	insert(excerpt, at, begin);
}

bool tr2_perf_excerpt_add(struct tr2_perf_excerpt *excerpt,
			  struct tr2_perf_line *line)
{
	struct tr2_perf_line *kept;

	DUP_ARRAY(kept, line, 1);
	strbuf_init(&line->text, 0);
	if (tr2_perf_line_is(kept, "region_enter"))
		excerpt->has_enter = true;
	else if (tr2_perf_line_is(kept, "region_leave"))
		add_beginning(excerpt, kept, "region_enter");
	else if (tr2_perf_line_is(kept, "child_exit"))
		add_beginning(excerpt, kept, "child_start");
	insert(excerpt, excerpt->nr, kept);
	excerpt->bytes += kept->text.alloc;
	return excerpt->nr >= MAX_LINES || excerpt->bytes >= MAX_BYTES;
}

void tr2_perf_excerpt_clear(struct tr2_perf_excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->nr; i++) {
		strbuf_release(&excerpt->lines[i]->text);
		free(excerpt->lines[i]);
	}
	FREE_AND_NULL(excerpt->lines);
	excerpt->nr = excerpt->alloc = excerpt->bytes = 0;
}
