#define USE_THE_REPOSITORY_VARIABLE

#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "repository.h"
#include "strbuf.h"
#include "strvec.h"
#include "trace2.h"
#include "trace2/cmd/cmd.h"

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
		TR2_RECORD_USAGE,
		TR2_SHOW_USAGE,
		TR2_REPORT_USAGE,
		TR2_DIFF_USAGE,
		TR2_FLAMEGRAPH_USAGE,
		TR2_EXPORT_USAGE,
		TR2_VERIFY_USAGE,
		TR2_PS_USAGE,
		TR2_SEND_USAGE,
		TR2_COLLECT_USAGE,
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
