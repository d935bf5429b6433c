#include "git-compat-util.h"
#include "hex-ll.h"
#include "trace2/read/json.h"
#include "trace2/tr2_tree_format.h"

#if defined(__SSE2__) && defined(__GNUC__)
#include <emmintrin.h>
#endif

const struct tr2_json_token tr2_json_missing = { .text = "", .size = 1 };

void tr2_json_release(struct tr2_json *json)
{
	FREE_AND_NULL(json->tokens);
	json->alloc = 0;
	strbuf_release(&json->decoded);
}

void tr2_json_add_code_point(struct strbuf *out, uint32_t c)
{
	char bytes[4];
	size_t len;

	if (!c || (c >= 0xd800 && c < 0xe000))
		c = 0xfffd;
	len = 1 + (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
	for (size_t i = len - 1; i; i--, c >>= 6)
		bytes[i] = 0x80 | (c & 0x3f);
	bytes[0] = len == 1 ? c : (0xf00 >> len) | c;
	strbuf_add(out, bytes, len);
}

/* Append the character at `p`, and return how many bytes it had. */
static size_t add_char(struct strbuf *out, const char *p, const char *limit)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint32_t c = (unsigned char)*p;
	size_t len = c < 0xc0 ? 1 : 2 + (c >= 0xe0) + (c >= 0xf0), i = 1;
	bool valid = c < 0x80;

	if (len > 1 && c < 0xf8) {
		c &= 0x7f >> len;
		while (i < len && p + i < limit && (p[i] & 0xc0) == 0x80)
			c = c << 6 | (p[i++] & 0x3f);
		valid = i == len && c >= least[len] && c <= 0x10ffff &&
			(c < 0xd800 || c >= 0xe000);
	}
	tr2_json_add_code_point(out, valid ? c : 0);
	return valid ? len : 1;
}

void tr2_json_add_utf8(struct strbuf *out, const char *text, size_t len)
{
	const char *limit = text + len;

	while (text < limit) {
		const char *ascii = text;

		while (text < limit && (signed char)*text > 0)
			text++;
		strbuf_add(out, ascii, text - ascii);
		if (text < limit)
			text += add_char(out, text, limit);
	}
}

/* The value of "\uXXXX", or -1. */
static int32_t parse_unit(const char *p)
{
	int32_t unit = 0;

	if (p[0] != '\\' || p[1] != 'u')
		return -1;
	for (int i = 2; i < 6; i++) {
		if (hexval(p[i]) > 15)
			return -1;
		unit = unit << 4 | hexval(p[i]);
	}
	return unit;
}

/* Skip to a quote, a backslash, a control character or a non-ASCII byte. */
static inline const char *skip_plain(const char *p, const char *limit)
{
#if defined(__SSE2__) && defined(__GNUC__)
	for (; limit - p >= 15; p += 16) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)p);

		/* The xor puts the quote right after the control characters. */
		unsigned special = _mm_movemask_epi8(_mm_or_si128(
			_mm_cmplt_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(2)),
				       _mm_set1_epi8(' ' + 1)),
			_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));

		if (special)
			return p + __builtin_ctz(special);
	}
#else
	for (const uint64_t ones = 0x0101010101010101; limit - p >= 8; p += 8) {
		uint64_t word;

		memcpy(&word, p, sizeof(word));
		if ((((word ^ ones * 2) - ones * (' ' + 1)) |
		     ((word ^ ones * '\\') - ones) | word) &
		    ones * 0x80)
			break;
	}
#endif
	while ((signed char)*p >= ' ' && *p != '"' && *p != '\\')
		p++;
	return p;
}

/* Decode the string at token->text, and return its closing quote. */
static const char *decode_string(struct strbuf *out,
				 struct tr2_json_token *token,
				 const char *limit)
{
	static const char escapes[] = "\"\\/bfnrt",
			  meanings[] = "\"\\/\b\f\n\r\t";
	const char *p = token->text;
	size_t start = out->len;

	/* Earlier tokens point into the buffer, so it must never move. */
	if (!start)
		strbuf_grow(out,
			    st_mult(limit - p, strlen(TR2_TREE_REPLACEMENT)));

	for (;;) {
		const char *plain = p, *escape;
		int32_t unit, low;

		p = skip_plain(p, limit);
		strbuf_add(out, plain, p - plain);
		if (*p == '"')
			break;
		if ((unsigned char)*p < ' ')
			return NULL;
		if (*p != '\\') {
			p += add_char(out, p, limit);
			continue;
		}
		escape = memchr(escapes, p[1], sizeof(escapes) - 1);
		if (escape) {
			strbuf_add(out, meanings + (escape - escapes), 1);
			p += 2;
			continue;
		}
		unit = parse_unit(p);
		if (unit < 0)
			return NULL;
		p += 6;
		low = parse_unit(p);
		if (unit >> 10 == 0x36 && low >= 0xdc00 && low < 0xe000) {
			unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
			p += 6;
		}
		tr2_json_add_code_point(out, unit);
	}
	token->text = out->buf + start;
	token->len = out->len - start;
	return p;
}

static inline bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

static inline const char *add_digits(const char *p, int64_t *number)
{
	uint64_t value = *number;

	for (unsigned digit; (digit = (unsigned char)*p - '0') < 10; p++)
		value = value * 10 + digit;
	*number = value;
	return p;
}

/* Anything but a string, a container or a plain natural number. */
static const char *parse_scalar(struct tr2_json_token *token)
{
	const char *p = token->text, *digits, *point;
	bool negative = *p == '-';
	char *end;
	double value;

	if (isalpha(*p)) {
		token->type = *p == 'n' ? TR2_JSON_NULL : TR2_JSON_BOOL;
		token->number = *p == 't';
		return skip_prefix(p,
				   *p == 'n' ? "null" :
					       (*p == 't' ? "true" : "false"),
				   &p) ?
			       p :
			       NULL;
	}

	token->number = 0;
	digits = p + negative;
	p = point = add_digits(digits, &token->number);
	if (p == digits)
		return NULL;
	if (*p == '.' && p[1] == '0' && !is_digit(p[2]) && (p[2] | 0x20) != 'e')
		point = p += 2; /* some tools write every number so */
	else if (*p == '.')
		p = add_digits(p + 1, &token->number);
	token->type = p == point ? TR2_JSON_INTEGER : TR2_JSON_REAL;

	/* Git writes times with six decimals. */
	if ((p == point || p - point == 7) &&
	    p - digits <= TR2_TREE_MAX_DIGITS && (*p | 0x20) != 'e') {
		token->number = negative ? -token->number : token->number;
		return p;
	}
	value = strtod(digits, &end) * 1e6 + 0.5;
	token->type = TR2_JSON_REAL;
	token->number = (value < 1e18 ? value : 1e18) * (negative ? -1 : 1);
	return end;
}

static inline const char *parse_string(struct tr2_json *json,
				       struct tr2_json_token *token,
				       const char *p, const char *limit)
{
	const char *end = skip_plain(++p, limit);

	token->text = p;
	token->len = end - p;
	token->size = 1;
	token->type = TR2_JSON_STRING;
	return *end == '"' ? end : decode_string(&json->decoded, token, limit);
}

/* Together with the length, this is all of a word of up to 8 bytes. */
static inline uint64_t fingerprint(const char *text, size_t len)
{
	uint32_t head, tail;

	if (len < sizeof(head))
		return len ? (unsigned char)text[0] |
				       (unsigned char)text[len / 2] << 8 |
				       (unsigned char)text[len - 1] << 16 :
			     0;
	memcpy(&head, text, sizeof(head));
	memcpy(&tail, text + len - sizeof(tail), sizeof(tail));
	return (uint64_t)head << 32 | tail;
}

static inline unsigned char first_slot(uint64_t print)
{
	return print * 0x9e3779b97f4a7c15 >> 56;
}

static void index_words(struct tr2_json_words *words)
{
	for (unsigned i = 1; i < words->nr; i++) {
		struct tr2_json_pattern *pattern = &words->patterns[i];
		char *want = (char *)pattern->want;
		unsigned char slot;

		words->lens[i] = strlen(words->words[i]);
		words->prints[i] = fingerprint(words->words[i], words->lens[i]);
		for (slot = first_slot(words->prints[i]); words->slots[slot];)
			slot++;
		words->slots[slot] = i;

		if (words->lens[i] + 2u > sizeof(pattern->want))
			continue;
		memcpy(want, words->words[i], words->lens[i]);
		want[words->lens[i]] = '"';
		want[words->lens[i] + 1] = ':';
		memset(pattern->mask, 0xff, words->lens[i] + 2);
	}
	for (unsigned i = 0; i < TR2_JSON_MAX_WORDS; i++)
		words->missing[i] = &tr2_json_missing;
	words->ready = true;
}

static inline unsigned find_word(const struct tr2_json_words *words,
				 const char *text, size_t len)
{
	uint64_t print = fingerprint(text, len);
	unsigned i;

	for (unsigned char slot = first_slot(print); (i = words->slots[slot]);
	     slot++)
		if (words->prints[i] == print && words->lens[i] == len &&
		    (len <= 8 || !memcmp(words->words[i], text, len)))
			break;
	return i;
}

/*
 * Lines repeat their keys in much the same order. Return the key at `p` if it
 * is one of the two that last came after `previous`, and else 0.
 */
static inline unsigned guess_key(const struct tr2_json_words *keys,
				 unsigned previous, const char *p,
				 const char *limit)
{
	uint64_t bytes[2];

	if (limit - p < (ptrdiff_t)sizeof(bytes))
		return 0;
	memcpy(bytes, p, sizeof(bytes));
	for (size_t i = 0; i < ARRAY_SIZE(*keys->followers); i++) {
		unsigned word = keys->followers[previous][i];
		const struct tr2_json_pattern *pattern = &keys->patterns[word];

		if ((bytes[0] & pattern->mask[0]) == pattern->want[0] &&
		    (bytes[1] & pattern->mask[1]) == pattern->want[1])
			return word;
	}
	return 0;
}

static unsigned learn_key(struct tr2_json_words *keys, unsigned previous,
			  const struct tr2_json_token *key)
{
	unsigned word = find_word(keys, key->text, key->len);
	unsigned char *followers = keys->followers[previous];

	if (word != followers[0] && keys->patterns[word].mask[0]) {
		followers[1] = followers[0];
		followers[0] = word;
	}
	return word;
}

static bool is_space(const char *p, const char *limit)
{
	return isspace(*p) && p < limit;
}

/*
 * Most of the time of reading a trace is spent here. Hence the jumps, and that
 * each step looks for white space only when it does not find what it expects.
 */
static struct tr2_json_token *tokenize(struct tr2_json *json, const char *p,
				       const char *limit, bool *full)
{
	struct tr2_json_words *keys = json->keys;
	struct tr2_json_token *open[TR2_JSON_MAX_DEPTH], **top = open;
	struct tr2_json_token *token = json->tokens,
			      *last = token + json->alloc - 2;
	char closer = 0;
	unsigned word = 0, guess;

	json->decoded.len = 0;
	if (keys)
		memcpy(json->values, keys->missing, sizeof(json->values));
	goto value;

key:
	for (; *p != '"'; p++)
		if (!is_space(p, limit))
			return NULL;
	guess = keys && top == open + 1 ? guess_key(keys, word, p + 1, limit) :
					  0;
	if (guess) {
		word = guess;
		token->text = p + 1;
		token->len = keys->lens[word];
		token->size = 1;
		token->type = TR2_JSON_STRING;
		p += token->len + 3;
		json->values[word] = ++token;
		goto value;
	}
	p = parse_string(json, token++, p, limit);
	if (!p)
		return NULL;
	if (keys && top == open + 1) {
		word = learn_key(keys, word, token - 1);
		json->values[word] = token;
	}
	while (*++p != ':')
		if (!is_space(p, limit))
			return NULL;
	p++;

value:
	if (token >= last) {
		*full = true;
		return NULL;
	}
	if (*p == '"') {
		p = parse_string(json, token++, p, limit);
		if (!p)
			return NULL;
		p++;
		goto after_value;
	}
	token->text = p;
	token->size = 1;
	if (is_digit(*p)) {
		int64_t number = 0;
		const char *end = add_digits(p, &number);

		if (*end == ',' && end - p <= TR2_TREE_MAX_DIGITS && closer) {
			token->type = TR2_JSON_INTEGER;
			token->number = number;
			token++->len = end - p;
			p = end;
			goto comma;
		}
	} else if ((*p | 0x20) == '{') {
		if (top == open + TR2_JSON_MAX_DEPTH)
			return NULL;
		token->type = *p == '{' ? TR2_JSON_OBJECT : TR2_JSON_ARRAY;
		*top++ = token++;
		closer = *p++ + 2;
		while (is_space(p, limit))
			p++;
		if (*p != closer)
			goto element;
		goto after_value;
	} else if (is_space(p, limit)) {
		p++;
		goto value;
	}
	p = parse_scalar(token);
	if (!p)
		return NULL;
	token->len = p - token->text;
	token++;

after_value:
	for (; closer && *p != ','; p++) {
		if (*p == closer) {
			struct tr2_json_token *container = *--top;

			container->size = token - container;
			container->len = p + 1 - container->text;
			closer = top == open ? 0 : *top[-1]->text + 2;
		} else if (!is_space(p, limit)) {
			return NULL;
		}
	}
	if (!closer)
		return json->tokens;
comma:
	p++;
element:
	if (closer == '}')
		goto key;
	goto value;
}

const struct tr2_json_token *tr2_json_parse(struct tr2_json *json,
					    const char *text, size_t len)
{
	bool full = !json->alloc;
	const struct tr2_json_token *tokens;

	if (json->keys && !json->keys->ready)
		index_words(json->keys);
	do {
		if (full) {
			if (json->alloc >= TR2_JSON_MAX_TOKENS)
				return NULL;
			json->alloc = json->alloc ? 2 * json->alloc : 256;
			REALLOC_ARRAY(json->tokens, json->alloc);
			full = false;
		}
		tokens = tokenize(json, text, text + len, &full);
	} while (full);
	return tokens;
}

bool tr2_json_is(const struct tr2_json_token *token, const char *text)
{
	return token->type == TR2_JSON_STRING &&
	       !xstrncmpz(text, token->text, token->len);
}

const struct tr2_json_token *tr2_json_get(const struct tr2_json_token *object,
					  const char *name)
{
	const struct tr2_json_token *key;
	size_t len = strlen(name);

	if (object->type == TR2_JSON_OBJECT)
		tr2_json_for_each_key(key, object)
			if (key->len == len && !memcmp(key->text, name, len))
				return key + 1;
	return &tr2_json_missing;
}

unsigned tr2_json_word(struct tr2_json_words *words,
		       const struct tr2_json_token *token)
{
	if (!words->ready)
		index_words(words);
	return token->type == TR2_JSON_STRING ?
		       find_word(words, token->text, token->len) :
		       0;
}

void tr2_json_members(struct tr2_json_words *keys,
		      const struct tr2_json_token *object,
		      const struct tr2_json_token **values)
{
	const struct tr2_json_token *key;

	if (!keys->ready)
		index_words(keys);
	memcpy(values, keys->missing, keys->nr * sizeof(*values));
	if (object->type != TR2_JSON_OBJECT)
		return;

	tr2_json_for_each_key(key, object)
		values[find_word(keys, key->text, key->len)] = key + 1;
}
