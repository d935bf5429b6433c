#include "unit-test.h"
#include "trace2/read/link.h"
#include "trace2/read/part.h"
#include "trace2/read/record.h"

#define PARENT "20261225T040000.000000Z-H00000000-P00000001"
#define CHILD  PARENT "/20261225T040000.000001Z-H00000000-P00000002"

#define RECORD(sid, members) "{\"tree\":1,\"sid\":\"" sid "\"," members "}"

/* Its children run from 10 to 50 and from 30 to 70, and have pids 7 and 8. */
static const char two_children[] =
	RECORD(PARENT, "\"exit\":0,\"t\":[1000,0,100],\"nodes\":["
		       "[\"c\",0,10,40,null,\"?\",[\"one\"],0,7,0],"
		       "[\"c\",0,30,40,null,\"?\",[\"two\"],1,8,0]]");

static struct tr2_part *parent, *child;
static struct tr2_command command;

void test_trace2_link__cleanup(void)
{
	tr2_part_free(parent);
	tr2_part_free(child);
	parent = child = NULL;
}

static struct tr2_part *parse(const char *line)
{
	struct tr2_json json = TR2_JSON_INIT;
	struct tr2_part *part = tr2_record_parse(tr2_json_parse(&json, line,
								strlen(line)));

	if (!part)
		BUG("the record was refused");
	tr2_link_prepare(part);
	tr2_json_release(&json);
	return part;
}

static void join(const char *parent_line, const char *child_line)
{
	parent = parse(parent_line);
	child = parse(child_line);
	tr2_link_exactly(child, parent);
	tr2_link_by_guess(child, parent);
	command = (struct tr2_command){ .root = &parent->process };
	tr2_link_finish(&command);
}

void test_trace2_link__pid_is_exact_and_overlap_counts_once(void)
{
	join(two_children,
	     RECORD(CHILD, "\"pid\":8,\"exit\":1,\"t\":[1035,0,10]"));
	cl_assert_equal_s(child->process.node.parent->name, "two");
	cl_assert_equal_i(child->process.link, TR2_LINK_EXACT);
	cl_assert_equal_i(parent->process.node.self_us, 40);
	cl_assert(!command.failed);
}

void test_trace2_link__name_decides_a_guess(void)
{
	join(two_children,
	     RECORD(CHILD, "\"cmd\":\"one\",\"exit\":0,\"t\":[1035,0,10]"));
	cl_assert_equal_s(child->process.node.parent->name, "one");
	cl_assert_equal_i(child->process.link, TR2_LINK_INFERRED);
}

void test_trace2_link__exec_lasts_and_ends_as_its_successor_does(void)
{
	join(RECORD(PARENT, "\"pid\":1,\"exec\":[\"other\"],\"t\":[1000,0,10]"),
	     RECORD(CHILD, "\"pid\":1,\"exit\":1,\"t\":[1020,0,50]"));
	cl_assert_equal_i(parent->process.node.wall_us, 70);
	cl_assert(command.failed);
}
