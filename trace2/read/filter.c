#include "git-compat-util.h"
#include "trace2/read/address.h"
#include "trace2/read/facts.h"
#include "trace2/read/filter.h"
#include "trace2/read/model.h"
#include "trace2/read/outcome.h"

/* Whether `wanted` is one or more whole components of `path`. */
static bool has_components(const char *path, const char *wanted,
			   const char *optional_suffix)
{
	size_t len = strlen(wanted);

	while (len > 1 && wanted[len - 1] == '/')
		len--;
	if (len > strlen(optional_suffix))
		strip_suffix_mem(wanted, &len, optional_suffix);
	if (len > 1 && wanted[len - 1] == '/')
		len--;

	for (const char *p = path; p; p = (p = strchr(p, '/')) ? p + 1 : NULL) {
		const char *rest;

		if (strncmp(p, wanted, len))
			continue;
		rest = p + len;
		skip_prefix(rest, optional_suffix, &rest);
		if (!*rest || *rest == '/')
			return true;
	}
	return false;
}

static bool has_name(const struct tr2_process *process, const char *name)
{
	return !strcmp(process->node.name, name) ||
	       (process->cmd_name && !strcmp(process->cmd_name, name));
}

static bool is_in_trace(const struct tr2_traceparent *span, const char *trace_id)
{
	return span && !strcmp(span->trace_id, trace_id);
}

static bool has_sid(const struct tr2_process *process, const char *sid)
{
	const char *id = tr2_facts_text(process, TRACE2_FACT_CORRELATION_ID);

	return has_components(process->sid, sid, "") ||
	       (id && !strcmp(id, sid)) ||
	       is_in_trace(process->traceparent, sid) ||
	       (process->request && is_in_trace(process->request->span, sid));
}

static bool has_repo(const struct tr2_process *process, const char *repo)
{
	const struct tr2_request *request = process->request;

	if (request && request->project &&
	    has_components(request->project, repo, ".git"))
		return true;
	if (process->repo)
		return has_components(process->repo, repo, ".git");

	/* Events name no bare repository, but a server's command line does. */
	if (process->git_dir && has_components(process->git_dir, repo, ".git"))
		return true;
	for (const char **arg = process->argv; *arg && *++arg;) {
		const char *path = *arg;

		skip_prefix(path, "--git-dir=", &path);
		if (has_components(path, repo, ".git"))
			return true;
	}
	return false;
}

/* `wanted` is "<name>" or "<name>=<value>". */
static bool has_fact(const struct tr2_process *process, const char *wanted)
{
	const char *value = strchr(wanted, '=');
	char *name = xstrndup(wanted, strcspn(wanted, "="));
	struct tr2_fact fact;
	bool found = tr2_facts_get(process, name, &fact);
	char number[32];

	free(name);
	if (!found || !value)
		return found;
	xsnprintf(number, sizeof(number), "%" PRIdMAX, (intmax_t)fact.number);
	return !strcmp(fact.text ? fact.text : number, value + 1);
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

static bool all_facts(const struct tr2_node *root,
		      const struct string_list *list)
{
	for (size_t i = 0; i < list->nr; i++) {
		struct string_list one = { .items = list->items + i, .nr = 1 };

		if (!any_process(root, &one, has_fact))
			return false;
	}
	return true;
}

static bool is_listed(const char *value, const struct string_list *list)
{
	for (size_t i = 0; value && i < list->nr; i++)
		if (!strcasecmp(value, list->items[i].string))
			return true;
	return !list->nr;
}

/* People paste an address as some other log has it. */
static bool is_listed_address(const char *address, const struct string_list *list)
{
	for (size_t i = 0; address && i < list->nr; i++) {
		const char *wanted = list->items[i].string;
		size_t len = strlen(wanted);

		tr2_address_trim(&wanted, &len);
		if (!strncasecmp(address, wanted, len) && !address[len])
			return true;
	}
	return !list->nr;
}

static bool has_request(const struct tr2_filter *filter,
			const struct tr2_request *request)
{
	static const struct tr2_request none;

	if (!request)
		request = &none;
	return is_listed(request->rpc, &filter->rpcs) &&
	       is_listed(request->user, &filter->users) &&
	       is_listed_address(request->address, &filter->addresses);
}

bool tr2_filter_match(const struct tr2_filter *filter,
		      const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;

	return (!filter->failed || command->failed) &&
	       filter->put_away != (command->put_away ? TR2_FILTER_WITHOUT :
							TR2_FILTER_ONLY) &&
	       (!filter->outcomes ||
		tr2_outcome_matches(filter->outcomes, command)) &&
	       root->wall_us >= filter->min_duration_us &&
	       command->busy_us >= filter->min_busy_us &&
	       tr2_max(command->cpu_us, 0) >= filter->min_cpu_us &&
	       root->end_us >= filter->since_us &&
	       (!filter->until_us || root->start_us <= filter->until_us) &&
	       has_request(filter, tr2_command_request(command)) &&
	       any_process(root, &filter->commands, has_name) &&
	       any_process(root, &filter->repos, has_repo) &&
	       any_process(root, &filter->sids, has_sid) &&
	       all_facts(root, &filter->facts);
}

void tr2_filter_release(struct tr2_filter *filter)
{
	string_list_clear(&filter->commands, 0);
	string_list_clear(&filter->repos, 0);
	string_list_clear(&filter->sids, 0);
	string_list_clear(&filter->rpcs, 0);
	string_list_clear(&filter->users, 0);
	string_list_clear(&filter->addresses, 0);
	string_list_clear(&filter->facts, 0);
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
