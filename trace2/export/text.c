#include "git-compat-util.h"
#include "date.h"
#include "json-writer.h"
#include "trace2/export/text.h"
#include "trace2/read/model.h"

/* If the character at `p` is not safe to print, set `*c` and return its size. */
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
	if ((*c >= 0x2028 && *c <= 0x202e) || (*c >= 0x2066 && *c <= 0x2069) || *c >= 0xfffe)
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
			strbuf_addf(out, json || len > 1 ? "\\u%04x" : "\\x%02x", c);
		text = p += len;
	}
	strbuf_add(out, text, p - text);
}

void tr2_add_printable(struct strbuf *out, const char *text)
{
	add_escaped(out, text, false);
}

void tr2_add_xml(struct strbuf *out, const char *text)
{
	struct strbuf printable = STRBUF_INIT;

	tr2_add_printable(&printable, text);
	strbuf_addstr_xml_quoted(out, printable.buf);
	strbuf_release(&printable);
}

void tr2_jw_string(struct json_writer *jw, const char *key, const char *value)
{
	if (value)
		jw_object_string(jw, key, value);
}

void tr2_jw_traceparent(struct json_writer *jw, const char *key,
			const struct tr2_traceparent *value)
{
	char text[TR2_TRACEPARENT_LEN + 1];

	if (!value)
		return;
	tr2_traceparent_format(text, value);
	jw_object_string(jw, key, text);
}

void tr2_jw_table(struct json_writer *jw, const char *key,
		  const char *const *names, const int64_t *values, size_t nr)
{
	jw_object_inline_begin_object(jw, key);
	for (size_t i = 0; i < nr; i++)
		jw_object_intmax(jw, names[i], values[i]);
	jw_end(jw);
}

void tr2_jw_dropped(struct json_writer *jw, const struct tr2_process *process)
{
	static const int64_t none[TR2_DROPPED_NR];

	if (memcmp(process->dropped, none, sizeof(none)))
		tr2_jw_table(jw, "dropped", tr2_dropped_names, process->dropped, TR2_DROPPED_NR);
}

void tr2_jw_argv(struct json_writer *jw, const char *key, const char **argv)
{
	if (!argv)
		return;
	jw_object_inline_begin_array(jw, key);
	jw_array_argv(jw, argv);
	jw_end(jw);
}

void tr2_add_json(struct strbuf *out, const char *json)
{
	add_escaped(out, json, true);
}

void tr2_add_json_line(struct strbuf *out, struct json_writer *jw)
{
	tr2_add_json(out, jw->json.buf);
	strbuf_add(out, "\n", 1);
	jw_release(jw);
}

void tr2_add_duration(struct strbuf *out, int width, int64_t us)
{
	double value = us / (us < 999500 ? 1e3 : 1e6);

	if (us < 0)
		strbuf_addf(out, "%*s", width, "-");
	else
		strbuf_addf(out, "%*.*f %s", width > 3 ? width - 3 : 0,
			    (value < 0.9995) + (value < 9.995) + (value < 99.95), value,
			    us < 999500 ? "ms" : (width ? "s " : "s"));
}

const char *tr2_show_time(int64_t us)
{
	struct date_mode mode = { .type = DATE_ISO8601, .local = 1 };

	return show_date(us / 1000000, 0, mode);
}
