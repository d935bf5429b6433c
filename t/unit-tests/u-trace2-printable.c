#include "unit-test.h"
#include "strbuf.h"
#include "trace2/export/escape.h"

/* Text is scanned in words, so try each place in one, and after the last. */
static void check(const char *character, const char *shown)
{
	for (int before = 0; before < 20; before++) {
		char *text = xstrfmt("%*s%s%*s", before, "", character,
				     20 - before, "");
		char *expect = xstrfmt("%*s%s%*s", before, "", shown,
				       20 - before, "");
		struct strbuf actual = STRBUF_INIT;

		tr2_escape_text(&actual, text);
		cl_assert_equal_s(actual.buf, expect);
		strbuf_release(&actual);
		free(expect);
		free(text);
	}
}

void test_trace2_printable__control_characters_are_spelled_out(void)
{
	check("\n", "\\n");
	check("\x01", "\\x01");
	check("\x1f", "\\x1f");
	check("\x7f", "\\x7f");
	check("\xc2\x9b", "\\u009b");
	check("\xe2\x80\xae", "\\u202e");
}

void test_trace2_printable__other_characters_are_kept(void)
{
	check("~", "~");
	check("\xc3\xa9", "\xc3\xa9");
	check("\xe2\x80\xa6", "\xe2\x80\xa6");
}
