#include "unit-test.h"
#include "dir.h"
#include "trace2/collect/keep.h"
#include "trace2/collect/rotated.h"
#include "trace2/read/model.h"

void test_trace2_keep__any_rule_that_is_on_keeps(void)
{
	struct tr2_keep_rules rules = TR2_KEEP_RULES_INIT;
	struct tr2_process root = { .sid = "a", .end = TR2_END_EXIT };
	struct tr2_command command = { .root = &root };

	root.node.process = &root;
	root.node.wall_us = 5000;
	cl_assert(tr2_keep(&rules, &command));

	rules.failed = 1;
	rules.slower_than_ms = 5;
	cl_assert(!tr2_keep(&rules, &command));
	root.end = TR2_END_SIGNAL;
	cl_assert(tr2_keep(&rules, &command));
	root.end = TR2_END_EXIT;
	root.node.wall_us++;
	cl_assert(tr2_keep(&rules, &command));
}

static void check_file(const char *path, const char *expect)
{
	struct strbuf text = STRBUF_INIT;

	cl_must_pass(strbuf_read_file(&text, path, 0));
	cl_assert_equal_s(text.buf, expect);
	strbuf_release(&text);
}

void test_trace2_keep__files_rotate_between_lines(void)
{
	struct tr2_rotated_file file = { .path = "kept",
					 .max_size = 8,
					 .max_files = 2 };
	const char *lines[] = { "old\n", "over the limit\n", "one\n", "two\n",
				"six\n" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		cl_must_pass(tr2_rotated_write(&file, lines[i],
					       strlen(lines[i])));
	tr2_rotated_close(&file);
	check_file("kept", "six\n");
	check_file("kept.1", "one\ntwo\n");
	cl_assert(!file_exists("kept.2"));
}
