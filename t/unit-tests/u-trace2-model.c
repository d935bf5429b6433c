#include "unit-test.h"
#include "strbuf.h"
#include "trace2/read/model.h"

/* a(b(c d) e) */
static struct tr2_node nodes[] = {
	{ .name = "a", .children = &nodes[1] },
	{ .name = "b",
	  .parent = &nodes[0],
	  .children = &nodes[2],
	  .next = &nodes[4] },
	{ .name = "c", .parent = &nodes[1], .next = &nodes[3] },
	{ .name = "d", .parent = &nodes[1] },
	{ .name = "e", .parent = &nodes[0] },
};

static void enter(const struct tr2_node *node, void *seen)
{
	strbuf_addf(seen, "(%s", node->name);
}

static void leave(const struct tr2_node *node UNUSED, void *seen)
{
	strbuf_addch(seen, ')');
}

static void check_walk(const struct tr2_node *root, const char *expect)
{
	struct strbuf seen = STRBUF_INIT;

	tr2_walk(root, enter, leave, &seen);
	strbuf_addch(&seen, ' ');
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		strbuf_addstr(&seen, node->name);
	cl_assert_equal_s(seen.buf, expect);
	strbuf_release(&seen);
}

void test_trace2_model__walk_is_depth_first(void)
{
	check_walk(&nodes[0], "(a(b(c)(d))(e)) abcde");
}

void test_trace2_model__walk_stays_below_its_root(void)
{
	check_walk(&nodes[1], "(b(c)(d)) bcd");
	check_walk(&nodes[2], "(c) c");
}

void test_trace2_model__sums_saturate(void)
{
	cl_assert(tr2_sum(TR2_MAX_SUM, TR2_MAX_SUM) == TR2_MAX_SUM);
	cl_assert(tr2_sum(-TR2_MAX_SUM, -TR2_MAX_SUM) == -TR2_MAX_SUM);
	cl_assert_equal_i(tr2_sum(5, -7), -2);
}
