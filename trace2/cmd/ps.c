#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "strbuf.h"
#include "trace2.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/export/ps.h"
#include "trace2/tr2_sysenv.h"
#include "write-or-die.h"

static void list_command(const struct tr2_command *command, void *ps)
{
	tr2_ps_add(ps, command);
}

int cmd_trace2_ps(int argc, const char **argv, const char *prefix UNUSED,
		  struct repository *repo UNUSED)
{
	const char *configured = tr2_sysenv_get(TR2_SYSENV_TREE_LIVE);
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_ps ps = { .own_sid = trace2_session_id() };
	struct strbuf text = STRBUF_INIT;
	int prune = 0, ret;
	struct option options[] = {
		OPT_BOOL(0, "prune", &prune, N_("remove the files of dead processes")),
		OPT_END()
	};

	input.live_directory = tr2_sysenv_is_off(configured) ? "" : configured;
	argc = tr2_input_parse_options(argc, argv, options, TR2_PS_USAGE, &input);
	if (!**argv)
		die(_("name a directory of status files, or set trace2.treeLiveDir"));
	input.fn = list_command;
	input.data = &ps;
	ret = tr2_input_read(&input, argc, argv);
	if (prune && tr2_ps_prune(&ps))
		ret = 1;
	tr2_ps_write(&text, &ps);
	write_or_die(1, text.buf, text.len);
	strbuf_release(&text);
	tr2_ps_release(&ps);
	tr2_input_release(&input);
	return ret;
}
