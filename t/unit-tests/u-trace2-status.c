#include "unit-test.h"
#include "dir.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/status.h"
#include "trace2/tree/text.h"

#if TR2_HAVE_TREE_TARGET && defined(__linux__)
static volatile sig_atomic_t change, writes;

static bool write_change(struct tr2_text *out,
			 const struct tr2_status_view *view UNUSED)
{
	writes++;
	tr2_text_add_int(out, change);
	return true;
}

static bool file_says(const char *expect)
{
	struct strbuf text = STRBUF_INIT;
	bool same;

	cl_must_pass(strbuf_read_file(&text, "status", 0));
	same = starts_with(text.buf, expect);
	strbuf_release(&text);
	return same;
}
#endif

void test_trace2_status__few_changes_are_written_but_the_last_always(void)
{
#if TR2_HAVE_TREE_TARGET && defined(__linux__)
	cl_must_pass(tr2_status_open(".", "status", write_change));
	while (change < 100000) {
		change++;
		tr2_status_changed(TR2_STATUS_CHANGED);
		if (change == 3)
			cl_assert(file_says("3 "));
	}
	for (int i = 0; i < 3000 && !file_says("100000 "); i++)
		sleep_millisec(10);
	cl_assert(file_says("100000 "));
	cl_assert(writes < 1000);

	tr2_status_close("record\n", strlen("record\n"), 0);
	cl_assert(file_says("record\n"));
#else
	cl_skip();
#endif
}
