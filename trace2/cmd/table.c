#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/summary.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/table.h"

static void summarize_command(const struct tr2_command *command, void *summary)
{
	tr2_summary_add(summary, command);
}

int tr2_table_read(struct tr2_input *input, int nr, const char **paths,
		   struct tr2_summary *summary, size_t slowest)
{
	int ret;

	tr2_summary_init(summary, slowest);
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
