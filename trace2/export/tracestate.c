#include "git-compat-util.h"
#include "strbuf.h"
#include "string-list.h"
#include "strmap.h"
#include "trace2/export/tracestate.h"

#define MAX_MEMBERS 32
#define MAX_LEN	    256

static bool is_key(const char *key)
{
	size_t len = strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_-*/@");

	return isalnum(*key) && !key[len] && len <= MAX_LEN;
}

static bool is_value(const char *value)
{
	size_t len = 0;

	while (isprint(value[len]) && value[len] != '=')
		len++;
	return len && !value[len] && len <= MAX_LEN;
}

void tr2_tracestate_add(struct strbuf *out, const char *state)
{
	struct string_list members = STRING_LIST_INIT_DUP;
	struct strset keys = STRSET_INIT;
	size_t nr = 0;

	string_list_split_f(&members, state, ",", -1, STRING_LIST_SPLIT_TRIM);
	for (size_t i = 0; i < members.nr && nr < MAX_MEMBERS; i++) {
		char *key = members.items[i].string, *value = strchr(key, '=');

		if (!value)
			continue;
		*value++ = '\0';
		if (is_key(key) && is_value(value) && strset_add(&keys, key))
			strbuf_addf(out, "%s%s=%s", nr++ ? "," : "", key,
				    value);
	}
	strset_clear(&keys);
	string_list_clear(&members, 0);
}
