#include "unit-test.h"
#include "strbuf.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/text.h"

#define BAD TR2_TREE_REPLACEMENT

static char buf[2 * TR2_TREE_MAX_STRING];
static struct tr2_text text = { .buf = buf, .size = sizeof(buf) - 1 };

static const char *result(void)
{
	cl_assert(!text.overflow);
	buf[text.len] = '\0';
	tr2_text_reset(&text);
	return buf;
}

static const char *string(const char *key, const char *value)
{
	tr2_text_add_string(&text, key, value);
	return result();
}

void test_trace2_text__integers(void)
{
	tr2_text_add_int(&text, 0);
	cl_assert_equal_s(result(), "0");
	tr2_text_add_int(&text, INT64_MIN);
	cl_assert_equal_s(result(), "-9223372036854775808");
}

void test_trace2_text__escapes(void)
{
	cl_assert_equal_s(string(NULL, "a\"b\\c\n\033\177"),
			  "\"a\\\"b\\\\c\\n\\u001b\\u007f\"");
}

void test_trace2_text__encoding(void)
{
	cl_assert_equal_s(string(NULL, "\303\251\360\237\230\200"),
			  "\"\303\251\360\237\230\200\"");
	cl_assert_equal_s(string(NULL, "\351x\377"), "\"" BAD "x" BAD "\"");
	cl_assert_equal_s(string(NULL, "\342\202"), "\"" BAD BAD "\"");
	cl_assert_equal_s(string(NULL, "\300\257"), "\"" BAD BAD "\"");
	cl_assert_equal_s(string(NULL, "\355\240\200"), "\"" BAD BAD BAD "\"");
	cl_assert_equal_s(string(NULL, "\364\220\200\200"),
			  "\"" BAD BAD BAD BAD "\"");
}

void test_trace2_text__long_string_is_cut_between_characters(void)
{
	struct strbuf value = STRBUF_INIT;
	const char *json;

	for (size_t i = 0; i < TR2_TREE_MAX_STRING; i++)
		strbuf_addstr(&value, "\303\251");
	json = string(NULL, value.buf);
	cl_assert(strlen(json) <= TR2_TREE_MAX_STRING);
	cl_assert(ends_with(json, "\303\251" TR2_TREE_ELLIPSIS "\""));
	strbuf_release(&value);
}

void test_trace2_text__argv(void)
{
	const char *argv[] = { "config", "http.extraHeader", "X: y", "next",
			       NULL };

	tr2_text_add_argv(&text, "git", argv, 100);
	cl_assert_equal_s(result(), "[\"git\",\"config\",\"http.extraHeader\","
				    "\"<REDACTED>\",\"next\"]");
	tr2_text_add_argv(&text, NULL, argv, 20);
	cl_assert_equal_s(result(), "[\"config\",\"" TR2_TREE_ELLIPSIS "\"]");
}

__attribute__((format(printf, 1, 2))) static const char *format(const char *fmt,
								...)
{
	static char message[32];
	const char *formatted;
	va_list ap;

	va_start(ap, fmt);
	formatted = tr2_text_format(message, sizeof(message), fmt, ap);
	va_end(ap);
	return formatted;
}

void test_trace2_text__cut_message_leaves_no_half_secret(void)
{
	cl_assert_equal_s(format("at %s", "a:b"), "at a:b");
	cl_assert_equal_s(format("at %s",
				 "https://me:a-rather-long-password@host"),
			  "at https" TR2_TREE_ELLIPSIS);
}

void test_trace2_text__overflow(void)
{
	char small[4];
	struct tr2_text full = TR2_TEXT_INIT(small);

	tr2_text_add_raw(&full, "abc");
	cl_assert(!full.overflow);
	tr2_text_add_raw(&full, "de");
	cl_assert(full.overflow);
	cl_assert_equal_i(full.len, 3);
}
