#include "git-compat-util.h"
#include "trace2/read/filter.h"
#include "trace2/read/model.h"
#include "trace2/read/outcome.h"

/* Whether `wanted` is one or more whole components of `path`. */
static bool has_components(const char *path, const char *wanted)
{
	size_t len = strlen(wanted);

	while (len > 1 && wanted[len - 1] == '/')
		len--;
	for (const char *p = path; p; p = (p = strchr(p, '/')) ? p + 1 : NULL)
		if (!strncmp(p, wanted, len) && (!p[len] || p[len] == '/'))
			return true;
	return false;
}

static bool has_name(const struct tr2_process *process, const char *name)
{
	return !strcmp(process->node.name, name) ||
	       (process->cmd_name && !strcmp(process->cmd_name, name));
}

static bool has_sid(const struct tr2_process *process, const char *sid)
{
	return has_components(process->sid, sid) ||
	       (process->traceparent &&
		!strcmp(process->traceparent->trace_id, sid));
}

static bool has_repo(const struct tr2_process *process, const char *repo)
{
	if (process->repo)
		return has_components(process->repo, repo);

	/* Events name no bare repository, but a server's command line does. */
	for (const char **arg = process->argv; *arg && *++arg;) {
		const char *path = *arg;

		skip_prefix(path, "--git-dir=", &path);
		if (has_components(path, repo))
			return true;
	}
	return false;
}

static bool any_process(const struct tr2_node *root,
			const struct string_list *list,
			bool (*match)(const struct tr2_process *, const char *))
{
	if (!list->nr)
		return true;
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		for (size_t i = 0;
		     node->kind == TR2_NODE_PROCESS && i < list->nr; i++)
			if (match(node->process, list->items[i].string))
				return true;
	return false;
}

bool tr2_filter_match(const struct tr2_filter *filter,
		      const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;

	return (!filter->failed || command->failed) &&
	       (!filter->outcomes ||
		tr2_outcome_matches(filter->outcomes, command)) &&
	       root->wall_us >= filter->min_duration_us &&
	       command->busy_us >= filter->min_busy_us &&
	       tr2_max(command->cpu_us, 0) >= filter->min_cpu_us &&
	       root->end_us >= filter->since_us &&
	       (!filter->until_us || root->start_us <= filter->until_us) &&
	       any_process(root, &filter->commands, has_name) &&
	       any_process(root, &filter->repos, has_repo) &&
	       any_process(root, &filter->sids, has_sid);
}

void tr2_filter_release(struct tr2_filter *filter)
{
	string_list_clear(&filter->commands, 0);
	string_list_clear(&filter->repos, 0);
	string_list_clear(&filter->sids, 0);
}

int64_t tr2_filter_parse_duration(const char *text)
{
	static const struct {
		char name[4];
		uint32_t us;
	} units[] = {
		{ "us", 1 },
		{ "ms", 1000 },
		{ "s", 1000000 },
		{ "", 1000000 },
		{ "m", 60000000 },
		{ "h", 3600000000 },
	};
	char *unit;
	double value = strtod(text, &unit);

	if (unit == text || !(value >= 0 && value < 1e9))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(unit, units[i].name))
			return value * units[i].us;
	return -1;
}
