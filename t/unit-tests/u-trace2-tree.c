#include "unit-test.h"
#include "trace2/tree/tree.h"

static struct tr2_tree *tree;

void test_trace2_tree__initialize(void)
{
	CALLOC_ARRAY(tree, 1);
}

void test_trace2_tree__cleanup(void)
{
	FREE_AND_NULL(tree);
}

static struct tr2_tree_time at(uint64_t wall)
{
	struct tr2_tree_time time = { .wall = wall, .cpu = 2 * wall };

	return time;
}

static void enter(const char *label, uint64_t now)
{
	tr2_tree_enter(tree, &tree->main, "test", label, NULL, at(now));
}

static void leave(const char *label, uint64_t now)
{
	tr2_tree_leave(tree, &tree->main, "test", label, at(now));
}

static void region(const char *label, uint64_t start, uint64_t end)
{
	enter(label, start);
	leave(label, end);
}

void test_trace2_tree__repeats_fold_though_not_adjacent(void)
{
	const struct tr2_tree_node *node;

	region("a", 10, 15);
	region("b", 20, 21);
	region("a", 30, 32);
	region("a", 40, 49);
	cl_assert_equal_i(tree->nr_nodes, 2);
	node = &tree->nodes[1];
	cl_assert_equal_i(node->count, 3);
	cl_assert_equal_i(node->wall, 16);
	cl_assert_equal_i(node->cpu, 32);
	cl_assert_equal_i(node->min, 2);
	cl_assert_equal_i(node->max, 9);
	cl_assert_equal_i(node->start, 10);
	cl_assert_equal_i(node->end, 49);
}

void test_trace2_tree__leaked_region_spares_the_outer_ones(void)
{
	enter("outer", 0);
	enter("leaked", 5);
	leave("outer", 20);
	cl_assert_equal_i(tree->main.depth, 0);
	cl_assert_equal_i(tree->nodes[1].wall, 20);
	cl_assert_equal_i(tree->nodes[1].unfinished, 0);
	cl_assert_equal_i(tree->nodes[2].wall, 15);
	cl_assert_equal_i(tree->nodes[2].unfinished, 1);
}

void test_trace2_tree__misnamed_and_surplus_leaves(void)
{
	enter("one", 0);
	leave("other", 7);
	leave("surplus", 9);
	cl_assert_equal_i(tree->main.depth, 0);
	cl_assert_equal_i(tree->nodes[1].wall, 7);
	cl_assert_equal_i(tree->nodes[1].unfinished, 0);
}

void test_trace2_tree__too_deep(void)
{
	for (int i = 0; i < TR2_TREE_MAX_DEPTH + 3; i++)
		enter("deep", i);
	for (int i = 0; i < TR2_TREE_MAX_DEPTH + 3; i++)
		leave("deep", 100 + i);
	cl_assert_equal_i(tree->dropped[TR2_DROPPED_REGIONS], 3);
	cl_assert_equal_i(tree->nodes[1].wall, 100 + TR2_TREE_MAX_DEPTH + 2);
}

void test_trace2_tree__children_overlap(void)
{
	const char *argv[] = { "true", NULL };

	tr2_tree_child_start(tree, 0, 0, "?", NULL, argv, 1);
	tr2_tree_child_start(tree, 0, 1, "?", NULL, argv, 2);
	tr2_tree_child_end(tree, 0, 100, 0, NULL, at(10));
	tr2_tree_child_end(tree, 1, 101, 3, NULL, at(30));
	cl_assert_equal_i(tree->nodes[1].wall, 9);
	cl_assert_equal_i(tree->nodes[2].wall, 28);
	cl_assert_equal_i(tree->nodes[2].code, 3);
}

static int64_t cpu_at_50(const struct tr2_tree_thread *thread UNUSED)
{
	return at(50).cpu;
}

void test_trace2_tree__parts_count_nothing_twice(void)
{
	region("done", 0, 5);
	enter("going", 10);
	tr2_tree_stop(tree, 50, cpu_at_50);
	cl_assert_equal_i(tree->nodes[2].wall, 40);
	cl_assert_equal_i(tree->nodes[2].unfinished, 1);

	tr2_tree_resume(tree, at(50));
	leave("going", 57);
	cl_assert_equal_i(tree->nr_nodes, 1);
	cl_assert_equal_i(tree->nodes[1].count, 0);
	cl_assert_equal_i(tree->nodes[1].wall, 7);
	cl_assert_equal_i(tree->nodes[1].unfinished, 0);
}
