#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/table.h"
#include "trace2/cmd/terminal.h"
#include "trace2/view/explain.h"
#include "trace2/view/plain_log.h"

struct gathered {
	struct tr2_explanation explanation;
	struct tr2_clues_history history;
};

static void add_command(const struct tr2_command *command, void *data)
{
	struct gathered *all = data;
	struct tr2_explanation *explanation = &all->explanation;
	struct tr2_clues clues;

	tr2_clues_find(&clues, command, &all->history);
	tr2_findings_add(&explanation->findings, command, &clues);
	tr2_ledger_add(clues.slow ? &explanation->slow : &explanation->quick,
		       &explanation->slow, command);
}

int cmd_trace2_explain(int argc, const char **argv, const char *prefix UNUSED,
		       struct repository *repo)
{
	struct gathered all = { .explanation.findings = TR2_FINDINGS_INIT };
	struct tr2_explanation *explanation = &all.explanation;
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	struct strbuf text = STRBUF_INIT, plain_logs = STRBUF_INIT;
	size_t limit = 0;
	int json = 0, ret;
	struct option options[] = {
		OPT_BOOL(0, "json", &json, N_("write JSON")),
		OPT_TR2_LIMIT(&limit, N_("list at most this many findings")),
		OPT_END(),
	};

	argc = tr2_input_parse_options(argc, argv, options,
				       tr2_cmd_explain_usage, &input);

	input.connections_apart = true;
	input.fn = add_command;
	input.data = &all;
	input.plain_logs = &plain_logs;
	input.json = json;
	ret = tr2_input_read(&input, argc, argv);
	tr2_findings_finish(&explanation->findings);
	tr2_ledger_finish(&explanation->slow);
	tr2_ledger_finish(&explanation->quick);
	tr2_explain_write(&text, explanation, limit, json);
	tr2_plain_log_append(&text, &plain_logs, json);
	tr2_terminal_start_pager(repo, !json);
	tr2_output_finish(&output, &text, !ret || input.commands);
	tr2_findings_release(&explanation->findings);
	tr2_ledger_release(&explanation->slow);
	tr2_ledger_release(&explanation->quick);
	tr2_clues_history_release(&all.history);
	strbuf_release(&plain_logs);
	tr2_input_release(&input);
	return ret;
}
