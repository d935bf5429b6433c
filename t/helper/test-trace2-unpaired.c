#include "test-tool.h"
#include "trace2.h"

int cmd__trace2_unpaired(int argc UNUSED, const char **argv UNUSED)
{
	/* The first takes the place of the thread itself off the stack. */
	for (int i = 0; i < 3; i++)
		trace2_region_leave("test", "never-entered", NULL);
	trace2_timer_stop(TRACE2_TIMER_ID_TEST1);
	return 0;
}
