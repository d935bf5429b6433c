#include "git-compat-util.h"
#include "color.h"
#include "config.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/show.h"

static int read_color_config(const char *var, const char *value,
			     const struct config_context *ctx UNUSED, void *data)
{
	return git_color_config(var, value, data);
}

int cmd_trace2_show(int argc, const char **argv, const char *prefix UNUSED,
		    struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	enum git_colorbool color = GIT_COLOR_UNKNOWN;
	struct option options[] = {
		OPT__COLOR(&color, N_("use colored output")),
		OPT_END()
	};

	argc = tr2_input_parse_options(argc, argv, options, TR2_SHOW_USAGE, &input);
	read_early_config(repo, read_color_config, NULL);
	tr2_start_pager(repo, true);
	output.options.color = want_color(color);
	return tr2_output_export(&tr2_format_show, &input, &output, argc, argv);
}

void tr2_show_on_stderr(struct repository *repo, const char *path)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = { .fd = 2 };

	read_early_config(repo, read_color_config, NULL);
	output.options.color = want_color_stderr(GIT_COLOR_UNKNOWN);
	tr2_output_export(&tr2_format_show, &input, &output, 1, &path);
}
