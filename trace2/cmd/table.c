#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/analyze/summary.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/table.h"

static void summarize_command(const struct tr2_command *command, void *summary)
{
	tr2_summary_add(summary, command);
}

int tr2_table_read(struct tr2_input *input, int nr, const char **paths,
		   struct tr2_summary *summary)
{
	int ret;

	input->fn = summarize_command;
	input->data = summary;
	ret = tr2_input_read(input, nr, paths);
	tr2_summary_finish(summary);
	return ret;
}

bool tr2_table_wants_json(const char *format, int json)
{
	if (strcmp(format, "text") && strcmp(format, "json"))
		die(_("unknown format '%s'"), format);
	return json || *format == 'j';
}

int tr2_table_parse_limit(const struct option *opt, const char *arg, int unset)
{
	int limit;

	BUG_ON_OPT_NEG(unset);
	if (strtol_i(arg, 10, &limit) || limit < 1)
		return error(_("switch `n' expects a number from 1 up, not '%s'"),
			     arg);
	*(size_t *)opt->value = limit;
	return 0;
}
