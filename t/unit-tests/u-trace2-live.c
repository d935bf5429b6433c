#include "unit-test.h"
#include "dir.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/live.h"

void test_trace2_live__shorter_status_replaces_all_of_a_longer_one(void)
{
#if TR2_HAVE_TREE_TARGET
	struct tr2_live live = { 0 };
	struct strbuf text = STRBUF_INIT;
	char line[900 + TR2_LIVE_PADDING];

	cl_must_pass(tr2_live_create(&live, ".", "status"));
	memset(line, 'Z', 900);
	tr2_live_write(&live, line, 900);
	strlcpy(line, "short", sizeof(line));
	tr2_live_write(&live, line, strlen(line));

	cl_assert(strbuf_read_file(&text, "status", 0) > 900);
	cl_assert(starts_with(text.buf, "short "));
	cl_assert(!strchr(text.buf, 'Z'));
	cl_assert_equal_p(strchr(text.buf, '\n'), text.buf + text.len - 1);

	tr2_live_remove(&live);
	cl_assert(!file_exists("status"));
	strbuf_release(&text);
	tr2_live_close(&live);
#else
	cl_skip();
#endif
}

void test_trace2_live__file_of_another_process_is_left_alone(void)
{
#if TR2_HAVE_TREE_TARGET
	struct tr2_live parent = { 0 }, other = { 0 };

	cl_must_pass(tr2_live_create(&parent, ".", "status"));
	cl_must_fail(tr2_live_create(&other, ".", "status"));
	tr2_live_remove(&other);
	tr2_live_close(&parent);
	tr2_live_remove(&parent);
	cl_assert(file_exists("status"));
#else
	cl_skip();
#endif
}
