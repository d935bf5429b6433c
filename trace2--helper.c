/*
 * The subcommands of "git trace2" that talk to a tracing back end. They are
 * a program of their own so that "git" does not have to load libcurl.
 */
#include "git-compat-util.h"
#include "gettext.h"
#include "sigchain.h"
#include "trace2.h"
#include "trace2/cmd/cmd.h"

#define RUN_IF_NAMED(name, usage)                \
	if (argc > 1 && !strcmp(argv[1], #name)) \
		return cmd_trace2_##name(argc - 1, argv + 1, NULL, NULL);

static const char internal_usage[] =
	N_("git trace2--helper is run by 'git trace2'");

int cmd_main(int argc, const char **argv)
{
	trace2_cmd_name("trace2--helper");
	sigchain_push(SIGPIPE, SIG_IGN);

	TR2_HELPER_CMDS(RUN_IF_NAMED)
	show_usage_if_asked(argc, argv, _(internal_usage));
	usage(_(internal_usage));
}
