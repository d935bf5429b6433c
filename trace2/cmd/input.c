#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "progress.h"
#include "strbuf.h"
#include "string-list.h"
#include "trace.h"
#include "trace2/cmd/configured.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/moment.h"
#include "trace2/read/follow.h"
#include "trace2/read/outcome.h"
#include "trace2/read/server_log.h"
#include "trace2/view/plain_log.h"

#define MAX_WARNINGS 20

/* For --follow; see tr2_reader_tick(). */
#define POLL_MS	    100
#define LINGER_MS   250
#define PATIENCE_MS 30000

static int parse_time_option(const struct option *opt, const char *arg,
			     int unset)
{
	int64_t *us = opt->value;

	BUG_ON_OPT_NEG(unset);
	*us = tr2_moment_parse(arg, !strcmp(opt->long_name, "until"));
	if (*us < 0)
		return error(_("option `%s' expects a date like '2026-03-01 10:00' or "
			       "'2 days ago', or a time like 30s, 5m or 2h, not '%s'"),
			     opt->long_name, arg);
	return 0;
}

int tr2_input_parse_duration(const struct option *opt, const char *arg,
			     int unset)
{
	int64_t *us = opt->value;

	BUG_ON_OPT_NEG(unset);
	*us = tr2_filter_parse_duration(arg);
	if (*us < 0)
		return error(_("option `%s' expects a time like 250ms or 1.5s, not '%s'"),
			     opt->long_name, arg);
	return 0;
}

int tr2_input_parse_outcomes(const struct option *opt, const char *arg,
			     int unset)
{
	BUG_ON_OPT_NEG(unset);
	if (tr2_outcome_parse(arg, opt->value))
		return error(_("option `%s' expects a list of ok, negative, error, "
			       "hangup, cancelled, killed and crashed, not '%s'"),
			     opt->long_name, arg);
	return 0;
}

static int parse_put_away(const struct option *opt, const char *arg, int unset)
{
	enum tr2_filter_choice *choice = opt->value;

	BUG_ON_OPT_ARG(arg);
	*choice = unset ? TR2_FILTER_WITHOUT : TR2_FILTER_ONLY;
	return 0;
}

bool tr2_input_is_configured(int nr)
{
	return !nr && isatty(0);
}

bool tr2_input_reads_stdin(int nr, const char **paths)
{
	for (int i = 0; i < nr; i++)
		if (!strcmp(paths[i], "-"))
			return true;
	return !nr && !tr2_input_is_configured(nr);
}

int tr2_input_parse_options(int argc, const char **argv,
			    const struct option *options, const char *usage,
			    struct tr2_input *input)
{
	struct tr2_filter *filter = &input->filter;
	const char *const usages[] = { usage, NULL };
	struct option common[] = {
		OPT_BOOL(0, "progress", &input->show_progress,
			 N_("show progress")),
		OPT_TR2_SERVER_LOG(&input->server_logs),
		OPT_GROUP(N_("Filters")),
		OPT_STRING_LIST(0, "command", &filter->commands, N_("name"),
				N_("only commands in which this Git command runs")),
		OPT_STRING_LIST(0, "repo", &filter->repos, N_("path"),
				N_("only commands in this repository or project")),
		OPT_STRING_LIST(0, "rpc", &filter->rpcs, N_("name"),
				N_("only commands that served this RPC")),
		OPT_STRING_LIST(0, "user", &filter->users, N_("name"),
				N_("only commands that served this user")),
		OPT_STRING_LIST(0, "address", &filter->addresses, N_("address"),
				N_("only commands that served this IP address")),
		OPT_STRING_LIST(0, "sid", &filter->sids, N_("id"),
				N_("only this sid, correlation id or trace id")),
		OPT_STRING_LIST(0, "fact", &filter->facts, N_("fact"),
				N_("only commands with <name>[=<value>]")),
		OPT_CALLBACK_F(0, "since", &filter->since_us, N_("date"),
			       N_("only commands that ran after this time"),
			       PARSE_OPT_NONEG, parse_time_option),
		OPT_CALLBACK_F(0, "until", &filter->until_us, N_("date"),
			       N_("only commands that ran before this time"),
			       PARSE_OPT_NONEG, parse_time_option),
		OPT_CALLBACK_F(0, "min-duration", &filter->min_duration_us,
			       N_("time"),
			       N_("only commands that took at least this long"),
			       PARSE_OPT_NONEG, tr2_input_parse_duration),
		OPT_CALLBACK_F(0, "min-busy", &filter->min_busy_us, N_("time"),
			       N_("the same, without waits for a request"),
			       PARSE_OPT_NONEG, tr2_input_parse_duration),
		OPT_CALLBACK_F(0, "min-cpu", &filter->min_cpu_us, N_("time"),
			       N_("only commands that used this much CPU"),
			       PARSE_OPT_NONEG, tr2_input_parse_duration),
		OPT_CALLBACK_F(0, "outcome", &filter->outcomes, N_("list"),
			       N_("only commands that ended in these ways"),
			       PARSE_OPT_NONEG, tr2_input_parse_outcomes),
		OPT_BOOL(0, "failed", &filter->failed,
			 N_("only commands that failed or were killed")),
		OPT_CALLBACK_F(0, "put-away", &filter->put_away, NULL,
			       N_("only backends that were ended after their answer"),
			       PARSE_OPT_NOARG, parse_put_away),
		OPT_END(),
	};
	struct option *all = parse_options_concat(options, common);

	argc = parse_options(argc, argv, NULL, all, usages, 0);
	if (!argc && input->fallback)
		argv[argc++] = input->fallback;
	input->usage = usage;
	if (unsorted_string_list_has_string(&input->server_logs, "-") &&
	    tr2_input_reads_stdin(argc, argv))
		die(_("the trace and the server's log cannot both be standard input"));
	free(all);
	return argc;
}

static void take_command(const struct tr2_command *command, void *data)
{
	struct tr2_input *input = data;

	input->requests += !!command->root->request;
	input->clients += !!command->request;
	if (!tr2_filter_match(&input->filter, command))
		return;
	input->commands++;
	input->fn(command, input->data);
}

static void take_problem(const char *source, uint64_t line, const char *message,
			 void *data)
{
	struct tr2_input *input = data;

	if (++input->problems > MAX_WARNINGS)
		return;
	if (line)
		warning("%s:%" PRIu64 ": %s", source, line, message);
	else
		warning("%s: %s", source, message);
}

static void take_plain_log(const char *source, const struct tr2_plain_log *log,
			   void *data)
{
	struct tr2_input *input = data;

	tr2_plain_log_write(input->plain_logs, log, source, input->json);
}

static void count_hidden_problems(const struct tr2_input *input)
{
	if (input->problems > MAX_WARNINGS)
		warning(_("problems that are not shown: %" PRIu64),
			input->problems - MAX_WARNINGS);
}

static void take_progress(uint64_t bytes, void *data)
{
	struct tr2_input *input = data;

	display_throughput(input->progress, bytes);
	display_progress(input->progress, input->commands);
}

static const struct tr2_request *find_request(const struct tr2_command *command,
					      void *data)
{
	struct tr2_input *input = data;

	return tr2_server_log_find(input->server_log, command);
}

static bool awaits_request(const char *id, const struct tr2_process *root,
			   uint64_t *until_ms, void *data)
{
	struct tr2_input *input = data;

	return tr2_server_log_awaits(input->server_log, id, root, until_ms);
}

/* Return 1 if some of it is missing. "diff" reads it once for both inputs. */
static int read_server_log(struct tr2_input *input)
{
	struct tr2_server_log_options options = {
		.paths = &input->server_logs,
		.follow = input->follow,
		.wait_ms = PATIENCE_MS,
		.problem_fn = take_problem,
		.data = input,
	};
	int ret;

	if (!input->server_logs.nr || input->server_log)
		return 0;
	input->server_log = tr2_server_log_new(&options);
	ret = tr2_server_log_read(input->server_log) < 0;
	count_hidden_problems(input);
	return ret;
}

/* Say why filters and groups by request will come to nothing. */
static void explain_lack_of_requests(struct tr2_input *input)
{
	const struct tr2_filter *filter = &input->filter;

	if (!input->server_log) {
		if (filter->rpcs.nr)
			warning(_("filters by RPC need --server-log"));
		else if ((filter->users.nr || filter->addresses.nr) && !input->clients)
			warning(_("--user and --address need --server-log, or the "
				  "server's variables in trace2.envVars"));
		return;
	}
	if (tr2_server_log_stats(input->server_log)->not_joined)
		warning(_("the server's log has none of these commands; "
			  "is it of the same machine and the same time?"));
	else
		warning(_("no command has a correlation id by which to find it "
			  "in the server's log"));
}

static int follow_paths(struct tr2_input *input, struct tr2_reader *reader,
			int nr, const char **paths)
{
	struct tr2_follow *inputs;
	int open = nr;

	CALLOC_ARRAY(inputs, nr);
	for (int i = 0; i < nr; i++) {
		inputs[i].reader = reader;
		inputs[i].path = paths[i];
		inputs[i].from_start = input->filter.since_us;
	}
	for (bool first = true; open; first = false) {
		bool any = false;

		if (input->server_log)
			tr2_server_log_read(input->server_log);
		tr2_reader_tick(reader, getnanotime() / 1000000, LINGER_MS,
				PATIENCE_MS);
		open = 0;
		for (int i = 0; i < nr; i++) {
			int ret = tr2_follow_step(&inputs[i]);

			if (ret < 0 && first && errno != ENOENT)
				die_errno(_("cannot follow '%s'"), paths[i]);
			if (ret < 0 && first)
				warning(_("waiting for '%s' to appear"), paths[i]);
			any |= ret > 0;
			open += !inputs[i].done;
		}
		if (!any && open)
			sleep_millisec(POLL_MS);
	}
	for (int i = 0; i < nr; i++)
		tr2_follow_release(&inputs[i]);
	free(inputs);
	return 0;
}

/* "diff" and a baseline have two inputs, so say which it is. */
static void warn_of_empty_input(int nr, const char **paths)
{
	const char *message =
		_("the input is empty; to get a trace, use 'git trace2 record', or set "
		  "GIT_TRACE2_TREE or GIT_TRACE2_EVENT to an absolute path");

	if (nr == 1 && strcmp(*paths, "-"))
		warning("%s: %s", *paths, message);
	else
		warning("%s", message);
}

static int read_paths(struct tr2_input *input, int nr, const char **paths)
{
	struct tr2_reader_options options = {
		.command_fn = take_command,
		.problem_fn = take_problem,
		.progress_fn = take_progress,
		.plain_log_fn = input->plain_logs ? take_plain_log : NULL,
		/* Each connection of a daemon has its own client. */
		.connections_apart = input->connections_apart ||
				     input->filter.users.nr ||
				     input->filter.addresses.nr,
		.data = input,
	};
	int ret = read_server_log(input);
	struct tr2_reader *reader;

	if (input->server_log) {
		options.request_fn = find_request;
		options.awaits_request_fn = awaits_request;
	}
	reader = tr2_reader_new(&options);
	input->problems = input->commands = input->requests = input->clients = 0;
	if (input->show_progress < 0 ? isatty(2) : input->show_progress)
		input->progress =
			start_delayed_progress(NULL, _("Reading commands"), 0);
	if (input->follow)
		ret |= follow_paths(input, reader, nr ? nr : 1,
				    nr ? paths : (const char *[]){ "-" });
	else
		ret |= (nr ? tr2_reader_read_paths(reader, nr, paths) :
			     tr2_reader_read_path(reader, "-")) < 0;
	tr2_reader_flush(reader);
	input->stats = *tr2_reader_stats(reader);
	tr2_reader_free(reader);
	display_progress(input->progress, input->commands);
	stop_progress(&input->progress);

	count_hidden_problems(input);
	if (input->stats.evicted)
		warning(_("commands that were still incomplete when memory ran short, "
			  "and may be split: %" PRIu64),
			input->stats.evicted);
	if (input->fallback)
		return ret;
	if (input->stats.commands) {
		if (!input->requests)
			explain_lack_of_requests(input);
		if (!input->commands)
			warning(_("no command matches the filters"));
		return ret;
	}
	if (input->plain_logs && input->plain_logs->len)
		return ret;
	if (!input->problems)
		warn_of_empty_input(nr, paths);
	return 1;
}

int tr2_input_read(struct tr2_input *input, int nr, const char **paths)
{
	struct tr2_configured configured = TR2_CONFIGURED_INIT;
	int ret;

	if (!tr2_input_is_configured(nr))
		return read_paths(input, nr, paths);
	if (tr2_configured_find(&configured, input->follow)) {
		error("%s", configured.message.buf);
		tr2_configured_release(&configured);
		usage(_(input->usage));
	}
	fprintf(stderr, "%s\n", configured.message.buf);

	/* The status file of a running daemon would make one command of its whole day. */
	input->connections_apart = true;
	ret = read_paths(input, configured.paths.nr, configured.paths.v);
	tr2_configured_release(&configured);
	return ret;
}

void tr2_input_release(struct tr2_input *input)
{
	tr2_filter_release(&input->filter);
	tr2_server_log_free(input->server_log);
	input->server_log = NULL;
	string_list_clear(&input->server_logs, 0);
}
