#include "unit-test.h"
#include "trace2/read/event.h"
#include "trace2/read/part.h"

static struct tr2_json json = TR2_JSON_INIT;
static struct tr2_event event;
static struct tr2_part *part;

void test_trace2_event__initialize(void)
{
	memset(&event, 0, sizeof(event));
	tr2_event_init(&event, &json);
	part = NULL;
}

void test_trace2_event__cleanup(void)
{
	tr2_part_free(part);
	tr2_event_release(&event);
	tr2_json_release(&json);
}

static void apply(const char *type, int us, const char *members)
{
	char *line =
		xstrfmt("{\"event\":\"%s\",\"sid\":\"a\",\"thread\":\"main\","
			"\"time\":\"2026-01-01T00:00:00.%06dZ\",%s}",
			type, us, members);

	cl_assert_equal_i(tr2_event_parse(&event, tr2_json_parse(&json, line,
								 strlen(line))),
			  1);
	if (!part)
		part = tr2_event_new_part(&event);
	tr2_event_apply(&event, part);
	free(line);
}

#define REGION "\"nesting\":1,\"category\":\"c\",\"label\":\"x\""

void test_trace2_event__repeats_fold(void)
{
	const struct tr2_node *region;

	apply("start", 0, "\"t_abs\":0.000000,\"argv\":[\"git\"]");
	apply("region_enter", 10, REGION);
	apply("region_leave", 12, "\"t_rel\":0.000002," REGION);
	apply("region_enter", 20, REGION);
	apply("region_leave", 25, "\"t_rel\":0.000005," REGION);
	apply("atexit", 30, "\"t_abs\":0.000030,\"code\":0");
	tr2_event_finish(part);

	cl_assert_equal_i(part->process.end, TR2_END_EXIT);
	region = part->process.node.children;
	cl_assert_equal_s(region->name, "c/x");
	cl_assert_equal_p(region->next, NULL);
	cl_assert_equal_i(region->count, 2);
	cl_assert_equal_i(region->wall_us, 7);
	cl_assert_equal_i(region->max_us, 5);
}

void test_trace2_event__log_that_stops_leaves_regions_unfinished(void)
{
	apply("start", 0, "\"t_abs\":0.000000,\"argv\":[\"git\"]");
	apply("region_enter", 10, REGION);
	tr2_event_finish(part);

	cl_assert(tr2_process_killed(&part->process));
	cl_assert_equal_i(part->process.node.children->unfinished, 1);
}

void test_trace2_event__password_is_redacted(void)
{
	apply("start", 0,
	      "\"t_abs\":0.000000,\"argv\":[\"git\",\"https://me:secret@example.com/\"]");
	tr2_event_finish(part);

	cl_assert(strstr(part->process.argv[1], "@example.com/"));
	cl_assert(!strstr(part->process.argv[1], "secret"));
}
