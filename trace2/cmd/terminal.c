#include "git-compat-util.h"
#include "color.h"
#include "config.h"
#include "pager.h"
#include "trace2/cmd/terminal.h"

static int read_color_config(const char *var, const char *value,
			     const struct config_context *ctx UNUSED,
			     void *data)
{
	return git_color_config(var, value, data);
}

void tr2_terminal_read_config(struct repository *repo)
{
	read_early_config(repo, read_color_config, NULL);
}

void tr2_terminal_start_pager(struct repository *repo, bool by_default)
{
	int wanted = check_pager_config(repo, "trace2");

	if (!pager_in_use() && (wanted < 0 ? by_default : wanted))
		setup_pager(repo);
}
