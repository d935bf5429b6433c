#include "unit-test.h"
#include "dir.h"
#include "trace2/tree/live.h"

void test_trace2_live__shorter_status_replaces_all_of_a_longer_one(void)
{
#ifndef NO_POSIX_GOODIES
	static struct tr2_record record = { .how = TR2_RECORD_LIVE };
	static struct tr2_tree tree;
	struct tr2_live live = { 0 };
	struct strbuf text = STRBUF_INIT;

	cl_must_pass(tr2_live_create(&live, ".", "status"));
	strbuf_addchars(&text, 'Z', 900);
	tr2_record_set_string(&record, TR2_RECORD_COMMAND, text.buf);
	tr2_live_update(&live, &record, &tree);
	tr2_record_set_string(&record, TR2_RECORD_COMMAND, "gc");
	tr2_live_update(&live, &record, &tree);

	strbuf_reset(&text);
	cl_assert(strbuf_read_file(&text, "status", 0) > 900);
	cl_assert(strstr(text.buf, "\"cmd\":\"gc\""));
	cl_assert(!strchr(text.buf, 'Z'));
	cl_assert_equal_p(strchr(text.buf, '\n'), text.buf + text.len - 1);

	tr2_live_remove(&live);
	cl_assert(!file_exists("status"));
	strbuf_release(&text);
	free(live.path);
#else
	cl_skip();
#endif
}

void test_trace2_live__file_of_another_process_is_left_alone(void)
{
#ifndef NO_POSIX_GOODIES
	struct tr2_live parent = { 0 }, other = { 0 };

	cl_must_pass(tr2_live_create(&parent, ".", "status"));
	cl_must_fail(tr2_live_create(&other, ".", "status"));
	tr2_live_remove(&other);
	tr2_live_forget(&parent);
	tr2_live_remove(&parent);
	cl_assert(file_exists("status"));
	free(parent.path);
	free(other.path);
#else
	cl_skip();
#endif
}
