#include "git-compat-util.h"
#include "gettext.h"
#include "strbuf.h"
#include "string-list.h"
#include "trace2/export/otel.h"
#include "trace2/read/json.h"
#include "url.h"

static void set_pair(struct string_list *list, const char *key, char *value)
{
	struct string_list_item *item = unsorted_string_list_lookup(list, key);

	if (!item)
		item = string_list_append(list, key);
	free(item->util);
	item->util = value;
}

int tr2_otel_parse_pairs(struct string_list *out, const char *text)
{
	struct string_list items = STRING_LIST_INIT_DUP,
			   pair = STRING_LIST_INIT_NODUP;
	int ret = 0;

	string_list_split_f(&items, text ? text : "", ",", -1,
			    STRING_LIST_SPLIT_TRIM |
				    STRING_LIST_SPLIT_NONEMPTY);
	for (size_t i = 0; !ret && i < items.nr; i++) {
		if (string_list_split_in_place_f(&pair, items.items[i].string,
						 "=", 1,
						 STRING_LIST_SPLIT_TRIM) != 2 ||
		    !*pair.items[0].string)
			ret = -1;
		else
			set_pair(out, pair.items[0].string,
				 url_percent_decode(pair.items[1].string));
		string_list_clear(&pair, 0);
	}
	string_list_clear(&items, 0);
	if (ret)
		string_list_clear(out, 1);
	return ret;
}

/* A back end refuses all spans for one string that is not UTF-8. */
static char *as_utf8(const char *text)
{
	struct strbuf valid = STRBUF_INIT;

	tr2_json_add_utf8(&valid, text, strlen(text));
	return strbuf_detach(&valid, NULL);
}

void tr2_otel_resource(struct string_list *out)
{
	const char *service = getenv("OTEL_SERVICE_NAME");
	struct string_list given = STRING_LIST_INIT_DUP;

	set_pair(out, "service.name", xstrdup("git"));
	if (tr2_otel_parse_pairs(&given, getenv("OTEL_RESOURCE_ATTRIBUTES")))
		warning(_("ignoring OTEL_RESOURCE_ATTRIBUTES, which is not of the form 'key=value,...'"));
	for (size_t i = 0; i < given.nr; i++) {
		char *key = as_utf8(given.items[i].string);

		set_pair(out, key, as_utf8(given.items[i].util));
		free(key);
	}
	string_list_clear(&given, 1);
	if (service && *service)
		set_pair(out, "service.name", as_utf8(service));
}
