#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/page.h"
#include "trace2/view/report.h"
#include "trace2/analyze/summary.h"
#include "trace2/cmd/table.h"
#include "trace2/cmd/terminal.h"

#define UNSET		INT_MIN
#define DEFAULT_SLOWEST 10

int cmd_trace2_report(int argc, const char **argv, const char *prefix UNUSED,
		      struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	struct strbuf text = STRBUF_INIT;
	struct tr2_summary summary;
	struct tr2_page_options page = { 0 };
	const char *format = "text", *sort = NULL;
	int json = 0, slowest = UNSET, sort_key, ret;
	size_t limit = 0;
	struct option options[] = {
		OPT_STRING_F(0, "format", &format, "(text|json|html)",
			     N_("the output format"), PARSE_OPT_NONEG),
		OPT_BOOL(0, "json", &json, N_("the same as --format=json")),
		OPT_STRING_F(0, "sort", &sort, N_("column"),
			     N_("sort by this column"), PARSE_OPT_NONEG),
		OPT_INTEGER(0, "slowest", &slowest,
			    N_("list this many slow commands")),
		OPT_TR2_LIMIT(&limit, N_("list only this many of the largest rows")),
		OPT_TR2_OUTPUT(&output),
		OPT_STRING_F(0, "baseline", &page.baseline, N_("input"),
			     N_("start the page with what has changed since this"),
			     PARSE_OPT_NONEG),
		OPT_CALLBACK_F(0, "by", &page.weight, "(wall|cpu)",
			       N_("the time by which the page weighs stacks"),
			       PARSE_OPT_NONEG, tr2_page_parse_weight),
		OPT_END(),
	};

	argc = tr2_input_parse_options(argc, argv, options,
				       tr2_cmd_report_usage, &input);
	tr2_output_refuse_to_overwrite(&output, argc, argv);
	if (!strcmp(format, "html")) {
		die_for_incompatible_opt2(true, "--format=html", json, "--json");
		die_for_incompatible_opt2(true, "--format=html", !!sort, "--sort");
		die_for_incompatible_opt2(true, "--format=html", !!limit, "-n");
		die_for_incompatible_opt2(true, "--format=html", slowest != UNSET,
					  "--slowest");
		return tr2_page_export(&page, &input, &output, argc, argv);
	}
	if (page.baseline || page.weight != TR2_PAGE_CPU_IF_KNOWN)
		die(_("the option '%s' requires '%s'"),
		    page.baseline ? "--baseline" : "--by", "--format=html");

	json = tr2_table_wants_json(format, json);
	sort_key = tr2_report_sort_key(sort ? sort : "total");
	if (sort_key < 0)
		die(_("cannot sort by '%s'; use count, total, self, cpu, p50, p95, p99, "
		      "max, failed, killed, busy or name"),
		    sort);
	if (slowest == UNSET)
		slowest = DEFAULT_SLOWEST;
	if (slowest < 0 || slowest > 10000)
		die(_("--slowest must be from 0 to 10000"));

	tr2_summary_init(&summary, slowest);
	ret = tr2_table_read(&input, argc, argv, &summary);
	tr2_report_write(&text, &summary, sort_key, limit, json);
	tr2_terminal_start_pager(repo, !json && !output.path);
	tr2_output_finish(&output, &text, !ret || input.commands);
	tr2_summary_release(&summary);
	tr2_input_release(&input);
	return ret;
}
