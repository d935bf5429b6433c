#ifndef TR2_EXPORT_STACKS_H
#define TR2_EXPORT_STACKS_H

#include "trace2/analyze/profile.h"
#include "trace2/export/export.h"

/*
 * The hooks of a format that has only `render` of its own. Its state is a
 * profile, which these fill from the times of the commands.
 */
void tr2_stacks_begin(struct tr2_export *export);
void tr2_stacks_command(struct tr2_export *export,
			const struct tr2_command *command);
int tr2_stacks_end(struct tr2_export *export);

#endif /* TR2_EXPORT_STACKS_H */
