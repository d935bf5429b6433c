#include "unit-test.h"
#include "trace2/read/json.h"

static struct tr2_json json = TR2_JSON_INIT;

void test_trace2_json__cleanup(void)
{
	tr2_json_release(&json);
}

static const struct tr2_json_token *parse(const char *text)
{
	return tr2_json_parse(&json, text, strlen(text));
}

static void check_number(const char *text, enum tr2_json_type type,
			 int64_t number)
{
	const struct tr2_json_token *token = parse(text);

	cl_assert_(token && token->type == type && token->number == number,
		   text);
}

void test_trace2_json__numbers(void)
{
	check_number("0", TR2_JSON_INTEGER, 0);
	check_number("-12", TR2_JSON_INTEGER, -12);
	check_number("999999999999999999", TR2_JSON_INTEGER,
		     999999999999999999);
	check_number("12.0", TR2_JSON_INTEGER, 12);
	check_number("0.000472", TR2_JSON_REAL, 472);
	check_number("1.5", TR2_JSON_REAL, 1500000);
	check_number("1.5e-05", TR2_JSON_REAL, 15);
	check_number("-1e999", TR2_JSON_REAL, -1000000000000000000);
	check_number("99999999999999999999", TR2_JSON_REAL,
		     1000000000000000000);
}

void test_trace2_json__strings_become_utf8(void)
{
	static const char *const cases[][2] = {
		{ "\"\\\"\\\\\\/\\n\\u00e9\"", "\"\\/\n\xc3\xa9" },
		{ "\"\\ud83d\\ude00 \xf0\x9f\x98\x80\"",
		  "\xf0\x9f\x98\x80 \xf0\x9f\x98\x80" },
		{ "\"\\ud83d.\\u0000\"", "\xef\xbf\xbd.\xef\xbf\xbd" },
		{ "\"\xe9.\xc0\x80\"",
		  "\xef\xbf\xbd.\xef\xbf\xbd\xef\xbf\xbd" },
		{ "\"a long way to the first\\tescape, and on\"",
		  "a long way to the first\tescape, and on" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		cl_assert(tr2_json_is(parse(cases[i][0]), cases[i][1]));
}

void test_trace2_json__members(void)
{
	static const char names[][16] = { "", "b", "long_one_name",
					  "long_two_name" };
	struct tr2_json_words keys = TR2_JSON_WORDS_INIT(names);
	const struct tr2_json_token *values[ARRAY_SIZE(names)];
	const struct tr2_json_token *object = parse(
		"{ \"a\" : [1, {\"b\":2}, []], \"long_two_name\":true,\"b\":3 } rest");

	cl_assert_equal_i(object->len, 54);
	cl_assert_equal_i(tr2_json_get(object, "a")->size, 6);
	tr2_json_members(&keys, object, values);
	cl_assert_equal_i(values[1]->number, 3);
	cl_assert(values[2] == &tr2_json_missing);
	cl_assert_equal_i(values[3]->type, TR2_JSON_BOOL);

	json.keys = &keys;
	parse("{\"long_one_name\":0,\"long_two_name\":0,\"long_one_name\":0}");
	parse("{\"long_two_name\":1,\"long_one_namex\":2,\"b\" :3,\"a\":{\"b\":4}}");
	json.keys = NULL;
	cl_assert_equal_i(json.values[1]->number, 3);
	cl_assert(json.values[2] == &tr2_json_missing);
	cl_assert_equal_i(json.values[3]->number, 1);
}

void test_trace2_json__malformed(void)
{
	static const char *const cases[] = {
		"",
		"{",
		"[1,]",
		"[1}",
		"{\"a\"}",
		"{\"a\":1,}",
		"{1:2}",
		"[1 2]",
		"\"a",
		"\"\\x\"",
		"\"\\u12\"",
		"\"\t\"",
		"-",
		"nul",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		cl_assert_(!parse(cases[i]), cases[i]);
}

void test_trace2_json__limits(void)
{
	struct strbuf text = STRBUF_INIT;

	strbuf_addchars(&text, '[', TR2_JSON_MAX_DEPTH + 1);
	strbuf_addchars(&text, ']', TR2_JSON_MAX_DEPTH + 1);
	cl_assert(!parse(text.buf));
	cl_assert(parse(text.buf + 1) != NULL);

	strbuf_setlen(&text, 1);
	for (size_t i = 0; i < TR2_JSON_MAX_TOKENS; i++)
		strbuf_addstr(&text, "0,");
	strbuf_addstr(&text, "0]");
	cl_assert(!parse(text.buf));
	strbuf_release(&text);
}
