#define USE_THE_REPOSITORY_VARIABLE

#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "repository.h"
#include "strbuf.h"
#include "strvec.h"
#include "trace2.h"
#include "trace2/cmd/cmd.h"

static int cmd_trace2_helper(int argc UNUSED, const char **argv,
			     const char *prefix UNUSED,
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

#define USAGE(name, usage)     tr2_cmd_##name##_usage,
#define HERE(name, usage)      OPT_SUBCOMMAND(#name, &fn, cmd_trace2_##name),
#define IN_HELPER(name, usage) OPT_SUBCOMMAND(#name, &fn, cmd_trace2_helper),

int cmd_main(int argc, const char **argv)
{
	parse_opt_subcommand_fn *fn = NULL;
	/* clang-format off */
	const char *const usage[] = {
		TR2_CMDS(USAGE)
		TR2_HELPER_CMDS(USAGE)
		NULL
	};
	struct option options[] = {
		TR2_CMDS(HERE)
		TR2_HELPER_CMDS(IN_HELPER)
		OPT_END()
	};
	/* clang-format on */

	trace2_cmd_name("trace2--read");
	if (ends_with(argv[0], "--read"))
		show_usage_if_asked(argc, argv,
				    _("git trace2--read is run by 'git trace2'"));
	argc = parse_options(argc, argv, NULL, options, usage, 0);
	return fn(argc, argv, NULL, the_repository);
}
