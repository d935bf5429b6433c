#include "git-compat-util.h"
#include "trace2/read/json.h"
#include "trace2/read/redact.h"
#include "trace2/tr2_tree_format.h"

static void add_text(struct strbuf *out, const struct tr2_json_token *token,
		     bool redact)
{
	const char *text = token->text, *limit = text + token->len;
	const char *secret, *end;
	size_t max = out->len + TR2_TREE_MAX_STRING;
	struct tr2_secret_search search = TR2_SECRET_SEARCH_INIT(text, limit);

	while (redact && out->len <= max &&
	       (secret = tr2_secret_next(&search, &end))) {
		tr2_json_add_utf8(out, text, secret - text);
		strbuf_addstr(out, TR2_REDACTED);
		text = end;
	}
	if (out->len <= max)
		tr2_json_add_utf8(out, text, limit - text);
	if (out->len <= max)
		return;

	max -= strlen(TR2_TREE_ELLIPSIS);
	while ((out->buf[max] & 0xc0) == 0x80)
		max--;
	strbuf_setlen(out, max);
	strbuf_addstr(out, TR2_TREE_ELLIPSIS);
}

void tr2_redact_text(struct strbuf *out, const struct tr2_json_token *token,
		     bool redact)
{
	strbuf_reset(out);
	add_text(out, token, redact);
}

size_t tr2_redact_argv(struct strbuf *out, const struct tr2_json_token *array,
		       size_t limit, bool redact)
{
	const struct tr2_json_token *arg;
	struct tr2_secret_command command = TR2_SECRET_COMMAND_INIT;
	size_t nr = 0;

	strbuf_reset(out);
	tr2_json_for_each(arg, array) {
		size_t start = out->len;

		if (redact && arg->text &&
		    tr2_secret_is_argument(&command, arg->text, arg->len))
			strbuf_addstr(out, TR2_REDACTED);
		else
			add_text(out, arg, redact);
		if (nr++ && out->len > limit) {
			strbuf_setlen(out, start);
			strbuf_add(out, TR2_TREE_ELLIPSIS,
				   sizeof(TR2_TREE_ELLIPSIS));
			break;
		}
		strbuf_add(out, "", 1);
	}
	return nr;
}
