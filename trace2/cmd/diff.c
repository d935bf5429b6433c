#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/view/changes.h"
#include "trace2/view/diff.h"
#include "trace2/analyze/profile.h"
#include "trace2/analyze/summary.h"
#include "trace2/cmd/table.h"
#include "trace2/cmd/terminal.h"
#include "trace2/cmd/weight.h"
#include "trace2/view/flamegraph.h"

static int draw_diff(struct tr2_input *input, struct tr2_output *output,
		     const char **paths)
{
	struct tr2_export *export = &output->export;
	int ret;

	tr2_output_begin(output, &tr2_format_flamegraph, input);
	ret = tr2_input_read(input, 1, paths);
	tr2_profile_start_comparison(export->state);
	ret |= tr2_input_read(input, 1, paths + 1);
	ret |= tr2_export_end(export) < 0;
	tr2_output_finish(output, &export->out, !ret);
	return ret;
}

struct reading {
	struct tr2_comparison comparison;
	enum tr2_side side;
};

static void compare_command(const struct tr2_command *command, void *data)
{
	struct reading *reading = data;

	tr2_comparison_add(&reading->comparison, reading->side, command);
}

static int tell_changes(struct strbuf *out, struct tr2_input *input,
			const char **paths, bool json)
{
	struct reading reading;
	struct tr2_changes changes;
	int ret = 0;

	tr2_comparison_init(&reading.comparison);
	input->connections_apart = true;
	input->fn = compare_command;
	input->data = &reading;
	for (reading.side = 0; reading.side < TR2_SIDE_NR; reading.side++)
		ret |= tr2_input_read(input, 1, paths + reading.side);
	tr2_changes_find(&changes, &reading.comparison);
	tr2_changes_write(out, &changes, json);
	tr2_changes_release(&changes);
	tr2_comparison_release(&reading.comparison);
	return ret;
}

static int compare_rows(struct strbuf *out, struct tr2_input *input,
			const char **paths, bool json)
{
	struct tr2_summary before, after;
	int ret;

	tr2_summary_init(&before, 0);
	tr2_summary_init(&after, 0);
	before.with_facts = after.with_facts = true;
	ret = tr2_table_read(input, 1, paths, &before);
	ret |= tr2_table_read(input, 1, paths + 1, &after);
	tr2_diff_write(out, &before, &after, json);
	tr2_summary_release(&before);
	tr2_summary_release(&after);
	return ret;
}

int cmd_trace2_diff(int argc, const char **argv, const char *prefix UNUSED,
		    struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	const char *format = "text";
	int brief = 0, json = 0, ret;
	struct option options[] = {
		OPT_BOOL(0, "brief", &brief, N_("only what changed, in at most 25 lines")),
		OPT_STRING_F(0, "format", &format, "(text|json|svg)",
			     N_("a table, or a differential flame graph"),
			     PARSE_OPT_NONEG),
		OPT_BOOL(0, "json", &json, N_("the same as --format=json")),
		OPT_TR2_OUTPUT(&output),
		OPT_TR2_WEIGHT(&output),
		OPT_END(),
	};

	if (tr2_input_parse_options(argc, argv, options, tr2_cmd_diff_usage,
				    &input) != 2)
		usage(_(tr2_cmd_diff_usage));
	tr2_output_refuse_to_overwrite(&output, 2, argv);
	if (!strcmp(format, "svg")) {
		if (brief)
			die(_("options '%s' and '%s' cannot be used together"),
			    "--brief", "--format=svg");
		ret = draw_diff(&input, &output, argv);
	} else {
		struct strbuf text = STRBUF_INIT;

		if (output.options.by_cpu)
			die(_("the option '%s' requires '%s'"), "--by=cpu",
			    "--format=svg");
		json = tr2_table_wants_json(format, json);
		ret = brief ? tell_changes(&text, &input, argv, json) :
			      compare_rows(&text, &input, argv, json);
		tr2_terminal_start_pager(repo, !json && !output.path);
		tr2_output_finish(&output, &text, !ret);
	}
	tr2_input_release(&input);
	return ret;
}
