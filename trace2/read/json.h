#ifndef TR2_READ_JSON_H
#define TR2_READ_JSON_H

#include "strbuf.h"

/*
 * A JSON parser for gigabytes of short lines. It fills one reusable array
 * with a token for each value, in the order of the text, and copies only the
 * rare string that has an escape or a byte outside ASCII.
 */

#define TR2_JSON_MAX_DEPTH  64
#define TR2_JSON_MAX_TOKENS (256 * 1024)
#define TR2_JSON_MAX_WORDS  38

enum tr2_json_type {
	TR2_JSON_NULL,
	TR2_JSON_BOOL,
	TR2_JSON_INTEGER, /* of up to 18 digits */
	TR2_JSON_REAL, /* any other number */
	TR2_JSON_STRING,
	TR2_JSON_ARRAY,
	TR2_JSON_OBJECT, /* its members follow as key, value, key, value */
};

struct tr2_json_token {
	/*
	 * Not NUL-terminated. For a string, its value as valid UTF-8 without
	 * NUL; for anything else, its source.
	 */
	const char *text;
	uint32_t len;

	/* Tokens in this value, itself included. */
	uint32_t size;

	/* An integer, 0 or 1 for a bool, or the millionths of a real. */
	int64_t number;

	enum tr2_json_type type;
};

struct tr2_json {
	struct tr2_json_token *tokens;
	size_t alloc;
	struct strbuf decoded;

	/*
	 * If `keys` is set, parsing an object also does what tr2_json_members()
	 * would, which is faster than doing that afterwards.
	 */
	struct tr2_json_words *keys;
	const struct tr2_json_token *values[TR2_JSON_MAX_WORDS];
};

#define TR2_JSON_INIT                  \
	{                              \
		.decoded = STRBUF_INIT \
	}

void tr2_json_release(struct tr2_json *json);

/*
 * Parse the value at the start of text[0..len), which need not end there.
 * text[len] must be readable, and be NUL or LF. Return NULL if it is not JSON
 * or is over a limit. The tokens last until the next call, and point into
 * `text`.
 */
const struct tr2_json_token *tr2_json_parse(struct tr2_json *json,
					    const char *text, size_t len);

#define tr2_json_for_each(item, array)                               \
	for ((item) = (array) + 1; (item) < (array) + (array)->size; \
	     (item) += (item)->size)

/* The value of `key` is key + 1. */
#define tr2_json_for_each_key(key, object)                            \
	for ((key) = (object) + 1; (key) < (object) + (object)->size; \
	     (key) += 1 + (key)[1].size)

/* Whether `token` is the string `text`. */
bool tr2_json_is(const struct tr2_json_token *token, const char *text);

/* What stands for a member or element that is not there. */
extern const struct tr2_json_token tr2_json_missing;

/* A member of `object`; &tr2_json_missing if it has none or is no object. */
const struct tr2_json_token *tr2_json_get(const struct tr2_json_token *object,
					  const char *key);

/*
 * Finds a word in a fixed list without comparing it with each. Initialize
 * with the list, whose first entry is not used.
 */
struct tr2_json_words {
	const char (*words)[16];
	unsigned char nr;
	bool ready;
	unsigned char slots[256], lens[TR2_JSON_MAX_WORDS];
	unsigned char followers[TR2_JSON_MAX_WORDS][2];
	struct tr2_json_pattern {
		uint64_t want[2], mask[2];
	} patterns[TR2_JSON_MAX_WORDS];
	uint64_t prints[TR2_JSON_MAX_WORDS];
	const struct tr2_json_token *missing[TR2_JSON_MAX_WORDS];
};

#define TR2_JSON_WORDS_INIT(list)                               \
	{                                                       \
		.words = (list),                                \
		.nr = ARRAY_SIZE(list) +                        \
		      BUILD_ASSERT_OR_ZERO(ARRAY_SIZE(list) <=  \
					   TR2_JSON_MAX_WORDS), \
	}

/* The index of the string `token` in the list, or 0. */
unsigned tr2_json_word(struct tr2_json_words *words,
		       const struct tr2_json_token *token);

/* Set values[i] to the member of `object` whose key is word i, or "missing". */
void tr2_json_members(struct tr2_json_words *keys,
		      const struct tr2_json_token *object,
		      const struct tr2_json_token **values);

/* Append text, with U+FFFD for NUL and for each byte that is not UTF-8. */
void tr2_json_add_utf8(struct strbuf *out, const char *text, size_t len);

/* Append one code point as UTF-8; U+FFFD for 0 or half a surrogate pair. */
void tr2_json_add_code_point(struct strbuf *out, uint32_t c);

#endif /* TR2_READ_JSON_H */
