#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/cmd/cmd.h"

#define DEFINE_USAGE(name, usage) const char tr2_cmd_##name##_usage[] = usage;
TR2_CMDS(DEFINE_USAGE)
TR2_HELPER_CMDS(DEFINE_USAGE)
