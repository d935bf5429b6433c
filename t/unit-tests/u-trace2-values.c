#include "unit-test.h"
#include "trace2/tree/values.h"

static struct tr2_tree *tree;
static struct tr2_values *values;

void test_trace2_values__initialize(void)
{
	CALLOC_ARRAY(tree, 1);
	CALLOC_ARRAY(values, 1);
}

void test_trace2_values__cleanup(void)
{
	FREE_AND_NULL(tree);
	FREE_AND_NULL(values);
}

static const struct tr2_values_datum *add(const char *value)
{
	tr2_values_add_datum(tree, values, 0, 0, "test", "key", value);
	return &values->data[1];
}

void test_trace2_values__only_plain_integers_are_numbers(void)
{
	cl_assert(add("0")->is_number);
	cl_assert(add("-999999999999999999")->is_number);
	cl_assert(!add("1000000000000000000")->is_number);
	cl_assert(!add("007")->is_number);
	cl_assert(!add("-0")->is_number);
	cl_assert(!add("-")->is_number);
	cl_assert(!add("1x")->is_number);
}

void test_trace2_values__sum_is_exact_or_absent(void)
{
	add("5");
	cl_assert_equal_i(add("-7")->sum, -2);
	for (int i = 0; i < 9; i++)
		cl_assert(add("999999999999999999")->has_sum);
	cl_assert(!add("999999999999999999")->has_sum);
}

void test_trace2_values__changing_text_reuses_its_room(void)
{
	size_t used;

	add("first");
	used = tree->text_len;
	add("other");
	add("last");
	cl_assert_equal_i(tree->text_len, used);
	cl_assert_equal_i(values->data[1].text.len, strlen("\"last\""));
}

void test_trace2_values__last_error_is_kept(void)
{
	for (int i = 0; i < 20; i++)
		tr2_values_add_error(tree, values, 0, i, "oops");
	cl_assert_equal_i(values->errors[TR2_TREE_MAX_ERRORS - 1].time, 19);
	cl_assert_equal_i(tree->dropped[TR2_DROPPED_ERRORS], 4);
}
