#include "git-compat-util.h"
#include "trace2/tr2_secret.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/text.h"

#define CUT_STRING "\"" TR2_TREE_ELLIPSIS "\""

static bool redact = true;

void tr2_text_set_redaction(bool enabled)
{
	redact = enabled;
}

void tr2_text_reset(struct tr2_text *text)
{
	text->len = 0;
	text->overflow = false;
}

char *tr2_text_extend(struct tr2_text *text, size_t len)
{
	if (len > text->size - text->len) {
		text->overflow = true;
		return NULL;
	}
	text->len += len;
	return text->buf + text->len - len;
}

void tr2_text_add(struct tr2_text *text, const char *bytes, size_t len)
{
	char *at = tr2_text_extend(text, len);

	if (at)
		memcpy(at, bytes, len);
}

static inline void add_char(struct tr2_text *text, char c)
{
	if (text->len < text->size)
		text->buf[text->len++] = c;
	else
		text->overflow = true;
}

void tr2_text_add_raw(struct tr2_text *text, const char *bytes)
{
	tr2_text_add(text, bytes, strlen(bytes));
}

#define TEN(tens) \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

/* Most of a record is numbers, so they are made two digits at a time. */
void tr2_text_add_int(struct tr2_text *text, int64_t value)
{
	const char *pairs = TEN("0") TEN("1") TEN("2") TEN("3") TEN("4")
		TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	char buf[22], *end = buf + sizeof(buf), *p = end;

	if ((uint64_t)value < 10) {
		add_char(text, (char)('0' + value));
		return;
	}
	do {
		p -= 2;
		memcpy(p, pairs + 2 * (rest % 100), 2);
	} while (rest /= 100);
	p += *p == '0';
	if (value < 0)
		*--p = '-';
	tr2_text_add(text, p, end - p);
}

void tr2_text_add_hex(struct tr2_text *text, uint64_t value, int min_digits)
{
	static const char digits[] = "0123456789abcdef";

	for (int i = 15; i >= 0; i--)
		if (i < min_digits || value >> 4 * i)
			add_char(text, digits[value >> 4 * i & 15]);
}

static bool is_opening(char c)
{
	return c == '[' || c == '{';
}

void tr2_text_next(struct tr2_text *text)
{
	char last = text->len ? text->buf[text->len - 1] : ':';

	if (!is_opening(last) && last != ':')
		add_char(text, ',');
}

void tr2_text_put(struct tr2_text *text, const char *json)
{
	tr2_text_next(text);
	tr2_text_add_raw(text, json);
}

void tr2_text_put_key(struct tr2_text *text, const char *key)
{
	size_t len = strlen(key);
	char *at;

	tr2_text_next(text);
	at = tr2_text_extend(text, len + strlen("\"\":"));
	if (!at)
		return;
	memcpy(at + 1, key, len + 1);
	at[0] = at[len + 1] = '"';
	at[len + 2] = ':';
}

void tr2_text_put_int(struct tr2_text *text, int64_t value)
{
	tr2_text_next(text);
	tr2_text_add_int(text, value);
}

void tr2_text_put_string(struct tr2_text *text, const char *key,
			 const char *value)
{
	tr2_text_next(text);
	tr2_text_add_string(text, key, value);
}

void tr2_text_put_member(struct tr2_text *text, const char *key, int64_t value)
{
	tr2_text_put_key(text, key);
	tr2_text_add_int(text, value);
}

size_t tr2_text_open(struct tr2_text *text, const char *key, char bracket)
{
	size_t mark = text->len;

	if (key)
		tr2_text_put_key(text, key);
	else
		tr2_text_next(text);
	add_char(text, bracket);
	return mark;
}

void tr2_text_close_unless_empty(struct tr2_text *text, size_t mark,
				 char bracket)
{
	if (is_opening(text->buf[text->len - 1]))
		text->len = mark;
	else
		add_char(text, bracket);
}

void tr2_text_keep_if_room(struct tr2_text *text, size_t mark)
{
	if (text->overflow || text->size - text->len < strlen("}\n")) {
		text->len = mark;
		text->overflow = false;
	}
}

/*
 * The length of the multi-byte character at `p`, or 0 if there is none.
 * utf8_width() would look up its width too, and it refuses U+FFFE.
 */
static size_t utf8_length(const unsigned char *p, size_t available)
{
	size_t len = 2 + (p[0] >= 0xe0) + (p[0] >= 0xf0);

	if (p[0] < 0xc2 || p[0] > 0xf4 || len > available)
		return 0;
	for (size_t i = 1; i < len; i++)
		if ((p[i] & 0xc0) != 0x80)
			return 0;
	if ((p[0] == 0xe0 && p[1] < 0xa0) || (p[0] == 0xf0 && p[1] < 0x90))
		return 0; /* longer than it need be */
	if ((p[0] == 0xed && p[1] >= 0xa0) || (p[0] == 0xf4 && p[1] >= 0x90))
		return 0; /* a surrogate, or past U+10FFFF */
	return len;
}

static bool is_plain(unsigned char c)
{
	return c >= 0x20 && c < 0x7f && c != '"' && c != '\\';
}

size_t tr2_text_add_escaped(struct tr2_text *text, const char *bytes,
			    size_t len, size_t room)
{
	size_t done = 0;

	while (done < len) {
		const char *out = bytes + done;
		unsigned char c = *out;
		char escape[] = "\\u0000";
		size_t in_len = 1, out_len;

		if (is_plain(c)) {
			while (done + in_len < len && in_len < room &&
			       is_plain(out[in_len]))
				in_len++;
			out_len = in_len;
		} else if (c == '"' || c == '\\' || c == '\n') {
			escape[1] = c == '\n' ? 'n' : c;
			out = escape;
			out_len = 2;
		} else if (c < 0x80) {
			escape[4] = '0' + (c >> 4);
			escape[5] = "0123456789abcdef"[c & 0xf];
			out = escape;
			out_len = 6;
		} else {
			out_len = utf8_length((const unsigned char *)out,
					      len - done);
			if (out_len) {
				in_len = out_len;
			} else {
				out = TR2_TREE_REPLACEMENT;
				out_len = strlen(out);
			}
		}

		if (out_len > room)
			break;
		tr2_text_add(text, out, out_len);
		room -= out_len;
		done += in_len;
	}
	return done;
}

/* Return whether all of it fitted before the offset `limit`. */
static bool add_piece(struct tr2_text *text, const char *bytes, size_t len,
		      size_t limit)
{
	return tr2_text_add_escaped(text, bytes, len, limit - text->len) == len;
}

bool tr2_text_add_redacted(struct tr2_text *text, const char *value, size_t len,
			   size_t limit)
{
	const char *end = value + len, *secret, *rest;
	struct tr2_secret_search search = TR2_SECRET_SEARCH_INIT(value, end);

	while (redact && (secret = tr2_secret_next(&search, &rest))) {
		if (!add_piece(text, value, secret - value, limit) ||
		    !add_piece(text, TR2_REDACTED, strlen(TR2_REDACTED), limit))
			return false;
		value = rest;
	}
	return add_piece(text, value, end - value, limit);
}

/*
 * The length of a string that needs neither escaping nor redaction, as most
 * names do, or else SIZE_MAX. Runs of ASCII are quicker to test than a class.
 */
static size_t simple_length(const char *value)
{
	const char *p = value;

	while ((*p >= '_' && *p <= 'z') || (*p >= '-' && *p <= '9') ||
	       (*p >= 'A' && *p <= 'Z'))
		p++;
	if (*p || tr2_secret_in_word(value, p - value))
		return SIZE_MAX;
	return p - value;
}

static void add_string(struct tr2_text *text, const char *key,
		       const char *value, size_t room)
{
	size_t len;

	if (redact && key && tr2_secret_is_key(key, strlen(key)))
		value = TR2_REDACTED;
	if (room > TR2_TREE_MAX_STRING)
		room = TR2_TREE_MAX_STRING;
	room -= strlen(CUT_STRING);

	add_char(text, '"');
	len = simple_length(value);
	if (len <= room)
		tr2_text_add(text, value, len);
	else if (!tr2_text_add_redacted(text, value, strlen(value), text->len + room))
		tr2_text_add_raw(text, TR2_TREE_ELLIPSIS);
	add_char(text, '"');
}

void tr2_text_add_string(struct tr2_text *text, const char *key,
			 const char *value)
{
	add_string(text, key, value, TR2_TREE_MAX_STRING);
}

void tr2_text_add_argv(struct tr2_text *text, const char *first,
		       const char **argv, size_t room)
{
	size_t limit = text->len + room - strlen("," CUT_STRING "]");
	const char *previous = NULL, *arg = first ? first : *argv++;
	struct tr2_secret_command command = TR2_SECRET_COMMAND_INIT;

	add_char(text, '[');
	for (; arg; previous = arg, arg = *argv++) {
		if (previous)
			add_char(text, ',');
		if (text->len + 2 * strlen(CUT_STRING) > limit) {
			tr2_text_add_raw(text, CUT_STRING);
			break;
		}
		if (redact &&
		    tr2_secret_is_argument(&command, arg, strlen(arg)))
			arg = TR2_REDACTED;
		add_string(text, NULL, arg, limit - text->len);
	}
	add_char(text, ']');
}

const char *tr2_text_format(char *buf, size_t size, const char *fmt, va_list ap)
{
	va_list copy;
	char *word;
	int len;

	if (!fmt || !*fmt)
		return NULL;
	va_copy(copy, ap);
	len = vsnprintf(buf, size, fmt, copy);
	va_end(copy);
	if (len < 0)
		return fmt;
	if ((size_t)len < size)
		return buf;

	/*
	 * A password is known by the "@" after it, which may be what was cut.
	 */
	buf[size - sizeof(TR2_TREE_ELLIPSIS)] = '\0';
	word = strrchr(buf, ' ');
	memcpy(strchrnul(word ? word : buf, ':'), TR2_TREE_ELLIPSIS,
	       sizeof(TR2_TREE_ELLIPSIS));
	return buf;
}
