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

struct tr2_perf_line {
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

static inline bool tr2_perf_line_is(const struct tr2_perf_line *line,
				    const char *event)
{
	return !strcmp(line->event, event);
}

/* The arguments of a "start" line, as a strvec has them. */
struct strvec;
void tr2_perf_line_argv(const struct tr2_perf_line *line, struct strvec *argv);

/*
 * Add the members of the event to an object, but for "sid" and "time".
 * `indent` is how many dots are due, for a message that may have its own.
 */
void tr2_perf_line_write(const struct tr2_perf_line *line, size_t indent,
			 struct json_writer *jw);

#endif /* TR2_READ_PERF_LINE_H */
