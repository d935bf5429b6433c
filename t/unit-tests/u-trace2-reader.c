#include "unit-test.h"
#include "strbuf.h"
#include "trace2/read/reader.h"

#define PARENT "20261225T040000.000000Z-H00000000-P00000001"
#define CHILD  PARENT "/20261225T040000.000001Z-H00000000-P00000002"
#define RECORD(sid, cmd, end)                            \
	"{\"tree\":1,\"sid\":\"" sid "\",\"cmd\":\"" cmd \
	"\",\"t\":[1,0,9]," end "}\n"

static struct tr2_reader *reader;
static struct tr2_source *source;
static struct strbuf seen = STRBUF_INIT;

static void note_node(const struct tr2_node *node, void *data UNUSED)
{
	strbuf_addf(&seen, "%s ", node->name);
}

static void note_command(const struct tr2_command *command, void *data UNUSED)
{
	tr2_walk(&command->root->node, note_node, NULL, NULL);
	strbuf_addf(&seen, "%s%s;", command->orphan ? "orphan" : "",
		    command->incomplete ? "incomplete" : "");
}

void test_trace2_reader__initialize(void)
{
	struct tr2_reader_options options = { .command_fn = note_command,
					      .max_memory = 100000 };

	reader = tr2_reader_new(&options);
	source = tr2_source_open(reader, "test");
}

void test_trace2_reader__cleanup(void)
{
	tr2_source_close(source);
	tr2_reader_free(reader);
	strbuf_release(&seen);
}

static void feed(const char *text)
{
	tr2_source_feed(source, text, strlen(text));
}

static void check_tick(uint64_t now, const char *expect)
{
	strbuf_reset(&seen);
	tr2_reader_tick(reader, now, 10, 100);
	cl_assert_equal_s(seen.buf, expect);
}

void test_trace2_reader__sources_interleave_byte_by_byte(void)
{
	struct tr2_source *other = tr2_source_open(reader, "other");
	const char *a = RECORD(CHILD, "child", "\"exit\":0");
	const char *b = RECORD(PARENT, "parent", "\"exit\":0");

	for (; *a; a++) {
		tr2_source_feed(source, a, 1);
		if (*b)
			tr2_source_feed(other, b++, 1);
	}
	tr2_source_close(other);
	check_tick(9, "");
	check_tick(10, "parent child ;");
}

void test_trace2_reader__orphans_wait_longer(void)
{
	feed(RECORD(CHILD, "child", "\"exit\":0"));
	feed(RECORD("id/" PARENT, "whole", "\"exit\":0"));
	check_tick(99, "whole ;");
	check_tick(100, "child orphan;");
	cl_assert_equal_i(tr2_reader_stats(reader)->expired, 1);
	cl_assert_equal_i(tr2_reader_stats(reader)->memory, 0);
}

void test_trace2_reader__detached_part_is_waited_for(void)
{
	feed(RECORD(PARENT, "gc", "\"detach\":2"));
	check_tick(50, "");
	feed(RECORD(PARENT, "gc", "\"part\":1,\"exit\":0"));
	check_tick(60, "gc ;");
}

void test_trace2_reader__memory_is_bounded(void)
{
	struct strbuf line = STRBUF_INIT;

	for (int i = 0; i < 1000; i++) {
		strbuf_reset(&line);
		strbuf_addf(&line, RECORD("%d", "gc", "\"detach\":2"), i);
		feed(line.buf);
		cl_assert(tr2_reader_stats(reader)->memory <= 100000);
	}
	cl_assert(tr2_reader_stats(reader)->evicted > 900);
	tr2_reader_flush(reader);
	cl_assert_equal_i(tr2_reader_stats(reader)->commands, 1000);
	strbuf_release(&line);
}
