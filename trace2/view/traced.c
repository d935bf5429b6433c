#include "git-compat-util.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/cure.h"
#include "trace2/export/escape.h"
#include "trace2/view/traced.h"

void tr2_traced_add(struct strbuf *out, const char *text)
{
	struct strbuf spelled = STRBUF_INIT;
	bool after_blank = !out->len || isspace(out->buf[out->len - 1]);

	while (*text) {
		bool is_blank = *text == ' ' || *text == TR2_CAUSE_TIE;
		unsigned int character;
		size_t len = tr2_cure_odd_blank(text, after_blank, &character);

		if (len)
			strbuf_addf(&spelled,
				    character > 0xffff ? "\\U%08x" : "\\u%04x",
				    character);
		else if (is_blank)
			strbuf_addstr(&spelled, after_blank ? "\\x20" : " ");
		else
			strbuf_addch(&spelled, *text);
		after_blank = is_blank;
		text += len ? len : 1;
	}
	tr2_escape_text(out, spelled.buf);
	strbuf_release(&spelled);
}

void tr2_traced_add_known(struct strbuf *out, const char *before, const char *text)
{
	if (!text)
		return;
	strbuf_addstr(out, before);
	tr2_traced_add(out, text);
}
