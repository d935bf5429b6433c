#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "string-list.h"
#include "trace2/analyze/groups.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/table.h"
#include "trace2/cmd/terminal.h"
#include "trace2/read/client.h"
#include "trace2/read/request.h"
#include "trace2/view/top.h"

#define ROWS_ON_A_SCREEN 20

static enum tr2_group_measure parse_sort(const char *name)
{
	static const char *const names[TR2_GROUP_MEASURE_NR] = {
		"cpu", "wall", "busy", "memory", "bytes", "count"
	};

	for (enum tr2_group_measure i = 0; i < TR2_GROUP_MEASURE_NR; i++)
		if (!strcmp(name, names[i]))
			return i;
	die(_("cannot sort by '%s'; use cpu, wall, busy, memory, bytes or count"),
	    name);
}

static void warn_of_missing_key(const char *key, const struct tr2_input *input)
{
	bool is_user = !strcmp(key, "user");

	if (starts_with(key, "env:"))
		warning(_("no command has '%s'; is it in trace2.envVars?"), key);
	else if (!input->server_logs.nr && (is_user || !strcmp(key, "address")))
		warning(_("no command has '%s'; put %s into trace2.envVars, "
			  "or give Gitaly's log with --server-log"),
			key,
			is_user ? TR2_CLIENT_USER_VARIABLES :
				  TR2_CLIENT_ADDRESS_VARIABLES);
	else if (tr2_request_key_parse(key) != TR2_REQUEST_KEY_NR &&
		 !input->server_logs.nr && !input->requests)
		warning(_("no command has '%s'; give Gitaly's log with --server-log"), key);
	else
		warning(_("no command has '%s'"), key);
}

static void add_command(const struct tr2_command *command, void *groups)
{
	tr2_groups_add(groups, command);
}

int cmd_trace2_top(int argc, const char **argv, const char *prefix UNUSED,
		   struct repository *repo)
{
	struct tr2_input input = TR2_INPUT_INIT;
	struct tr2_output output = TR2_OUTPUT_INIT;
	struct string_list names = STRING_LIST_INIT_DUP;
	const char *keys[TR2_GROUPS_MAX_KEYS];
	struct tr2_groups groups = { .keys = keys };
	struct strbuf text = STRBUF_INIT;
	const char *group_by = "repo", *sort = "cpu";
	size_t limit = 0;
	int json = 0, ret;
	struct option options[] = {
		OPT_STRING_F(0, "group-by", &group_by, N_("keys"),
			     N_("repo, command, request, agent, outcome, host, "
				"hour, minute, rpc, project, user, address, "
				"service, via, correlation_id, cache, activity, "
				"env:<name> or a fact"),
			     PARSE_OPT_NONEG),
		OPT_STRING_F(0, "sort", &sort, N_("column"),
			     N_("cpu, wall, busy, memory, bytes or count"),
			     PARSE_OPT_NONEG),
		OPT_TR2_LIMIT(&limit, N_("list at most this many groups")),
		OPT_BOOL(0, "json", &json, N_("write JSON")),
		OPT_END(),
	};

	argc = tr2_input_parse_options(argc, argv, options, tr2_cmd_top_usage,
				       &input);
	groups.sort_by = parse_sort(sort);
	groups.for_programs = json;
	string_list_split_f(&names, group_by, ",", -1,
			    STRING_LIST_SPLIT_TRIM | STRING_LIST_SPLIT_NONEMPTY);
	if (!names.nr || names.nr > TR2_GROUPS_MAX_KEYS)
		die(_("--group-by takes from 1 to %d keys"), TR2_GROUPS_MAX_KEYS);
	for (size_t i = 0; i < names.nr; i++) {
		const char *name = names.items[i].string;

		if (unsorted_string_list_lookup(&names, name) == names.items + i)
			keys[groups.nr_keys++] = name;
	}
	if (!limit)
		limit = json ? SIZE_MAX : ROWS_ON_A_SCREEN;

	tr2_groups_init(&groups);
	input.connections_apart = true;
	input.fn = add_command;
	input.data = &groups;
	ret = tr2_input_read(&input, argc, argv);
	for (size_t i = 0; input.commands && i < groups.nr_keys; i++)
		if (!groups.seen[i])
			warn_of_missing_key(keys[i], &input);

	tr2_groups_finish(&groups);
	tr2_top_write(&text, &groups, limit, json);
	tr2_terminal_start_pager(repo, !json);
	tr2_output_finish(&output, &text, !ret || input.commands);
	tr2_groups_release(&groups);
	string_list_clear(&names, 0);
	tr2_input_release(&input);
	return ret;
}
