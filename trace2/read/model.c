#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/model.h"

const char *const tr2_usage_names[TR2_TREE_USAGE_NR] = {
	"user_us", "sys_us", "max_rss_kb",
	"minor_faults", "major_faults", "blocks_in",
	"blocks_out", "voluntary_switches", "involuntary_switches"
};

const char *const tr2_dropped_names[TR2_DROPPED_NR] = TR2_DROPPED_KEYS;

const char *const tr2_state_names[TR2_STATE_NR] = {
	"running", "run_queue", "disk", "fsync", "lock",
	"input", "output", "child", "threads", "other"
};

const char *tr2_command_name(const struct tr2_command *command)
{
	return command->service ? command->service : command->root->node.name;
}

const char *tr2_command_repo(const struct tr2_command *command)
{
	return command->service_repo ? command->service_repo : command->root->repo;
}

bool tr2_command_shows_as_failed(const struct tr2_command *command)
{
	return command->failed && !command->put_away;
}

const struct tr2_request *tr2_command_request(const struct tr2_command *command)
{
	return command->request ? command->request : command->root->request;
}

const struct tr2_request *tr2_node_request(const struct tr2_node *node)
{
	while (node->parent)
		node = node->parent;
	return node->process->request;
}

const char *tr2_node_kind_name(enum tr2_node_kind kind)
{
	static const char names[][8] = { "process", "region", "child",
					 "thread" };

	return names[kind];
}

void tr2_walk(const struct tr2_node *root, tr2_visit_fn *enter,
	      tr2_visit_fn *leave, void *data)
{
	const struct tr2_node *node = root;

	for (;;) {
		if (enter)
			enter(node, data);
		if (node->children) {
			node = node->children;
			continue;
		}
		for (;; node = node->parent) {
			if (leave)
				leave(node, data);
			if (node == root)
				return;
			if (node->next)
				break;
		}
		node = node->next;
	}
}

struct tr2_node *tr2_node_next(const struct tr2_node *node,
			       const struct tr2_node *root)
{
	if (node->children)
		return node->children;
	for (; node != root; node = node->parent)
		if (node->next)
			return node->next;
	return NULL;
}

const struct tr2_node *tr2_region_next(const struct tr2_node *node,
				       const struct tr2_node *root)
{
	const struct tr2_node *next = node->children;

	for (;;) {
		while (next && next->kind != TR2_NODE_REGION)
			next = next->next;
		if (next || node == root)
			return next;
		next = node->next;
		node = node->parent;
	}
}

struct tr2_datum *tr2_datum_find(struct tr2_datum *list, const char *name)
{
	while (list && !tr2_same_name(list->name, name))
		list = list->next;
	return list;
}

struct tr2_meter *tr2_meter_find(struct tr2_meter *list, const char *name)
{
	while (list && !tr2_same_name(list->name, name))
		list = list->next;
	return list;
}

bool tr2_datum_is_choice(const struct tr2_datum *datum)
{
	const char *key = datum->text ? strchr(datum->name, '/') : NULL;

	return key && (!strcmp(key, "/mode") || starts_with(key, "/no-") ||
		       starts_with(key, "/not-"));
}

bool tr2_process_is_excerpt(const struct tr2_process *process)
{
	return process->end == TR2_END_UNKNOWN && process->start_cut_off;
}

bool tr2_process_killed(const struct tr2_process *process)
{
	return process->end == TR2_END_SIGNAL || process->end == TR2_END_DEAD ||
	       (process->end == TR2_END_UNKNOWN &&
		!tr2_process_is_excerpt(process));
}

bool tr2_process_failed(const struct tr2_process *process)
{
	return tr2_process_killed(process) ||
	       (process->end == TR2_END_EXIT && process->code);
}

bool tr2_process_knows(const struct tr2_process *process,
		       enum tr2_tree_usage what)
{
	return process->has_usage &&
	       (what != TR2_TREE_MAX_RSS_KB || process->usage[what]);
}

unsigned int tr2_hash(const char *text, size_t len, unsigned int seed)
{
	const uint64_t golden = 0x9e3779b97f4a7c15;
	uint64_t hash = seed + len, word = 0;

	if (len < sizeof(word)) {
		while (len--)
			word = word << 8 | (unsigned char)text[len];
	} else {
		for (size_t i = 0; i + sizeof(word) < len; i += sizeof(word)) {
			memcpy(&word, text + i, sizeof(word));
			hash = (hash ^ word) * golden;
			hash ^= hash >> 32;
		}
		memcpy(&word, text + len - sizeof(word), sizeof(word));
	}
	hash = (hash ^ word) * golden;
	return ((hash ^ hash >> 32) * golden) >> 32;
}
