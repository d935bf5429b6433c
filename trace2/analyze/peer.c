#include "git-compat-util.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/peer.h"

/* The smart protocol needs fewer, unless it has long to negotiate. */
#define MANY_REQUESTS 20

/* Each stands for the regions whose names begin with it. */
static const struct phase_of_region {
	const char *region;
	enum tr2_role role;
} regions[] = {
	{ "connect/lookup", TR2_ROLE_NAME_LOOKUP },
	{ "connect/tcp", TR2_ROLE_CONNECTION },
	{ "connect/greeting", TR2_ROLE_SERVER_FIRST },
	{ "connect/ref-list", TR2_ROLE_SERVER_REFS },
	{ "fetch/remote_refs", TR2_ROLE_SERVER_FIRST },
	{ "transport_push/get_refs_list", TR2_ROLE_SERVER_FIRST },
	{ "fetch-pack/wait-pack", TR2_ROLE_SERVER_PACK },
	{ "fetch-pack/negotiation_", TR2_ROLE_SERVER_NEGOTIATION },
	{ "fetch-pack/negotiate_", TR2_ROLE_SERVER_NEGOTIATION },
	{ "send-pack/wait-status", TR2_ROLE_SERVER_AFTER_PACK },
	{ "send_pack/receive_status", TR2_ROLE_SERVER_AFTER_PACK },
	{ "send_pack/pack_objects", TR2_ROLE_UPLOAD },
	{ "fsm_client/query", TR2_ROLE_FSMONITOR },
};

static bool has_child_of_class(const struct tr2_node *process, const char *class)
{
	for (const struct tr2_node *region = process; region;
	     region = tr2_region_next(region, process))
		for (const struct tr2_node *node = region->children; node;
		     node = node->next)
			if (node->spawn && !strcmp(node->spawn->class, class))
				return true;
	return false;
}

/* Nothing tells the time of ssh or a proxy from that of the server behind it. */
static const struct tr2_activity *first_answer(const struct tr2_node *process)
{
	if (has_child_of_class(process, "transport/ssh"))
		return TR2_ROLE(SSH);
	return has_child_of_class(process, "transport/proxy") ?
		       TR2_ROLE(PROXY) :
		       TR2_ROLE(SERVER_FIRST);
}

const struct tr2_activity *tr2_peer_phase(const struct tr2_node *node)
{
	for (; node->kind == TR2_NODE_REGION; node = node->parent)
		for (size_t i = 0; i < ARRAY_SIZE(regions); i++) {
			if (*node->name != *regions[i].region ||
			    !starts_with(node->name, regions[i].region))
				continue;
			if (regions[i].role == TR2_ROLE_SERVER_FIRST)
				return first_answer(&node->process->node);
			return &tr2_activities_of_roles[regions[i].role];
		}
	return NULL;
}

bool tr2_peer_is_client(const struct tr2_node *node)
{
	static const char *const clients[] = { "clone", "fetch", "fetch-pack",
					       "http-fetch", "http-push",
					       "imap-send", "ls-remote", "push",
					       "remote", "send-pack" };
	const struct tr2_process *process = node->process;

	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		if (tr2_same_name(process->node.name, clients[i]))
			return true;
	return starts_with(process->node.name, "remote-");
}

const struct tr2_activity *tr2_peer_of_pipe(const struct tr2_node *node,
					    bool writing)
{
	const struct tr2_node *process = &node->process->node;
	bool below_client = process->parent && tr2_peer_is_client(process->parent);

	if (writing)
		return below_client && !strcmp(process->name, "pack-objects") ?
			       TR2_ROLE(UPLOAD) :
			       TR2_ROLE(READER);
	return below_client && (!strcmp(process->name, "index-pack") ||
				!strcmp(process->name, "unpack-objects")) ?
		       TR2_ROLE(DOWNLOAD) :
		       TR2_ROLE(SENDER);
}

/* A process that was killed has its timers and counters, but no data. */
static int64_t http_time(const struct tr2_node *process, const char *meter)
{
	char *name = xstrfmt("%s-us", meter);
	const struct tr2_meter *counter = tr2_meter_find(process->counters, name);
	int64_t us = tr2_max(tr2_cause_number(process, name),
			     counter ? counter->count : 0);

	free(name);
	return tr2_max(tr2_max(us, tr2_cause_timer(process, meter)->total_us), 0);
}

int64_t tr2_peer_http(const struct tr2_node *process,
		      struct tr2_peer_http phases[TR2_PEER_HTTP_NR])
{
	static const struct {
		const char *meter;
		enum tr2_role role;

		/* With a proxy, it is the proxy that Git waits for. */
		bool before_answer;
	} data[TR2_PEER_HTTP_NR] = {
		{ "http/lookup", TR2_ROLE_NAME_LOOKUP, false },
		{ "http/connect", TR2_ROLE_CONNECTION, true },
		{ "http/tls", TR2_ROLE_TLS, true },
		{ "http/first-byte", TR2_ROLE_SERVER_FIRST, true },
		{ "http/upload", TR2_ROLE_UPLOAD, false },
		{ "http/after-pack", TR2_ROLE_SERVER_AFTER_PACK, false },
		{ "http/download", TR2_ROLE_DOWNLOAD, false },
		{ "http/retry", TR2_ROLE_RETRY, false },
	};
	const struct tr2_datum *proxy = tr2_cause_datum(process, "http/proxy");
	bool has_proxy = proxy && proxy->text && !strcmp(proxy->text, "yes");
	bool are_many = tr2_cause_number(process, "http/requests") >= MANY_REQUESTS;
	int64_t total = 0;

	for (size_t i = 0; i < TR2_PEER_HTTP_NR; i++) {
		enum tr2_role role = data[i].role;

		if (role == TR2_ROLE_SERVER_FIRST && are_many)
			role = TR2_ROLE_REQUESTS;
		phases[i] = (struct tr2_peer_http){
			.activity = has_proxy && data[i].before_answer ?
					    TR2_ROLE(PROXY) :
					    &tr2_activities_of_roles[role],
			.us = http_time(process, data[i].meter),
			.is_transfer = role == TR2_ROLE_UPLOAD ||
				       role == TR2_ROLE_DOWNLOAD,
		};
		total = tr2_sum(total, phases[i].us);
	}
	return total;
}
