#ifndef TR2_CMD_INPUT_H
#define TR2_CMD_INPUT_H

#include "trace2/read/filter.h"
#include "trace2/read/reader.h"

struct option;
struct progress;
struct strbuf;
struct tr2_server_log;

/* What all subcommands that read traces have in common. */
struct tr2_input {
	struct tr2_filter filter;
	struct string_list server_logs;
	int show_progress;
	bool connections_apart; /* see tr2_reader_options */
	int follow; /* read what is added, until a signal or the end of a pipe */
	const char *fallback; /* the default input, which may be empty */

	/* Gets each command that passes the filter. */
	void (*fn)(const struct tr2_command *command, void *data);
	void *data;

	/* Optional: gets the answers about GIT_TRACE logs; see view/plain_log.h. */
	struct strbuf *plain_logs;
	bool json;

	const char *usage; /* set by tr2_input_parse_options() */

	/* Set by tr2_input_read(). */
	struct tr2_reader_stats stats;
	struct progress *progress;
	struct tr2_server_log *server_log;
	uint64_t problems, commands;
	uint64_t requests; /* commands that Gitaly's log knows */
	uint64_t clients; /* those whose variables name a user or an address */
};

#define TR2_INPUT_INIT              \
	{                           \
		.show_progress = -1 \
	}

/*
 * Parse a subcommand's own `options`, and those that select its input. Return
 * the number of inputs, which are left in `argv`.
 */
int tr2_input_parse_options(int argc, const char **argv,
			    const struct option *options, const char *usage,
			    struct tr2_input *input);

/* Whether, with `nr` inputs named, those of configured.h are read. */
bool tr2_input_is_configured(int nr);

/*
 * Read `paths`; with none, standard input, or the configured target if that is
 * a terminal. Return 1 if some or all of it is missing.
 */
int tr2_input_read(struct tr2_input *input, int nr, const char **paths);

/* Whether tr2_input_read() would take standard input for one of these. */
bool tr2_input_reads_stdin(int nr, const char **paths);

void tr2_input_release(struct tr2_input *input);

#define OPT_TR2_SERVER_LOG(list)                             \
	OPT_STRING_LIST(0, "server-log", (list), N_("file"), \
			N_("take RPCs, projects and users from Gitaly's log"))

/* For an option whose value is an int64_t of microseconds. */
int tr2_input_parse_duration(const struct option *opt, const char *arg,
			     int unset);

/* For one whose value is a set for tr2_outcome_matches(). */
int tr2_input_parse_outcomes(const struct option *opt, const char *arg,
			     int unset);

#endif /* TR2_CMD_INPUT_H */
