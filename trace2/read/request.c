#include "git-compat-util.h"
#include "trace2/read/part.h"
#include "trace2/read/request.h"

const char *const tr2_request_keys[TR2_REQUEST_KEY_NR] = {
	"rpc", "project", "user", "address", "cache"
};

static const char *const cache_names[] = {
	[TR2_CACHE_HIT] = "hit",
	[TR2_CACHE_MISS] = "miss",
};

enum tr2_request_key tr2_request_key_parse(const char *name)
{
	enum tr2_request_key key = 0;

	while (key < TR2_REQUEST_KEY_NR && !tr2_same_name(name, tr2_request_keys[key]))
		key++;
	return key;
}

const char *tr2_request_value(const struct tr2_request *request,
			      enum tr2_request_key key)
{
	if (!request)
		return NULL;
	switch (key) {
	case TR2_REQUEST_RPC:
		return request->rpc;
	case TR2_REQUEST_PROJECT:
		return request->project;
	case TR2_REQUEST_USER:
		return request->user;
	case TR2_REQUEST_ADDRESS:
		return request->address;
	case TR2_REQUEST_CACHE:
		return cache_names[request->cache];
	case TR2_REQUEST_KEY_NR:
		break;
	}
	BUG("no key of a request has the number %d", key);
}

const struct tr2_traceparent *tr2_request_caller(const struct tr2_process *process)
{
	if (process->traceparent || !process->request)
		return process->traceparent;
	return process->request->span;
}

static const char *member(struct tr2_part *part, const struct tr2_json_token *object,
			  const char *key)
{
	return tr2_part_string(part, tr2_json_get(object, key));
}

const struct tr2_request *tr2_request_parse(struct tr2_part *part,
					    const struct tr2_json_token *object)
{
	const struct tr2_json_token *cache, *dismissed;
	struct tr2_traceparent *span;
	struct tr2_request *request;

	if (object->type != TR2_JSON_OBJECT)
		return NULL;
	request = tr2_part_alloc(part, sizeof(*request));
	request->rpc = member(part, object, tr2_request_keys[TR2_REQUEST_RPC]);
	request->project = member(part, object, tr2_request_keys[TR2_REQUEST_PROJECT]);
	request->user = member(part, object, tr2_request_keys[TR2_REQUEST_USER]);
	request->address = member(part, object, tr2_request_keys[TR2_REQUEST_ADDRESS]);
	request->storage = member(part, object, TR2_REQUEST_STORAGE);
	request->relative_path = member(part, object, TR2_REQUEST_RELATIVE_PATH);

	cache = tr2_json_get(object, tr2_request_keys[TR2_REQUEST_CACHE]);
	for (size_t i = TR2_CACHE_HIT; i < ARRAY_SIZE(cache_names); i++)
		if (tr2_json_is(cache, cache_names[i]))
			request->cache = i;
	dismissed = tr2_json_get(object, TR2_REQUEST_DISMISSED);
	request->dismissed = dismissed->type == TR2_JSON_BOOL && dismissed->number;

	span = tr2_part_alloc(part, sizeof(*span));
	if (!tr2_traceparent_parse(span, member(part, object, TR2_REQUEST_TRACEPARENT)))
		request->span = span;
	return request;
}
