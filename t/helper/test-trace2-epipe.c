#include "test-tool.h"
#include "run-command.h"

/* End as a command does whose write has failed with EPIPE. */
int cmd__trace2_epipe(int argc UNUSED, const char **argv UNUSED)
{
	check_pipe(EPIPE);
	return 0;
}
