#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/view/report.h"
#include "trace2/analyze/summary.h"
#include "trace2/cmd/table.h"
#include "trace2/cmd/terminal.h"

int cmd_trace2_report(int argc, const char **argv, const char *prefix UNUSED,
		      struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	struct strbuf text = STRBUF_INIT;
	struct tr2_summary summary;
	const char *format = "text", *sort = "total";
	int json = 0, slowest = 10, sort_key, ret;
	size_t limit = 0;
	struct option options[] = {
		OPT_STRING_F(0, "format", &format, "(text|json)",
			     N_("the output format"), PARSE_OPT_NONEG),
		OPT_BOOL(0, "json", &json, N_("the same as --format=json")),
		OPT_STRING_F(0, "sort", &sort, N_("column"),
			     N_("sort by this column"), PARSE_OPT_NONEG),
		OPT_INTEGER(0, "slowest", &slowest,
			    N_("list this many slow commands")),
		OPT_TR2_LIMIT(&limit, N_("list only this many of the largest rows")),
		OPT_END(),
	};

	argc = tr2_input_parse_options(argc, argv, options,
				       tr2_cmd_report_usage, &input);
	json = tr2_table_wants_json(format, json);
	sort_key = tr2_report_sort_key(sort);
	if (sort_key < 0)
		die(_("cannot sort by '%s'; use count, total, self, cpu, p50, p95, p99, "
		      "max, failed, killed, busy or name"),
		    sort);
	if (slowest < 0 || slowest > 10000)
		die(_("--slowest must be from 0 to 10000"));

	tr2_summary_init(&summary, slowest);
	ret = tr2_table_read(&input, argc, argv, &summary);
	tr2_report_write(&text, &summary, sort_key, limit, json);
	tr2_terminal_start_pager(repo, !json);
	tr2_output_finish(&output, &text, !ret || input.commands);
	tr2_summary_release(&summary);
	tr2_input_release(&input);
	return ret;
}
