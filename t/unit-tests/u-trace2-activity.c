#include "unit-test.h"
#include "strbuf.h"
#include "strmap.h"
#include "trace2/analyze/account.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/subjects.h"

#define for_each_row(row)                                                           \
	for (size_t table = 0; tr2_activity_tables[table]; table++)                 \
		for (const struct tr2_activity *(row) = tr2_activity_tables[table]; \
		     (row)->name; (row)++)

void test_trace2_activity__names_are_plain_and_differ(void)
{
	struct strset names = STRSET_INIT;

	strset_add(&names, tr2_activity_other.name);
	for_each_row(row)
	{
		cl_assert_(strset_add(&names, row->name), row->name);
		cl_assert_(!row->name[strspn(row->name, "abcdefghijklmnopqrstuvwxyz-")],
			   row->name);
		cl_assert_(row->title != NULL, row->name);
	}
	cl_assert(strset_get_size(&names) <= TR2_ACCOUNT_MAX);
	strset_clear(&names);
}

void test_trace2_activity__every_role_has_a_row(void)
{
	for (size_t i = 0; i < TR2_ROLE_NR; i++)
		cl_assert(tr2_activities_of_roles[i].name != NULL);
}

static bool is_cause(const char *name)
{
	for (size_t i = 0; i < TR2_CAUSES_NR; i++)
		if (!strcmp(tr2_causes[i]->name, name))
			return true;
	return false;
}

void test_trace2_activity__causes_exist(void)
{
	for_each_row(row) for (const char *const *cause = row->causes; cause && *cause; cause++)
		cl_assert_(is_cause(*cause), *cause);
}

static void check_stack(const char *const *stack, const char *why, const char *how)
{
	struct tr2_doing doing = { 0 };

	for (; *stack; stack++)
		if (strchr(*stack, '/'))
			tr2_doing_region(&doing, *stack);
		else
			tr2_doing_function(&doing, *stack);
	cl_assert_equal_s(doing.why ? doing.why->name : NULL, why);
	cl_assert_equal_s(doing.how ? doing.how->name : NULL, how);
}

void test_trace2_activity__the_outermost_decisive_frame_says_why(void)
{
	check_stack(TR2_LIST("index/refresh", "ce_compare_data", "index_fd",
			     "git_hash_update"),
		    "reread-files", "hashing");
	check_stack(TR2_LIST("add/update", "index_fd", "git_deflate"), "add-files",
		    "compressing");
	check_stack(TR2_LIST("try_to_follow_renames", "diffcore_rename"),
		    "follow-renames", NULL);
}

void test_trace2_activity__a_general_frame_yields_to_one_within(void)
{
	check_stack(TR2_LIST("log/walk", "main"), "walk-history", NULL);
	check_stack(TR2_LIST("log/walk", "log_tree_diff"), "compare-trees", NULL);
	check_stack(TR2_LIST("log/walk", "log_tree_diff", "diffcore_pickaxe",
			     "odb_read_object", "unpack_entry", "git_inflate"),
		    "search-diffs", "inflating");
}

void test_trace2_activity__a_last_resort_counts_only_alone(void)
{
	check_stack(TR2_LIST("main", "odb_read_object"), "read-objects", NULL);
	check_stack(TR2_LIST("blame/assign", "odb_read_object"), "blame", NULL);
	check_stack(TR2_LIST("main", "no/such"), NULL, NULL);
}

void test_trace2_activity__variants_of_a_function_count_as_it(void)
{
	check_stack(TR2_LIST("ce_compare_data.isra.0"), "reread-files", NULL);
	check_stack(TR2_LIST("ce_compare_data_too"), NULL, NULL);
}

/* Each of `names` has taken a tenth of a second, in an activity of one. */
static void check_subjects(const char *const *names, const char *expect)
{
	struct tr2_ledger_entry entry = { .us = 1000000 };
	struct strbuf actual = STRBUF_INIT;
	struct tr2_subjects subjects;

	for (; *names; names++)
		tr2_tally_add(&entry.subjects, *names, 100000);
	tr2_tally_sort(&entry.subjects);
	subjects = tr2_subjects_of(&entry);
	for (size_t i = 0; i < subjects.nr; i++)
		strbuf_addf(&actual, "%s %.0f;", subjects.items[i].name,
			    100 * subjects.items[i].share);
	cl_assert_equal_s(actual.buf, expect);
	strbuf_release(&actual);
	tr2_subjects_release(&subjects);
	tr2_tally_release(&entry.subjects);
}

void test_trace2_activity__subjects_are_grouped_if_none_stands_out(void)
{
	check_subjects(TR2_LIST("a/x.c", "a/x.c", "a/x.c", "a/x.c", "a/x.c", "a/y.c"),
		       "a/x.c 50;");
	check_subjects(TR2_LIST("o/d/1", "o/d/2", "o/d/3", "o/d/4", "o/d/5", "x"),
		       "o/d/ 50;");
	check_subjects(TR2_LIST("o/d/1", "o/d/2", "o/d/3", "o/d/4", "o/d/5", "o/1",
				"o/2"),
		       "o/ 70;");
	check_subjects(TR2_LIST("1.bin", "a/2.bin", "b/3.bin", "4.bin", "4.bin"),
		       "*.bin 50;4.bin 20;");
	check_subjects(TR2_LIST("v1.0", "v2.0", "v3.0", "v4.0", "v5.0"), "");
}

void test_trace2_activity__a_tally_keeps_what_matters_in_bounded_memory(void)
{
	struct tr2_tally tally = { 0 };
	char name[16];

	for (int i = 0; i < 20 * TR2_TALLY_MAX; i++) {
		xsnprintf(name, sizeof(name), "%d", i);
		tr2_tally_add(&tally, name, 1);
		if (i >= 10 * TR2_TALLY_MAX)
			tr2_tally_add(&tally, "late", 1);
		cl_assert(tally.nr <= TR2_TALLY_MAX);
	}
	tr2_tally_sort(&tally);
	cl_assert_equal_s(tally.items[0]->name, "late");
	cl_assert(tally.items[0]->us > 9 * TR2_TALLY_MAX);
	cl_assert_equal_i((int)tally.total_us, 30 * TR2_TALLY_MAX);
	tr2_tally_release(&tally);
}
