#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/export/escape.h"

/*
 * If the character at `p` is not safe to print, set `*c` and return its size.
 */
static size_t unprintable(const unsigned char *p, unsigned *c)
{
	*c = *p;
	if (*c < ' ' || *c == 0x7f)
		return 1;
	if (*c == 0xc2 && (p[1] & 0xe0) == 0x80) {
		*c = p[1];
		return 2;
	}
	if ((*c & 0xf0) != 0xe0 || !p[1] || !p[2])
		return 0;
	*c = (*c & 0xf) << 12 | (p[1] & 0x3f) << 6 | (p[2] & 0x3f);
	if ((*c >= 0x2028 && *c <= 0x202e) || (*c >= 0x2066 && *c <= 0x2069) ||
	    *c >= 0xfffe)
		return 3;
	return 0;
}

/* Nearly all text is printable ASCII, so pass over that a word at a time. */
static const char *skip_ascii(const char *p, const char *limit)
{
	for (const uint64_t ones = 0x0101010101010101; limit - p >= 8; p += 8) {
		uint64_t word;

		memcpy(&word, p, sizeof(word));
		if (((word - ones * ' ') | (word + ones) | word) & ones * 0x80)
			break;
	}
	while (*p >= ' ' && *p <= '~')
		p++;
	return p;
}

static void add_escaped(struct strbuf *out, const char *text, bool json)
{
	const char *p = text, *limit = text + strlen(text);

	while ((p = skip_ascii(p, limit)) < limit) {
		unsigned c;
		size_t len = unprintable((const unsigned char *)p, &c);

		if (!len) {
			p++;
			continue;
		}
		strbuf_add(out, text, p - text);
		if (c == '\n' || c == '\t')
			strbuf_addf(out, "\\%c", c == '\n' ? 'n' : 't');
		else
			strbuf_addf(out,
				    json || len > 1 ? "\\u%04x" : "\\x%02x", c);
		text = p += len;
	}
	strbuf_add(out, text, p - text);
}

void tr2_escape_text(struct strbuf *out, const char *text)
{
	add_escaped(out, text, false);
}

void tr2_escape_xml(struct strbuf *out, const char *text)
{
	struct strbuf printable = STRBUF_INIT;

	tr2_escape_text(&printable, text);
	strbuf_addstr_xml_quoted(out, printable.buf);
	strbuf_release(&printable);
}

void tr2_escape_json(struct strbuf *out, const char *json)
{
	add_escaped(out, json, true);
}

void tr2_escape_json_in_html(struct strbuf *out, size_t start)
{
	char *json = xstrdup(out->buf + start);
	const char *rest = json;

	strbuf_setlen(out, start);
	for (const char *p; (p = strchr(rest, '<')); rest = p + 1) {
		strbuf_add(out, rest, p - rest);
		strbuf_addstr(out, "\\u003c");
	}
	strbuf_addstr(out, rest);
	free(json);
}
