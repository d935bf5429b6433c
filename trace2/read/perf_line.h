#ifndef TR2_READ_PERF_LINE_H
#define TR2_READ_PERF_LINE_H

#include "strbuf.h"

/*
 * One line of a GIT_TRACE2_PERF log, and the event that it stands for.
 *
 * The format is made for people, and reaches us through their mail programs
 * and browsers. So columns are told by their bars and not by their widths,
 * which have also changed from one Git to the next.
 */

struct json_writer;
struct strvec;

struct tr2_perf_line {
	/* These two are not set by tr2_perf_line_parse(). */
	uint64_t line_nr;
	bool is_first; /* of a process whose start is cut off */

	int depth; /* how many Git processes are above its own */

	/* Microseconds, or TR2_UNKNOWN. The first is the local time of day. */
	int64_t clock_us, t_abs, t_rel;

	/* These point into `text`. Git cuts the category short. */
	const char *thread, *event, *category, *message;

	/* Dots before the message, two for each open region; not skipped. */
	size_t dots;

	struct strbuf text;
};

#define TR2_PERF_LINE_INIT          \
	{                           \
		.text = STRBUF_INIT \
	}

enum tr2_perf_line_state {
	TR2_PERF_LINE_OTHER, /* too little is there to call it a perf line */
	TR2_PERF_LINE_DAMAGED, /* it lacks something that its event needs */
	TR2_PERF_LINE_OPEN, /* it can be used, but seems to go on */
	TR2_PERF_LINE_WHOLE,
};

/* The column "d<depth> |", whatever comes before it, or NULL. */
const char *tr2_perf_line_find(const char *text, size_t len);

/* `line` is filled if the result is "open" or "whole". */
enum tr2_perf_line_state tr2_perf_line_parse(struct tr2_perf_line *line,
					     const char *text, size_t len);

enum tr2_perf_cut {
	TR2_PERF_CUT_NONE, /* it is no perf line, or only its start */
	TR2_PERF_CUT_HARMLESS,
	TR2_PERF_CUT_DEPTH, /* it was given the depth 0 */
	TR2_PERF_CUT_TIMES, /* it cannot be used */
};

/*
 * People cut the columns out that they think dull. Set `out` to the line
 * with all of them, each told by what it holds.
 */
enum tr2_perf_cut tr2_perf_line_restore(struct strbuf *out, const char *text,
					size_t len);

static inline bool tr2_perf_line_is(const struct tr2_perf_line *line,
				    const char *event)
{
	return !strcmp(line->event, event);
}

/*
 * Add the members of the event to an object, but for "sid" and "time".
 * `indent` is how many dots are due, for a message that may have its own.
 */
void tr2_perf_line_write(const struct tr2_perf_line *line, size_t indent,
			 struct json_writer *jw);

/* The rest also serves Git's other logs for people, which look much alike. */

#define TR2_PERF_CLOCK_LEN 15
#define TR2_PERF_DAY_US	   ((int64_t)24 * 60 * 60 * 1000000)

/* "12:00:00.000000" as microseconds, or TR2_UNKNOWN. */
int64_t tr2_perf_line_clock(const char *text);

/* From one time of day to another, by the shorter way round. */
static inline int64_t tr2_perf_line_between(int64_t from_us, int64_t to_us)
{
	return (to_us - from_us + TR2_PERF_DAY_US * 21 / 2) % TR2_PERF_DAY_US -
	       TR2_PERF_DAY_US / 2;
}

/* "1.500000" as microseconds, or TR2_UNKNOWN. `*end` is set past it. */
int64_t tr2_perf_line_seconds(const char *text, const char **end);

const char *tr2_perf_line_skip_blanks(const char *text);

/* Split a command line that Git has quoted. */
void tr2_perf_line_words(const char *text, struct strvec *argv);

#endif /* TR2_READ_PERF_LINE_H */
