#include "git-compat-util.h"
#include "hex-ll.h"
#include "trace2/read/json.h"
#include "trace2/tr2_tree_format.h"

const struct tr2_json_token tr2_json_missing = { .text = "", .size = 1 };

void tr2_json_release(struct tr2_json *json)
{
	FREE_AND_NULL(json->tokens);
	json->alloc = 0;
	strbuf_release(&json->decoded);
}

void tr2_add_code_point(struct strbuf *out, uint32_t c)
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
	tr2_add_code_point(out, valid ? c : 0);
	return valid ? len : 1;
}

void tr2_add_utf8(struct strbuf *out, const char *text, size_t len)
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
	const uint64_t ones = 0x0101010101010101;

	for (; limit - p >= 8; p += 8) {
		uint64_t word, special;

		/* The xor puts the quote right after the control characters. */
		memcpy(&word, p, sizeof(word));
		special = (((word ^ ones * 2) - ones * 0x21) |
			   ((word ^ ones * '\\') - ones) | word) &
			  ones * 0x80;
		if (!special)
			continue;
#if GIT_GNUC_PREREQ(3, 4) && GIT_BYTE_ORDER == GIT_LITTLE_ENDIAN
		return p + __builtin_ctzll(special) / 8;
#else
		break;
#endif
	}
	while ((signed char)*p >= ' ' && *p != '"' && *p != '\\')
		p++;
	return p;
}

/* Decode the string at token->text, and return its closing quote. */
static const char *decode_string(struct strbuf *out, struct tr2_json_token *token,
				 const char *limit)
{
	static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *p = token->text;
	size_t start = out->len;

	/* Earlier tokens point into the buffer, so it must never move. */
	if (!start)
		strbuf_grow(out, st_mult(limit - p, strlen(TR2_TREE_REPLACEMENT)));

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
		tr2_add_code_point(out, unit);
	}
	token->text = out->buf + start;
	token->len = out->len - start;
	return p;
}

static inline bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

/* Anything but an integer or a time as Git writes it. */
static const char *parse_odd_number(struct tr2_json_token *token)
{
	char *end;
	double value = strtod(token->text, &end) * 1e6;

	token->type = TR2_JSON_REAL;
	if (value > -1e18 && value < 1e18)
		token->number = value + (value < 0 ? -0.5 : 0.5);
	else
		token->number = value < 0 ? -1e18 : 1e18;
	return end;
}

static inline const char *parse_number(struct tr2_json_token *token, const char *p)
{
	bool negative = *p == '-';
	const char *digits = p += negative;
	uint64_t value = 0;

	while (is_digit(*p))
		value = value * 10 + (*p++ - '0');
	if (p == digits)
		return NULL;
	token->type = TR2_JSON_INTEGER;
	if (*p == '.') {
		const char *fraction = ++p;

		while (is_digit(*p))
			value = value * 10 + (*p++ - '0');
		if (p - fraction != 6)
			return parse_odd_number(token);
		token->type = TR2_JSON_REAL;
	}
	if (p - digits > TR2_TREE_MAX_DIGITS || (*p | 0x20) == 'e')
		return parse_odd_number(token);
	token->number = negative ? -(int64_t)value : (int64_t)value;
	return p;
}

static const char *parse_word(struct tr2_json_token *token, const char *p)
{
	token->type = *p == 'n' ? TR2_JSON_NULL : TR2_JSON_BOOL;
	token->number = *p == 't';
	if (skip_prefix(p, *p == 'n' ? "null" : (*p == 't' ? "true" : "false"), &p))
		return p;
	return NULL;
}

static inline const char *skip_space(const char *p, const char *limit)
{
	while ((unsigned char)*p <= ' ' && p < limit && isspace(*p))
		p++;
	return p;
}

static inline const char *parse_string(struct tr2_json *json,
				       struct tr2_json_token *token,
				       const char *p, const char *limit)
{
	token->type = TR2_JSON_STRING;
	token->text = ++p;
	token->size = 1;
	p = skip_plain(p, limit);
	token->len = p - token->text;
	if (*p != '"' && !(p = decode_string(&json->decoded, token, limit)))
		return NULL;
	return p + 1;
}

const struct tr2_json_token *tr2_json_parse(struct tr2_json *json,
					    const char *p, size_t len)
{
	const char *limit = p + len;
	uint32_t open[TR2_JSON_MAX_DEPTH];
	size_t nr = 0, depth = 0;
	char closer = 0;

	json->decoded.len = 0;
	for (;;) {
		struct tr2_json_token *token;

		if (nr + 2 > json->alloc) {
			if (nr >= TR2_JSON_MAX_TOKENS)
				return NULL;
			json->alloc = nr ? 2 * json->alloc : 128;
			REALLOC_ARRAY(json->tokens, json->alloc);
		}
		token = &json->tokens[nr++];
		p = skip_space(p, limit);

		if (closer == '}') {
			if (*p != '"' || !(p = parse_string(json, token, p, limit)))
				return NULL;
			p = skip_space(p, limit);
			if (*p != ':')
				return NULL;
			p = skip_space(p + 1, limit);
			token++;
			nr++;
		}

		token->text = p;
		token->size = 1;
		if (*p == '"') {
			p = parse_string(json, token, p, limit);
		} else if ((*p | 0x20) == '{') {
			if (depth == TR2_JSON_MAX_DEPTH)
				return NULL;
			open[depth++] = nr - 1;
			token->type = *p == '{' ? TR2_JSON_OBJECT : TR2_JSON_ARRAY;
			closer = *p + 2;
			p = skip_space(p + 1, limit);
			if (*p != closer)
				continue;
		} else {
			p = *p > '9' ? parse_word(token, p) : parse_number(token, p);
			token->len = p ? p - token->text : 0;
		}
		if (!p)
			return NULL;

		for (;;) {
			if (!depth)
				return json->tokens;
			p = skip_space(p, limit);
			if (*p == ',')
				break;
			if (*p++ != closer)
				return NULL;
			token = &json->tokens[open[--depth]];
			token->size = nr - open[depth];
			token->len = p - token->text;
			if (depth)
				closer = *json->tokens[open[depth - 1]].text + 2;
		}
		p++;
	}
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

	if (object->type == TR2_JSON_OBJECT)
		tr2_json_for_each_key(key, object)
			if (tr2_json_is(key, name))
				return key + 1;
	return &tr2_json_missing;
}

static inline unsigned char hash_word(const char *text, size_t len)
{
	return text[0] * 37 + text[len - 1] * 11 + text[len / 2] * 3 + len * 64;
}

static void index_words(struct tr2_json_words *words)
{
	for (unsigned i = 1; i < words->nr; i++) {
		const char *word = words->words[i];
		unsigned char slot = hash_word(word, strlen(word));

		while (words->slots[slot])
			slot++;
		words->slots[slot] = i;
	}
	words->ready = true;
}

static inline unsigned find_word(const struct tr2_json_words *words,
				 const char *text, size_t len)
{
	if (!len || len >= sizeof(*words->words))
		return 0;
	for (unsigned char slot = hash_word(text, len); words->slots[slot]; slot++) {
		const char *word = words->words[words->slots[slot]];

		if (!word[len] && !memcmp(word, text, len))
			return words->slots[slot];
	}
	return 0;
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
	for (size_t i = 0, nr = keys->nr; i < nr; i++)
		values[i] = &tr2_json_missing;
	if (object->type == TR2_JSON_OBJECT)
		tr2_json_for_each_key(key, object)
			values[find_word(keys, key->text, key->len)] = key + 1;
}
