#include "unit-test.h"
#include "strbuf.h"
#include "trace2/tr2_dst.h"

void test_trace2_dst__disabled_target_leaves_stdin_alone(void)
{
	struct tr2_dst dst = { .initialized = 1 };
	struct strbuf line = STRBUF_INIT;
	int saved_stdin = dup(0);
	int fds[2];
	char byte;

	cl_must_pass(saved_stdin);
	cl_must_pass(pipe(fds));
	cl_must_pass(dup2(fds[1], 0));
	close(fds[1]);

	strbuf_addstr(&line, "event");
	tr2_dst_write_line(&dst, &line);
	strbuf_release(&line);

	cl_must_pass(dup2(saved_stdin, 0));
	close(saved_stdin);
	cl_assert_equal_i(xread(fds[0], &byte, 1), 0);
	close(fds[0]);
}
