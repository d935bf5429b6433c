#include "unit-test.h"
#include "trace2/read/filter.h"
#include "trace2/read/model.h"

static struct tr2_process root, child = {
	.node = { .name = "pack-objects",
		  .parent = &root.node,
		  .process = &child },
	.sid = "request/a/b",
	.repo = "/srv/group/one.git",
};
static struct tr2_process root = {
	.node.name = "upload-pack",
	.node.children = &child.node,
	.node.process = &root,
	.node.start_us = 100,
	.node.end_us = 150,
	.sid = "request/a",
	.repo = "/srv/group/one.git",
};
static const struct tr2_command command = { .root = &root };
static struct tr2_filter filter;

/* Whether `filter`, with `value` added to `list`, takes the command. */
static bool takes(struct string_list *list, const char *value)
{
	bool taken;

	string_list_append(list, value);
	taken = tr2_filter_match(&filter, &command);
	tr2_filter_release(&filter);
	return taken;
}

static bool in_time(int64_t since_us, int64_t until_us)
{
	struct tr2_filter period = { .since_us = since_us,
				     .until_us = until_us };

	return tr2_filter_match(&period, &command);
}

void test_trace2_filter__any_process_may_match(void)
{
	cl_assert(takes(&filter.commands, "pack-objects"));
	cl_assert(!takes(&filter.commands, "pack"));
}

void test_trace2_filter__paths_match_by_whole_components(void)
{
	cl_assert(takes(&filter.repos, "/srv/group/"));
	cl_assert(takes(&filter.repos, "group/one.git"));
	cl_assert(takes(&filter.repos, "one"));
	cl_assert(!takes(&filter.repos, "on"));
	cl_assert(takes(&filter.sids, "request"));
	cl_assert(!takes(&filter.sids, "quest"));
}

void test_trace2_filter__period_need_only_overlap(void)
{
	cl_assert(in_time(120, 130));
	cl_assert(in_time(150, 0));
	cl_assert(!in_time(151, 0));
	cl_assert(!in_time(0, 99));
}

void test_trace2_filter__durations(void)
{
	cl_assert_equal_i(tr2_filter_parse_duration("250ms"), 250000);
	cl_assert_equal_i(tr2_filter_parse_duration("1.5"), 1500000);
	cl_assert_equal_i(tr2_filter_parse_duration("-1s"), -1);
	cl_assert_equal_i(tr2_filter_parse_duration("nan"), -1);
	cl_assert_equal_i(tr2_filter_parse_duration("1 week"), -1);
}
