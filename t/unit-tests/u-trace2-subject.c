#include "unit-test.h"
#include "hash.h"
#include "strbuf.h"
#include "trace2/tr2_rate.h"
#include "trace2/tr2_subject_paths.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/subjects.h"

#if !TR2_CAN_SAMPLE
/* Every test is skipped, but must still link. */
#define tr2_subjects_sample(stack, call, periods) ((void)(periods))
#define tr2_subjects_write(out, call_numbers)	  ((void)(call_numbers))
#define tr2_subjects_clear()			  ((void)0)
#define tr2_subjects_rename			  NULL
#endif

static struct tr2_subject_stack stack;
static struct tr2_subject_hooks old_hooks;
static const struct object_id oid = { .hash = { 0xab }, .algo = GIT_HASH_SHA1 };
#define OID "ab00000000000000000000000000000000000000"

static struct tr2_subject_stack *own_stack(void)
{
	return &stack;
}

void test_trace2_subject__initialize(void)
{
	old_hooks = tr2_subject_hooks;
	if (!TR2_CAN_SAMPLE)
		cl_skip();
	tr2_subject_hooks.own_stack = own_stack;
	tr2_subject_hooks.rename = tr2_subjects_rename;
	stack.current = 0;
	tr2_subjects_clear();
}

void test_trace2_subject__cleanup(void)
{
	tr2_subject_hooks = old_hooks;
}

static void tick(unsigned int times)
{
	while (times--)
		tr2_subjects_sample(&stack, 0, 1);
}

/* Compare the rows of the ticks so far, and forget them. */
static void check_rows(const char *rows)
{
	static const uint16_t call_numbers[] = { 7 };
	char buf[1024];
	struct tr2_text out = TR2_TEXT_INIT(buf);
	char *expect = *rows ? xstrfmt("{\"subjects\":[%s]", rows) : xstrdup("{");

	tr2_text_add_raw(&out, "{");
	tr2_subjects_write(&out, call_numbers);
	tr2_text_add(&out, "", 1);
	tr2_subjects_clear();
	cl_assert_equal_s(expect, buf);
	free(expect);
}

static void work_on(const char *path, unsigned int ticks)
{
	TRACE2_SUBJECT(subject);

	trace2_subject_path(&subject, path);
	tick(ticks);
}

void test_trace2_subject__outer_one_comes_back(void)
{
	{
		TRACE2_SUBJECT(subject);

		trace2_subject_ref(&subject, "refs/heads/main");
		work_on("a.c", 1);
		tick(2);
		work_on(NULL, 4);
	}
	tick(8);
	check_rows("[7,\"path\",\"a.c\",1],[7,\"ref\",\"refs/heads/main\",6]");
}

void test_trace2_subject__string_may_be_freed(void)
{
	TRACE2_SUBJECT(subject);
	char *path = xstrdup("gone");

	trace2_subject_path(&subject, path);
	*path = 'x';
	free(path);
	tick(1);
	check_rows("[7,\"path\",\"gone\",1]");
}

void test_trace2_subject__folders_end_in_a_slash(void)
{
	TRACE2_SUBJECT(subject);

	trace2_subject_folder(&subject, "", 0);
	tick(1);
	trace2_subject_folder(&subject, "a/bc", 3);
	tick(1);
	work_on("d/", 1);
	check_rows("[7,\"folder\",\"./\",1],[7,\"folder\",\"a/b/\",1],"
		   "[7,\"folder\",\"d/\",1]");
}

static void descend(struct strbuf *path, int levels)
{
	TRACE2_SUBJECT(subject);

	strbuf_addstr(path, "d/");
	trace2_subject_folder(&subject, path->buf, path->len);
	if (levels)
		descend(path, levels - 1);
	else
		work_on("leaf", 1);
}

void test_trace2_subject__deep_folders_leave_room(void)
{
	struct strbuf path = STRBUF_INIT;

	descend(&path, 500);
	check_rows("[7,\"path\",\"leaf\",1]");
	strbuf_release(&path);
}

static void nest_long_names(char letter)
{
	TRACE2_SUBJECT(subject);
	char *path = xstrfmt("%c/%0300d", letter, 0);

	trace2_subject_path(&subject, path);
	free(path);
	if (letter < 'z')
		nest_long_names(letter + 1);
	else
		tick(1);
}

void test_trace2_subject__long_ones_are_cut_and_cannot_overflow(void)
{
	nest_long_names('a');
	check_rows("[7,\"path\",\"d/" TR2_TREE_ELLIPSIS "\",1]");
}

void test_trace2_subject__secrets_are_redacted(void)
{
	work_on("https://me:hunter2@example.com/x", 1);
	check_rows("[7,\"path\",\"https://<REDACTED>@example.com/x\",1]");
}

void test_trace2_subject__shares_survive_thinning(void)
{
	for (int i = 0; i < 3 * 1024; i++)
		work_on("first", 1);
	work_on("second", 1024);
	check_rows("[7,\"path\",\"first\",3072],[7,\"path\",\"second\",1024]");
}

void test_trace2_subject__a_late_tick_counts_like_the_others(void)
{
	TRACE2_SUBJECT(subject);

	work_on("often", 3);
	trace2_subject_path(&subject, "once");
	tr2_subjects_sample(&stack, 0, 17);
	check_rows("[7,\"path\",\"often\",15],[7,\"path\",\"once\",5]");
}

void test_trace2_subject__new_objects_get_their_id_later(void)
{
	TRACE2_SUBJECT(subject);

	trace2_subject_new_object(&subject, 100);
	tick(1);
	trace2_subject_identify(&subject, &oid);
	check_rows("");

	trace2_subject_new_object(&subject, 1000000);
	tick(1); /* This one is never identified. */
	trace2_subject_new_object(&subject, 1000000);
	tick(2);
	trace2_subject_identify(&subject, &oid);
	check_rows("[7,\"object\",\"" OID "\",2]");
}

void test_trace2_subject__paths_of_objects_are_kept_within_bounds(void)
{
	static const size_t numbers[] = { 0, 1, 2, 5000, 1 << 20 };
	TRACE2_SUBJECT(subject);

	trace2_subject_keep_path(0, "a", false);
	trace2_subject_keep_path(2, "a", true);
	trace2_subject_keep_path(5000, "a", false);
	trace2_subject_keep_path(1 << 20, "too-late", false);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		trace2_subject_kept_path(&subject, numbers[i], &oid);
		tick(1);
	}
	check_rows("[7,\"path\",\"a\",2],[7,\"object\",\"" OID "\",2],"
		   "[7,\"folder\",\"a/\",1]");
}
