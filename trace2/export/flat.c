#include "git-compat-util.h"
#include "json-writer.h"
#include "mem-pool.h"
#include "trace2/export/flat.h"
#include "trace2/read/json.h"
#include "trace2/read/model.h"

struct members {
	struct tr2_flat_member *items;
	size_t nr;
	struct mem_pool *pool;
};

/* A back end refuses a whole batch for one number that is out of range. */
static bool fits_double(const char *text)
{
	errno = 0;
	return strtod(text, NULL) == 0 || errno != ERANGE;
}

static struct tr2_flat_value value_of(const struct tr2_json_token *token,
				      struct mem_pool *pool)
{
	struct tr2_flat_value value = { .number = token->number };

	if (token->type == TR2_JSON_BOOL) {
		value.type = TR2_FLAT_BOOL;
	} else if (token->type != TR2_JSON_INTEGER) {
		value.text = mem_pool_strndup(pool, token->text, token->len);
		if (token->type == TR2_JSON_REAL && fits_double(value.text))
			value.type = TR2_FLAT_REAL;
		else
			value.type = TR2_FLAT_TEXT;
	}
	return value;
}

static void add_members(struct members *members, const char *prefix,
			const struct tr2_json_token *object)
{
	const struct tr2_json_token *key;

	tr2_json_for_each_key(key, object) {
		const struct tr2_json_token *value = key + 1;
		const char *path;

		if (members->nr == TR2_FLAT_MAX_MEMBERS)
			return;
		if (value->type == TR2_JSON_NULL)
			continue;
		path = mem_pool_strfmt(members->pool, "%s.%.*s", prefix,
				       (int)key->len, key->text);
		if (value->type == TR2_JSON_OBJECT)
			add_members(members, path, value);
		else
			members->items[members->nr++] =
				(struct tr2_flat_member){
					path, value_of(value, members->pool)
				};
	}
}

size_t tr2_flat_members(struct tr2_flat_member out[TR2_FLAT_MAX_MEMBERS],
			const struct tr2_datum *datum, struct mem_pool *pool)
{
	struct members members = { .items = out, .pool = pool };
	struct tr2_json json = TR2_JSON_INIT;
	const struct tr2_json_token *object;
	size_t len;

	if (!datum->text || *datum->text != '{')
		return 0;
	len = strlen(datum->text);
	if (len > TR2_TREE_MAX_STRING)
		return 0;
	object = tr2_json_parse(&json, datum->text, len);
	if (object && object->len == len)
		add_members(&members, "", object);
	tr2_json_release(&json);
	return members.nr;
}

void tr2_flat_write(struct json_writer *jw, const char *key,
		    const struct tr2_flat_value *value)
{
	struct json_writer real = JSON_WRITER_INIT;

	switch (value->type) {
	case TR2_FLAT_INTEGER:
		jw_object_intmax(jw, key, value->number);
		break;
	case TR2_FLAT_BOOL:
		jw_object_bool(jw, key, value->number);
		break;
	case TR2_FLAT_REAL:
		/* jw_object_double() would round it. */
		strbuf_addstr(&real.json, value->text);
		jw_object_sub_jw(jw, key, &real);
		jw_release(&real);
		break;
	case TR2_FLAT_TEXT:
		jw_object_string(jw, key, value->text);
		break;
	}
}
