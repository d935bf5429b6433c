#include "git-compat-util.h"
#include "color.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/terminal.h"
#include "trace2/view/show.h"

int cmd_trace2_show(int argc, const char **argv, const char *prefix UNUSED,
		    struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	enum git_colorbool color = GIT_COLOR_UNKNOWN;
	struct option options[] = {
		OPT__COLOR(&color, N_("use colored output")),
		OPT_END(),
	};

	argc = tr2_input_parse_options(argc, argv, options, tr2_cmd_show_usage,
				       &input);
	tr2_terminal_read_config(repo);
	tr2_terminal_start_pager(repo, true);
	output.options.color = want_color(color);
	return tr2_output_export(&tr2_format_show, &input, &output, argc, argv);
}
