#define USE_THE_REPOSITORY_VARIABLE

#include "git-compat-util.h"
#include "abspath.h"
#include "color.h"
#include "config.h"
#include "date.h"
#include "gettext.h"
#include "pager.h"
#include "parse-options.h"
#include "progress.h"
#include "repository.h"
#include "run-command.h"
#include "sigchain.h"
#include "tempfile.h"
#include "strbuf.h"
#include "trace2.h"
#include "trace2/export/export.h"
#include "trace2/export/perf_join.h"
#include "trace2/export/profile.h"
#include "trace2/export/ps.h"
#include "trace2/export/report.h"
#include "trace2/read/filter.h"
#include "trace2/read/perf_record.h"
#include "trace2/read/reader.h"
#include "trace2/read/summary.h"
#include "trace2/tr2_sysenv.h"
#include "write-or-die.h"

#define VERIFY_USAGE	 N_("git trace2 verify [<options>] [<input>...]")
#define EXPORT_USAGE	 N_("git trace2 export [--format=<format>] [<options>] [<input>...]")
#define SHOW_USAGE	 N_("git trace2 show [<options>] [<input>...]")
#define RECORD_USAGE	 N_("git trace2 record [<options>] [--] <command> [<argument>...]")
#define FLAMEGRAPH_USAGE N_("git trace2 flamegraph [<options>] [<input>...]")
#define REPORT_USAGE	 N_("git trace2 report [<options>] [<input>...]")
#define DIFF_USAGE	 N_("git trace2 diff [<options>] <before> <after>")
#define PS_USAGE	 N_("git trace2 ps [--prune] [<options>] [<directory>]")
#define SEND_USAGE	 N_("git trace2 send [<options>] [<input>...]")
#define COLLECT_USAGE	 N_("git trace2 collect <options>")

#define MAX_WARNINGS 20

/* What all subcommands that read traces have in common. */
struct input {
	struct tr2_filter filter;
	int show_progress;
	const char *live_directory; /* the default input, which may be empty */

	/* Gets each command that passes the filter. */
	void (*fn)(const struct tr2_command *command, void *data);
	void *data;

	/* Set by read_input(). */
	struct tr2_reader_stats stats;
	struct progress *progress;
	uint64_t problems, commands;
};

#define INPUT_INIT                  \
	{                           \
		.show_progress = -1 \
	}

static int parse_time_option(const struct option *opt, const char *arg, int unset)
{
	int errors = 0;
	timestamp_t seconds;

	BUG_ON_OPT_NEG(unset);
	seconds = approxidate_careful(arg, &errors);
	if (errors || seconds > TR2_MAX_SUM / 1000000)
		return error(_("option `%s' expects a date, not '%s'"), opt->long_name, arg);

	/* A date has whole seconds, and "until" includes its last one. */
	*(int64_t *)opt->value = seconds * 1000000 + (*opt->long_name == 'u' ? 999999 : 0);
	return 0;
}

static int parse_duration_option(const struct option *opt, const char *arg, int unset)
{
	int64_t *us = opt->value;

	BUG_ON_OPT_NEG(unset);
	*us = tr2_parse_duration(arg);
	if (*us < 0)
		return error(_("option `%s' expects a time like 250ms or 1.5s, not '%s'"),
			     opt->long_name, arg);
	return 0;
}

/* Parse a subcommand's own `options`, and those that select its input. */
static int parse_input_options(int argc, const char **argv, const struct option *options,
			       const char *usage, struct input *input)
{
	struct tr2_filter *filter = &input->filter;
	const char *const usages[] = { usage, NULL };
	struct option common[] = {
		OPT_BOOL(0, "progress", &input->show_progress, N_("show progress")),
		OPT_GROUP(N_("Filters")),
		OPT_STRING_LIST(0, "command", &filter->commands, N_("name"),
				N_("only commands in which this Git command runs")),
		OPT_STRING_LIST(0, "repo", &filter->repos, N_("path"),
				N_("only commands in this repository")),
		OPT_STRING_LIST(0, "sid", &filter->sids, N_("id"),
				N_("only this sid, correlation id or trace id")),
		OPT_CALLBACK_F(0, "since", &filter->since_us, N_("date"),
			       N_("only commands that ran after this time"),
			       PARSE_OPT_NONEG, parse_time_option),
		OPT_CALLBACK_F(0, "until", &filter->until_us, N_("date"),
			       N_("only commands that ran before this time"),
			       PARSE_OPT_NONEG, parse_time_option),
		OPT_CALLBACK_F(0, "min-duration", &filter->min_duration_us, N_("time"),
			       N_("only commands that took at least this long"),
			       PARSE_OPT_NONEG, parse_duration_option),
		OPT_BOOL(0, "failed", &filter->failed,
			 N_("only commands that failed or were killed")),
		OPT_END()
	};
	struct option *all = parse_options_concat(options, common);

	argc = parse_options(argc, argv, NULL, all, usages, 0);
	if (!argc && input->live_directory)
		argv[argc++] = input->live_directory;
	if (!argc && isatty(0))
		usage_msg_opt(_("name a trace, or pipe one in"), usages, all);
	free(all);
	return argc;
}

static void take_command(const struct tr2_command *command, void *data)
{
	struct input *input = data;

	if (!tr2_filter_match(&input->filter, command))
		return;
	input->commands++;
	input->fn(command, input->data);
}

static void take_problem(const char *source, uint64_t line, const char *message, void *data)
{
	struct input *input = data;

	if (++input->problems > MAX_WARNINGS)
		return;
	if (line)
		warning("%s:%" PRIu64 ": %s", source, line, message);
	else
		warning("%s: %s", source, message);
}

static void take_progress(uint64_t bytes, void *data)
{
	struct input *input = data;

	display_throughput(input->progress, bytes);
	display_progress(input->progress, input->commands);
}

/* Read `paths`, or standard input. Return 1 if some or all of it is missing. */
static int read_input(struct input *input, int nr, const char **paths)
{
	struct tr2_reader_options options = {
		.command_fn = take_command,
		.problem_fn = take_problem,
		.progress_fn = take_progress,
		.data = input,
	};
	struct tr2_reader *reader = tr2_reader_new(&options);
	int ret = 0;

	input->problems = input->commands = 0;
	if (input->show_progress < 0 ? isatty(2) : input->show_progress)
		input->progress = start_delayed_progress(NULL, _("Reading commands"), 0);
	for (int i = 0; i < (nr ? nr : 1); i++)
		ret |= tr2_reader_read_path(reader, nr ? paths[i] : "-") < 0;
	tr2_reader_flush(reader);
	input->stats = *tr2_reader_stats(reader);
	tr2_reader_free(reader);
	display_progress(input->progress, input->commands);
	stop_progress(&input->progress);

	if (input->problems > MAX_WARNINGS)
		warning(_("problems that are not shown: %" PRIu64), input->problems - MAX_WARNINGS);
	if (input->stats.evicted)
		warning(_("commands that were still incomplete when memory ran short, "
			  "and may be split: %" PRIu64),
			input->stats.evicted);
	if (input->live_directory)
		return ret;
	if (input->stats.commands) {
		if (!input->commands)
			warning(_("no command matches the filters"));
		return ret;
	}
	if (!input->problems)
		warning(_("the input is empty; to get a trace, use 'git trace2 record', or set "
			  "GIT_TRACE2_TREE or GIT_TRACE2_EVENT to an absolute path"));
	return 1;
}

struct counts {
	int64_t processes, regions, children, unfinished, killed, ambiguous;
};

static void count_command(const struct tr2_command *command, void *data)
{
	const struct tr2_node *root = &command->root->node;
	struct counts *counts = data;

	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root)) {
		int64_t regions = 0, children = node->spawn ? node->count : 0;

		if (node->kind == TR2_NODE_PROCESS) {
			counts->processes++;
			counts->killed += tr2_process_killed(node->process);
			counts->ambiguous += node->process->link == TR2_LINK_AMBIGUOUS;
			regions = node->process->dropped[TR2_DROPPED_REGIONS];
			children = node->process->dropped[TR2_DROPPED_CHILDREN];
		} else if (node->kind == TR2_NODE_REGION) {
			regions = node->count;
			counts->unfinished = tr2_sum(counts->unfinished, node->unfinished);
		}
		counts->regions = tr2_sum(counts->regions, regions);
		counts->children = tr2_sum(counts->children, children);
	}
}

static int cmd_trace2_verify(int argc, const char **argv, const char *prefix UNUSED,
			     struct repository *repo UNUSED)
{
	static const struct option options[] = { OPT_END() };
	struct counts counts = { 0 };
	struct input input = INPUT_INIT;
	const struct tr2_reader_stats *stats = &input.stats;

	argc = parse_input_options(argc, argv, options, VERIFY_USAGE, &input);
	input.fn = count_command;
	input.data = &counts;
	read_input(&input, argc, argv);
	printf("commands: %" PRIu64 "\nprocesses: %" PRId64 "\nregions: %" PRId64 "\n"
	       "children: %" PRId64 "\nunfinished-regions: %" PRId64 "\nbad-lines: %" PRIu64 "\n"
	       "bad-files: %" PRIu64 "\nother-lines: %" PRIu64 "\nkilled: %" PRId64 "\n"
	       "ambiguous-links: %" PRId64 "\nduplicates: %" PRIu64 "\nevicted: %" PRIu64 "\n",
	       input.commands, counts.processes, counts.regions, counts.children,
	       counts.unfinished, stats->bad_lines, stats->bad_sources, stats->other_lines,
	       counts.killed, counts.ambiguous, stats->duplicates, stats->evicted);
	tr2_filter_release(&input.filter);
	return stats->bad_lines || stats->bad_sources;
}

/* Where an exporter's text goes. */
struct output {
	struct tr2_export export;
	struct tr2_export_options options;
	const char *path;
	int fd;
};

#define OUTPUT_INIT     \
	{               \
		.fd = 1 \
	}

#define OPT_OUTPUT(output) \
	OPT_STRING('o', "output", &(output)->path, N_("file"), N_("write to this file"))

/* The file is created late, so that a failure leaves an old one alone. */
static void drain(struct output *output, struct strbuf *text)
{
	if (output->path && strcmp(output->path, "-"))
		output->fd = xopen(output->path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	output->path = NULL;
	write_or_die(output->fd, text->buf, text->len);
	strbuf_reset(text);
}

static void finish_output(struct output *output, struct strbuf *text, bool wanted)
{
	if (wanted)
		drain(output, text);
	if (output->fd > 2 && close(output->fd))
		die_errno(_("could not write the output"));
	strbuf_release(text);
}

static void refuse_to_overwrite(const char *path, int nr, const char **inputs)
{
	struct stat out, in;

	if (!path || stat(path, &out) || !S_ISREG(out.st_mode) || !out.st_ino)
		return;
	for (int i = 0; i < nr; i++)
		if (!stat(inputs[i], &in) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
			die(_("'%s' is both an input and the output"), path);
}

static void export_command(const struct tr2_command *command, void *data)
{
	struct output *output = data;

	tr2_export_command(&output->export, command);
	if (output->export.out.len >= 32 * 1024)
		drain(output, &output->export.out);
}

#define OPT_PERF(output)                                                \
	OPT_STRING(0, "perf", &(output)->options.perf_path, N_("file"), \
		   N_("weigh stacks by these samples from 'perf script'"))

static const struct tr2_format *join_perf(const struct tr2_format *format,
					  struct output *output)
{
	if (!output->options.perf_path)
		return format;
	if (format->begin != tr2_profile_begin)
		die(_("the option '%s' requires '%s'"), "--perf", "--format=folded");
	refuse_to_overwrite(output->path, 1, &output->options.perf_path);
	output->options.perf_format = format;
	return &tr2_format_perf_join;
}

static int run_export(const struct tr2_format *format, struct input *input,
		      struct output *output, int nr, const char **paths)
{
	int ret, failed;

	format = join_perf(format, output);
	refuse_to_overwrite(output->path, nr, paths);
	if (input->show_progress < 0 && !output->path && isatty(output->fd))
		input->show_progress = 0;
	input->fn = export_command;
	input->data = output;
	tr2_export_begin(&output->export, format, &output->options);
	ret = read_input(input, nr, paths);
	failed = tr2_export_end(&output->export) < 0;
	finish_output(output, &output->export.out, !failed && (!ret || input->commands));
	tr2_filter_release(&input->filter);
	return ret || failed;
}

static int parse_by_option(const struct option *opt, const char *arg, int unset)
{
	bool *by_cpu = opt->value;

	BUG_ON_OPT_NEG(unset);
	*by_cpu = !strcmp(arg, "cpu");
	if (!*by_cpu && strcmp(arg, "wall"))
		return error(_("option `%s' expects \"%s\" or \"%s\""), "by", "wall", "cpu");
	return 0;
}

#define OPT_BY(output)                                                              \
	OPT_CALLBACK_F(0, "by", &(output)->options.by_cpu, "(wall|cpu)",            \
		       N_("the time by which stacks are weighed"), PARSE_OPT_NONEG, \
		       parse_by_option)

static int cmd_trace2_export(int argc, const char **argv, const char *prefix UNUSED,
			     struct repository *repo UNUSED)
{
	struct input input = INPUT_INIT;
	struct output output = OUTPUT_INIT;
	const struct tr2_format *format;
	const char *name = "json";
	struct option options[] = {
		OPT_STRING_F(0, "format", &name, N_("format"), N_("the output format"),
			     PARSE_OPT_NONEG),
		OPT_OUTPUT(&output),
		OPT_BY(&output),
		OPT_BOOL(0, "gitaly", &output.options.gitaly,
			 N_("use Gitaly's names and buckets for pack-objects")),
		OPT_BOOL(0, "args", &output.options.with_args,
			 N_("include command lines in spans and fields")),
		OPT_PERF(&output),
		OPT_END()
	};

	argc = parse_input_options(argc, argv, options, EXPORT_USAGE, &input);
	format = tr2_format_find(name);
	if (!format) {
		struct strbuf known = STRBUF_INIT;

		for (size_t i = 0; tr2_formats[i]; i++)
			strbuf_addf(&known, " %s", tr2_formats[i]->name);
		die(_("unknown format '%s'; use one of:%s"), name, known.buf);
	}
	return run_export(format, &input, &output, argc, argv);
}

static void start_pager(bool by_default)
{
	int wanted = check_pager_config(the_repository, "trace2");

	if (!pager_in_use() && (wanted < 0 ? by_default : wanted))
		setup_pager(the_repository);
}

static int read_color_config(const char *var, const char *value,
			     const struct config_context *ctx UNUSED, void *data)
{
	return git_color_config(var, value, data);
}

static int cmd_trace2_show(int argc, const char **argv, const char *prefix UNUSED,
			   struct repository *repo)
{
	struct input input = INPUT_INIT;
	struct output output = OUTPUT_INIT;
	enum git_colorbool color = GIT_COLOR_UNKNOWN;
	struct option options[] = {
		OPT__COLOR(&color, N_("use colored output")),
		OPT_END()
	};

	argc = parse_input_options(argc, argv, options, SHOW_USAGE, &input);
	read_early_config(repo, read_color_config, NULL);
	start_pager(1);
	output.options.color = want_color(color);
	return run_export(&tr2_format_show, &input, &output, argc, argv);
}

/* Run `argv` with the tree target set to `path`, and return its exit code. */
static int run_traced(const char **argv, const char *path)
{
	struct child_process child = CHILD_PROCESS_INIT;
	int code;

	child.git_cmd = !strcmp(*argv, "git");
	child.clean_on_exit = 1;
	strvec_pushv(&child.args, argv + child.git_cmd);
	strvec_pushf(&child.env, "GIT_TRACE2_TREE=%s", absolute_path(path));
	strvec_push(&child.env, "GIT_TRACE2_PARENT_SAMPLED=1");
	if (start_command(&child))
		return errno == ENOENT ? 127 : 126;

	/* An interrupt from the terminal is for the command: its trace matters. */
	sigchain_push(SIGINT, SIG_IGN);
	sigchain_push(SIGQUIT, SIG_IGN);
	code = finish_command(&child);
	sigchain_pop(SIGQUIT);
	sigchain_pop(SIGINT);
	return code;
}

/* Samples are of no use without their trace, so return where to keep that. */
static const char *start_sampling(struct tr2_perf_record *sampling,
				  const char *samples, const char *trace)
{
	struct strbuf beside = STRBUF_INIT;

	if (!trace)
		trace = "trace2.json";
	strbuf_addstr(&beside, trace);
	strbuf_trim_trailing_dir_sep(&beside);
	strbuf_addstr(&beside, ".perf");
	if (!strcmp(samples, trace))
		die(_("the samples and the trace need a file each"));
	if (tr2_perf_record_start(sampling, *samples ? samples : beside.buf))
		exit(128);
	xsetenv("GIT_TRACE2_TREE_UNFOLD", "1", 1);
	strbuf_release(&beside);
	return trace;
}

static int cmd_trace2_record(int argc, const char **argv, const char *prefix UNUSED,
			     struct repository *repo)
{
	const char *const usage[] = { RECORD_USAGE, NULL };
	struct tempfile *temp = NULL;
	const char *path = NULL;
	const char *samples = NULL;
	struct tr2_perf_record sampling;
	struct option options[] = {
		OPT_STRING('o', "output", &path, N_("file"),
			   N_("keep the trace in this file, instead of showing it")),
		{
			.type = OPTION_STRING,
			.long_name = "perf",
			.value = &samples,
			.argh = N_("file"),
			.help = N_("also take samples with perf"),
			.flags = PARSE_OPT_OPTARG,
			.defval = (intptr_t) "",
		},
		OPT_END()
	};
	struct stat st;
	int code;

	argc = parse_options(argc, argv, NULL, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_msg_opt(_("name the command to run"), usage, options);
	if (path && !strcmp(path, "-"))
		die(_("standard output is the command's; name a file for the trace"));
	if (samples)
		path = start_sampling(&sampling, samples, path);
	if (!path) {
		temp = mks_tempfile_t("git-trace2-XXXXXX");
		if (!temp || close_tempfile_gently(temp))
			die_errno(_("unable to create temporary file"));
		path = get_tempfile_path(temp);
	} else if (!is_directory(path)) {
		close(xopen(path, O_WRONLY | O_CREAT | O_TRUNC, 0666));
	}

	code = run_traced(argv, path);
	if (samples && tr2_perf_record_finish(&sampling) && !code)
		code = 1;
	if (!stat(path, &st) && S_ISREG(st.st_mode) && !st.st_size) {
		warning(_("nothing was recorded: the command ran no Git that has the tree target"));
	} else if (temp) {
		struct input input = INPUT_INIT;
		struct output output = { .fd = 2 };

		read_early_config(repo, read_color_config, NULL);
		output.options.color = want_color_stderr(GIT_COLOR_UNKNOWN);
		run_export(&tr2_format_show, &input, &output, 1, &path);
	}
	delete_tempfile(&temp);
	return code;
}

static int cmd_trace2_flamegraph(int argc, const char **argv, const char *prefix UNUSED,
				 struct repository *repo UNUSED)
{
	struct input input = INPUT_INIT;
	struct output output = OUTPUT_INIT;
	struct option options[] = {
		OPT_OUTPUT(&output),
		OPT_BY(&output),
		OPT_PERF(&output),
		OPT_END()
	};

	argc = parse_input_options(argc, argv, options, FLAMEGRAPH_USAGE, &input);
	return run_export(&tr2_format_flamegraph, &input, &output, argc, argv);
}

static void summarize_command(const struct tr2_command *command, void *summary)
{
	tr2_summary_add(summary, command);
}

static int summarize(struct tr2_summary *summary, size_t slowest, struct input *input,
		     int nr, const char **paths)
{
	int ret;

	tr2_summary_init(summary, slowest);
	input->fn = summarize_command;
	input->data = summary;
	ret = read_input(input, nr, paths);
	tr2_summary_finish(summary);
	return ret;
}

static bool wants_json(const char *format, int json)
{
	if (strcmp(format, "text") && strcmp(format, "json"))
		die(_("unknown format '%s'"), format);
	return json || *format == 'j';
}

static int cmd_trace2_report(int argc, const char **argv, const char *prefix UNUSED,
			     struct repository *repo UNUSED)
{
	struct input input = INPUT_INIT;
	struct output output = OUTPUT_INIT;
	struct strbuf text = STRBUF_INIT;
	struct tr2_summary summary;
	const char *format = "text", *sort = "total";
	int json = 0, slowest = 10, sort_key, ret;
	struct option options[] = {
		OPT_STRING_F(0, "format", &format, "(text|json)", N_("the output format"),
			     PARSE_OPT_NONEG),
		OPT_BOOL(0, "json", &json, N_("the same as --format=json")),
		OPT_STRING_F(0, "sort", &sort, N_("column"), N_("sort by this column"),
			     PARSE_OPT_NONEG),
		OPT_INTEGER(0, "slowest", &slowest, N_("list this many slow commands")),
		OPT_END()
	};

	argc = parse_input_options(argc, argv, options, REPORT_USAGE, &input);
	json = wants_json(format, json);
	sort_key = tr2_report_sort_key(sort);
	if (sort_key < 0)
		die(_("cannot sort by '%s'; use count, total, self, cpu, p50, p95, p99, "
		      "max, failed, killed or name"),
		    sort);
	if (slowest < 0 || slowest > 10000)
		die(_("--slowest must be from 0 to 10000"));

	ret = summarize(&summary, slowest, &input, argc, argv);
	tr2_report_write(&text, &summary, sort_key, json);
	start_pager(!json);
	finish_output(&output, &text, !ret || input.commands);
	tr2_summary_release(&summary);
	tr2_filter_release(&input.filter);
	return ret;
}

static int draw_diff(struct input *input, struct output *output, const char **paths)
{
	struct tr2_export *export = &output->export;
	int ret;

	input->fn = export_command;
	input->data = output;
	tr2_export_begin(export, &tr2_format_flamegraph, &output->options);
	ret = read_input(input, 1, paths);
	tr2_profile_start_comparison(export->state);
	ret |= read_input(input, 1, paths + 1);
	ret |= tr2_export_end(export) < 0;
	finish_output(output, &export->out, !ret);
	return ret;
}

static int cmd_trace2_diff(int argc, const char **argv, const char *prefix UNUSED,
			   struct repository *repo UNUSED)
{
	struct input input = INPUT_INIT;
	struct output output = OUTPUT_INIT;
	const char *format = "text";
	int json = 0, ret;
	struct option options[] = {
		OPT_STRING_F(0, "format", &format, "(text|json|svg)",
			     N_("a table, or a differential flame graph"), PARSE_OPT_NONEG),
		OPT_BOOL(0, "json", &json, N_("the same as --format=json")),
		OPT_OUTPUT(&output),
		OPT_BY(&output),
		OPT_END()
	};

	if (parse_input_options(argc, argv, options, DIFF_USAGE, &input) != 2)
		usage(_(DIFF_USAGE));
	refuse_to_overwrite(output.path, 2, argv);
	if (!strcmp(format, "svg")) {
		ret = draw_diff(&input, &output, argv);
	} else {
		struct strbuf text = STRBUF_INIT;
		struct tr2_summary before, after;

		if (output.options.by_cpu)
			die(_("the option '%s' requires '%s'"), "--by=cpu", "--format=svg");
		json = wants_json(format, json);
		ret = summarize(&before, 0, &input, 1, argv);
		ret |= summarize(&after, 0, &input, 1, argv + 1);
		tr2_diff_write(&text, &before, &after, json);
		start_pager(!json && !output.path);
		finish_output(&output, &text, !ret);
		tr2_summary_release(&before);
		tr2_summary_release(&after);
	}
	tr2_filter_release(&input.filter);
	return ret;
}

static void list_command(const struct tr2_command *command, void *ps)
{
	tr2_ps_add(ps, command);
}

static int cmd_trace2_ps(int argc, const char **argv, const char *prefix UNUSED,
			 struct repository *repo UNUSED)
{
	const char *configured = tr2_sysenv_get(TR2_SYSENV_TREE_LIVE);
	struct input input = INPUT_INIT;
	struct tr2_ps ps = { .own_sid = trace2_session_id() };
	struct strbuf text = STRBUF_INIT;
	int prune = 0, ret;
	struct option options[] = {
		OPT_BOOL(0, "prune", &prune, N_("remove the files of dead processes")),
		OPT_END()
	};

	input.live_directory = tr2_sysenv_is_off(configured) ? "" : configured;
	argc = parse_input_options(argc, argv, options, PS_USAGE, &input);
	if (!**argv)
		die(_("name a directory of status files, or set trace2.treeLiveDir"));
	input.fn = list_command;
	input.data = &ps;
	ret = read_input(&input, argc, argv);
	if (prune && tr2_ps_prune(&ps))
		ret = 1;
	tr2_ps_write(&text, &ps);
	write_or_die(1, text.buf, text.len);
	strbuf_release(&text);
	tr2_ps_release(&ps);
	tr2_filter_release(&input.filter);
	return ret;
}

static int cmd_trace2_helper(int argc UNUSED, const char **argv, const char *prefix UNUSED,
			     struct repository *repo UNUSED)
{
	struct strvec args = STRVEC_INIT;
	int exec_id;

	/* Become the helper, so that a signal for this pid reaches it. */
	strvec_push(&args, "git-trace2--helper");
	strvec_pushv(&args, argv);
	exec_id = trace2_exec(args.v[0], args.v);
	execvp(args.v[0], (char *const *)args.v);
	error_errno(_("cannot run %s"), args.v[0]);
	trace2_exec_result(exec_id, -1);
	strvec_clear(&args);
	return 1;
}

int cmd_main(int argc, const char **argv)
{
	const char *const usage[] = {
		RECORD_USAGE,
		SHOW_USAGE,
		REPORT_USAGE,
		DIFF_USAGE,
		FLAMEGRAPH_USAGE,
		EXPORT_USAGE,
		VERIFY_USAGE,
		PS_USAGE,
		SEND_USAGE,
		COLLECT_USAGE,
		NULL
	};
	parse_opt_subcommand_fn *fn = NULL;
	struct option options[] = {
		OPT_SUBCOMMAND("record", &fn, cmd_trace2_record),
		OPT_SUBCOMMAND("show", &fn, cmd_trace2_show),
		OPT_SUBCOMMAND("report", &fn, cmd_trace2_report),
		OPT_SUBCOMMAND("diff", &fn, cmd_trace2_diff),
		OPT_SUBCOMMAND("flamegraph", &fn, cmd_trace2_flamegraph),
		OPT_SUBCOMMAND("export", &fn, cmd_trace2_export),
		OPT_SUBCOMMAND("verify", &fn, cmd_trace2_verify),
		OPT_SUBCOMMAND("ps", &fn, cmd_trace2_ps),
		OPT_SUBCOMMAND("send", &fn, cmd_trace2_helper),
		OPT_SUBCOMMAND("collect", &fn, cmd_trace2_helper),
		OPT_END()
	};

	if (ends_with(argv[0], "--read"))
		show_usage_if_asked(argc, argv, _("git trace2--read is run by 'git trace2'"));
	argc = parse_options(argc, argv, NULL, options, usage, 0);
	return fn(argc, argv, NULL, the_repository);
}
