#ifndef TR2_READ_PLAIN_LOG_H
#define TR2_READ_PLAIN_LOG_H

/*
 * What can be learned from a log of GIT_TRACE, GIT_TRACE_PERFORMANCE,
 * GIT_TRACE_PACKET or GIT_TRACE_CURL. Their lines do not say which process
 * wrote them, so they make no tree, but only a few short lists.
 */

#define TR2_PLAIN_LOG_TOP 5

struct tr2_plain_item {
	int64_t us;
	uint64_t line_nr;
	char *text; /* UTF-8, without secrets */
	bool before_command; /* a silence that may be a pause between two */
};

/* The longest first. */
struct tr2_plain_list {
	struct tr2_plain_item items[TR2_PLAIN_LOG_TOP];
	size_t nr;
};

/* Starts out as zeros. */
struct tr2_plain_log {
	const char *variable; /* that made it; NULL if it has no such line */
	char command[32]; /* like "push", or empty; safe for a shell */
	bool has_clock;

	struct tr2_plain_list silences; /* each with the line before it */
	struct tr2_plain_list commands, steps; /* of GIT_TRACE_PERFORMANCE */
	struct tr2_plain_item last; /* the line that the log ends with */

	/* Private. Lines after "remote:" go by the clock of another machine. */
	struct tr2_plain_side {
		char *text;
		int64_t clock_us;
		uint64_t line_nr;
	} local, remote;
	int kind;
};

/*
 * Where the message of a line begins, past any quoting and past
 * "12:00:00.000000 git.c:460". GIT_TRACE2 starts its lines in the same way.
 * `*clock_us` is the time of day, or TR2_UNKNOWN if the line is bare.
 */
const char *tr2_plain_log_message(const char *text, size_t len,
				  int64_t *clock_us);

/* Return false if the line is not from such a log. */
bool tr2_plain_log_take(struct tr2_plain_log *log, uint64_t line_nr,
			const char *text, size_t len);

/* There are no more lines. */
void tr2_plain_log_finish(struct tr2_plain_log *log);

void tr2_plain_log_release(struct tr2_plain_log *log);

#endif /* TR2_READ_PLAIN_LOG_H */
