#include "git-compat-util.h"
#include "trace2/read/part.h"
#include "trace2/read/shell.h"

struct tr2_part *tr2_part_new(const struct tr2_json_token *sid, size_t block)
{
	struct mem_pool pool;
	struct tr2_part *part;

	/* Thousands are held at once, and most of them are small. */
	mem_pool_init(&pool, 0);
	pool.block_alloc = block;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* A block for each allocation lets the sanitizer see its bounds. */
	pool.block_alloc = 1;
#endif
	part = mem_pool_calloc(&pool, 1, sizeof(*part));
	part->pool = pool;
	part->hint = part->process.from_id = TR2_UNKNOWN;
	part->sid_len = sid->len;
	part->process.sid = tr2_part_string(part, sid);
	part->process.node.process = &part->process;
	part->process.node.count = 1;
	part->process.node.cpu_us = TR2_UNKNOWN;
	return part;
}

void tr2_part_free(struct tr2_part *part)
{
	struct mem_pool pool = part->pool;

	mem_pool_discard(&pool, 0);
}

void *tr2_part_alloc(struct tr2_part *part, size_t size)
{
	return memset(mem_pool_alloc(&part->pool, size), 0, size);
}

static char *copy(struct tr2_part *part, const char *text, size_t len,
		  size_t room)
{
	char *result = mem_pool_alloc(&part->pool, len + room + 1);

	result[len + room] = '\0';
	return memcpy(result, text, len);
}

const char *tr2_part_string(struct tr2_part *part,
			    const struct tr2_json_token *token)
{
	if (token->type != TR2_JSON_STRING)
		return NULL;
	return copy(part, token->text, token->len, 0);
}

const char *tr2_part_pair(struct tr2_part *part,
			  const struct tr2_json_token *first,
			  const struct tr2_json_token *second)
{
	char *pair = copy(part, first->text, first->len, 1 + second->len);

	pair[first->len] = '/';
	memcpy(pair + first->len + 1, second->text, second->len);
	return pair;
}

struct tr2_node *tr2_part_add_node(struct tr2_part *part,
				   struct tr2_node *parent,
				   enum tr2_node_kind kind, int64_t start_us)
{
	struct tr2_node *node;

	if (kind == TR2_NODE_CHILD) {
		struct tr2_part_child *child = tr2_part_alloc(part,
							      sizeof(*child));

		child->next = part->children;
		part->children = child;
		node = &child->node;
		node->spawn = &child->spawn;
	} else {
		node = tr2_part_alloc(part, sizeof(*node));
	}
	node->kind = kind;
	node->start_us = node->end_us = start_us;
	node->cpu_us = TR2_UNKNOWN;
	node->parent = parent;
	node->next = parent->children;
	parent->children = node;
	return node;
}

static bool takes_value(const char *option)
{
	static const char options[][16] = {
		"-c", "-C", "--git-dir", "--work-tree", "--namespace",
		"--shallow-file", "--config-env", "--attr-source"
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!strcmp(option, options[i]))
			return true;
	return false;
}

/*
 * The first argument may be a whole line for the shell, so a blank ends the
 * program. But not in "C:\Program Files\Git\git.exe" or "/My Apps/bin/git".
 */
static const char *end_of_program(const char *text)
{
	const char *path = text + (*text == '"' || *text == '\'');
	const char *slash = strrchr(path, '/'), *exe;

	if (isalpha(*path) && path[1] == ':' &&
	    (exe = strcasestr(path + 2, ".exe")) &&
	    !memchr(path + 2, ':', exe - path - 2))
		return exe;
	if (*text == '/' && !strstr(text, " -") && !strstr(text, " /") &&
	    (!strcmp(slash, "/git") || starts_with(slash, "/git-")))
		return strchrnul(slash, ' ');
	return strchrnul(text, ' ');
}

const char *tr2_part_command_name(const char **argv, size_t *len)
{
	const char *name = *argv ? tr2_shell_program(*argv) : "";
	const char *end = *argv ? end_of_program(name) : name;

	for (const char *p = name; p < end; p++)
		if (*p == '/' || *p == '\\')
			name = p + 1;
	name += name < end && (*name == '"' || *name == '\'');
	*len = tr2_min(end - name, strcspn(name, "\"';"));
	strip_suffix_mem(name, len, ".exe");

	if (!xstrncmpz("git", name, *len)) {
		const char *blank = strchr(end, ' ');
		const char *command = blank ? blank + 1 : NULL;

		while (!command && *++argv)
			if (**argv != '-')
				command = *argv;
			else if (argv[1] && takes_value(*argv))
				argv++;
		if (command && isalnum(*command)) {
			*len = strcspn(command, " ");
			return command;
		}
	}
	if (*len)
		return name;
	*len = 1;
	return "?";
}

void tr2_part_name_child(struct tr2_part *part, struct tr2_node *node)
{
	struct tr2_spawn *spawn = node->spawn;
	const char *name;
	size_t len;

	if (!spawn->class)
		spawn->class = "?";
	spawn->is_hook = starts_with(spawn->class, "hook:");
	if (spawn->is_hook) {
		node->name = spawn->class;
		return;
	}
	name = tr2_part_command_name(spawn->argv, &len);
	node->name = copy(part, name, len, 0);
}

void tr2_part_add_meter(struct tr2_meter *into, const struct tr2_meter *from)
{
	into->min_us = into->count ? tr2_min(into->min_us, from->min_us) :
				     from->min_us;
	into->max_us = tr2_max(into->max_us, from->max_us);
	into->total_us = tr2_sum(into->total_us, from->total_us);
	into->count = tr2_sum(into->count, from->count);
	into->running = from->running;
}

int64_t tr2_part_amount(const struct tr2_json_token *token, int64_t fallback)
{
	if (token->type != TR2_JSON_INTEGER ||
	    (uint64_t)token->number > (uint64_t)TR2_MAX_AMOUNT)
		return fallback;
	return token->number;
}
