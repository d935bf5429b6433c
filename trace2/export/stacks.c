#include "git-compat-util.h"
#include "trace2/export/stacks.h"

void tr2_stacks_begin(struct tr2_export *export)
{
	tr2_profile_init(export->state, export->options.by_cpu);
}

void tr2_stacks_command(struct tr2_export *export,
			const struct tr2_command *command)
{
	tr2_profile_add(export->state, command);
}

int tr2_stacks_end(struct tr2_export *export)
{
	int ret = tr2_profile_finish(export->state);

	if (!ret)
		export->format->render(&export->out, export->state);
	tr2_profile_release(export->state);
	return ret;
}
