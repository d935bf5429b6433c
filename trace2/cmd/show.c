#include "git-compat-util.h"
#include "color.h"
#include "gettext.h"
#include "pager.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/terminal.h"
#include "trace2/view/show.h"

#define BRIEF_PERCENT 2

static int parse_depth(const struct option *opt, const char *arg, int unset)
{
	int *levels = opt->value;

	BUG_ON_OPT_NEG(unset);
	if (strtol_i(arg, 10, levels) || *levels < 0 || *levels == INT_MAX)
		return error(_("option `%s' expects a number from 0 up, not '%s'"),
			     opt->long_name, arg);
	++*levels;
	return 0;
}

static int parse_share(const struct option *opt, const char *arg, int unset)
{
	double *percent = opt->value;
	char *end;

	BUG_ON_OPT_NEG(unset);
	*percent = strtod(arg, &end);
	if (end == arg || end[*end == '%'] || !(*percent >= 0 && *percent <= 100))
		return error(_("option `%s' expects a percentage, not '%s'"),
			     opt->long_name, arg);
	return 0;
}

int cmd_trace2_show(int argc, const char **argv, const char *prefix UNUSED,
		    struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	struct tr2_export_options *view = &output.options;
	enum git_colorbool color = GIT_COLOR_UNKNOWN;
	struct strbuf plain_logs = STRBUF_INIT;
	int ret;
	struct option options[] = {
		OPT_BOOL(0, "brief", &view->brief,
			 N_("show only the largest nodes, on one screen")),
		OPT_CALLBACK_F(0, "depth", &view->levels, N_("n"),
			       N_("show this many levels below the root"),
			       PARSE_OPT_NONEG, parse_depth),
		OPT_CALLBACK_F(0, "min-share", &view->min_percent, N_("percent"),
			       N_("leave out nodes with less of the wall time"),
			       PARSE_OPT_NONEG, parse_share),
		OPT_BOOL(0, "facts", &view->with_facts,
			 N_("show the facts of each process")),
		OPT_BOOL('f', "follow", &input.follow,
			 N_("wait for more, and show commands as they end")),
		OPT__COLOR(&color, N_("use colored output")),
		OPT_END(),
	};

	view->min_percent = -1;
	argc = tr2_input_parse_options(argc, argv, options, tr2_cmd_show_usage,
				       &input);
	die_for_incompatible_opt2(view->brief, "--brief", view->with_facts,
				  "--facts");
	if (view->min_percent < 0)
		view->min_percent = view->brief ? BRIEF_PERCENT : 0;
	if (view->brief)
		view->columns = term_columns();

	tr2_terminal_read_config(repo);
	if (!input.follow)
		tr2_terminal_start_pager(repo, true);
	view->color = want_color(color);
	input.plain_logs = &plain_logs;
	ret = tr2_output_export(&tr2_format_show, &input, &output, argc, argv);
	tr2_output_finish(&output, &plain_logs, true);
	return ret;
}
