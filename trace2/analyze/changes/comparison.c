#include "git-compat-util.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/analyze/changes/comparison.h"
#include "trace2/analyze/groups.h"
#include "trace2/read/facts.h"
#include "trace2/read/outcome.h"
#include "trace2/read/service.h"

/* Traced text that is kept is cut after this many bytes. */
#define MAX_NAME_BYTES 200
#define MAX_PATH_BYTES 4096

/* The waits of one command for further hooks and programs go by their role. */
#define MAX_SUBJECTS 8

enum name {
	NAME_COMMAND,
	NAME_REQUEST,
	NAME_RPC,
	NAME_REPO,
	NAME_PROJECT,
	NAME_CALLER,
	NAME_ADDRESS,
	NAME_ERROR,
	NAME_NR
};

/* What is known of one command. */
struct request {
	const struct tr2_command *command;
	enum tr2_side side;
	struct strbuf names[NAME_NR];
	struct tr2_stream_key key;
	struct tr2_flow flow;
	bool ended[TR2_ENDING_NR];
	bool is_refused;

	/* The waits for hooks and programs are taken out of the account. */
	struct tr2_account account;
	struct subject {
		const struct tr2_activity *activity;
		const char *name;
		double us, cpu_us;
	} subjects[MAX_SUBJECTS];
	size_t nr_subjects;
};

void tr2_comparison_init(struct tr2_comparison *comparison)
{
	for (size_t side = 0; side < TR2_SIDE_NR; side++)
		comparison->sides[side] = (struct tr2_comparison_side){
			.findings = TR2_FINDINGS_INIT
		};
	tr2_streams_init(&comparison->streams);
}

void tr2_comparison_release(struct tr2_comparison *comparison)
{
	for (size_t i = 0; i < TR2_SIDE_NR; i++) {
		struct tr2_comparison_side *side = &comparison->sides[i];

		tr2_period_release(&side->period);
		tr2_findings_release(&side->findings);
		tr2_clues_history_release(&side->history);
		free(side->version);
	}
	tr2_streams_release(&comparison->streams);
}

const char *tr2_comparison_version(const struct tr2_comparison_side *side)
{
	return 5.0 * side->version_lead >= side->all.count ? side->version : NULL;
}

/* Cut between two characters. Return the text, or NULL if it is empty. */
static const char *cut(struct strbuf *text, size_t len)
{
	if (text->len > len) {
		while (len && (text->buf[len] & 0xc0) == 0x80)
			len--;
		strbuf_setlen(text, len);
	}
	return text->len ? text->buf : NULL;
}

/* A repository is called as in `top`: by its work tree, if it has one. */
static const char *name_repo(struct strbuf *out, const char *path)
{
	strbuf_reset(out);
	strbuf_addstr(out, path ? path : "");
	if (strcmp(out->buf, "/.git"))
		strbuf_strip_suffix(out, "/.git");
	return cut(out, MAX_PATH_BYTES);
}

struct tr2_stream *tr2_comparison_repo(const struct tr2_comparison *comparison,
				       const char *path)
{
	struct strbuf name = STRBUF_INIT;
	struct tr2_stream_key key = { .level = TR2_STREAM_REPO,
				      .repo = name_repo(&name, path) };
	struct tr2_stream *stream = tr2_streams_find(&comparison->streams, &key);

	strbuf_release(&name);
	return stream;
}

/* The value that `top` has for this key, or NULL. */
static const char *look_up(struct request *request, enum name name, const char *key)
{
	tr2_groups_add_value(&request->names[name], request->command, key);
	return cut(&request->names[name], MAX_NAME_BYTES);
}

static const struct tr2_process *find_process(const struct tr2_node *root,
					      const char *name)
{
	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root))
		if (node->kind == TR2_NODE_PROCESS && !strcmp(node->name, name))
			return node->process;
	return NULL;
}

/* A stock Git does not say which bare repository it serves, but is given its path. */
static const char *repo_of_server(const struct tr2_process *server)
{
	const char *repo = tr2_facts_own_repo(server), *last = NULL;

	if (repo || !*server->argv)
		return repo;
	for (const char **arg = server->argv + 1; *arg; arg++)
		last = *arg;
	if (!last || *last == '-' || !strcmp(last, ".") || !strcmp(last, server->node.name))
		return NULL;
	return last;
}

/*
 * If both ends of a transfer are in the trace, it counts for the repository that
 * was served. Each clone has a folder of its own, which would make all unlike.
 */
static const struct tr2_process *find_server(const struct tr2_command *command)
{
	static const char *const clients[] = { "clone", "fetch", "pull", "push",
					       "ls-remote", NULL };
	static const char *const servers[] = { "upload-pack", "receive-pack", NULL };
	const struct tr2_node *root = &command->root->node;

	if (command->service)
		return find_process(root, command->service);
	if (tr2_cause_within(root, servers))
		return command->root;
	if (!tr2_cause_within(root, clients))
		return NULL;
	return find_process(root, strcmp(root->name, "push") ? "upload-pack" : "receive-pack");
}

static const char *find_repo(const struct tr2_command *command)
{
	const struct tr2_process *server = find_server(command);
	const char *repo = command->service_repo;

	if (!repo && server)
		repo = repo_of_server(server);
	return repo ? repo : tr2_facts_repo(command->root);
}

static void find_kind(struct request *request)
{
	const struct tr2_node *root = &request->command->root->node;
	struct tr2_stream_key *key = &request->key;

	key->command = look_up(request, NAME_COMMAND, "command");
	key->request = look_up(request, NAME_REQUEST, "request");
	key->rpc = look_up(request, NAME_RPC, "rpc");

	/* A stock log has no facts, but polls must not be mixed with fetches. */
	if (!key->request && request->command->cpu_us < 0 &&
	    find_process(root, "upload-pack"))
		key->request = find_process(root, "pack-objects") ? "fetch" : "listing";
}

static void find_names(struct request *request)
{
	static const char *const caller_keys[] = { "user", "address", "agent" };
	struct tr2_stream_key *key = &request->key;

	find_kind(request);
	key->repo = name_repo(&request->names[NAME_REPO], find_repo(request->command));
	for (size_t i = 0; !key->caller && i < ARRAY_SIZE(caller_keys); i++) {
		key->caller = look_up(request, NAME_CALLER, caller_keys[i]);
		key->caller_key = key->caller ? caller_keys[i] : NULL;
	}
	if (key->caller_key == caller_keys[0])
		look_up(request, NAME_ADDRESS, "address");
	look_up(request, NAME_PROJECT, "project");
}

static void find_ending(struct request *request)
{
	const struct tr2_node *root = &request->command->root->node;
	enum tr2_outcome outcome = tr2_service_outcome(request->command);
	struct strbuf *error = &request->names[NAME_ERROR];
	const struct tr2_node *refusal = tr2_service_refusal(request->command);
	const struct tr2_error *first = NULL;

	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root))
		if (node->errors && (!first || node->errors->time_us < first->time_us))
			first = node->errors;
	request->is_refused = refusal;
	request->ended[TR2_ENDING_CUT_OFF] = outcome == TR2_OUTCOME_HANGUP ||
					     outcome == TR2_OUTCOME_CANCELLED;
	request->ended[TR2_ENDING_FAILED] = refusal || outcome == TR2_OUTCOME_ERROR ||
					    outcome == TR2_OUTCOME_KILLED ||
					    outcome == TR2_OUTCOME_CRASHED;
	if (!request->ended[TR2_ENDING_FAILED])
		return;
	if (refusal)
		strbuf_addf(error, "%s exited with %" PRId64, refusal->name,
			    refusal->spawn->code);
	else if (first && first->message)
		strbuf_addstr(error, first->message);
	else if (outcome != TR2_OUTCOME_ERROR)
		strbuf_addstr(error, tr2_outcome_name(outcome));
}

static void add_part(const struct tr2_account_part *part, void *data)
{
	struct request *request = data;
	struct subject *subject = request->subjects;
	const struct subject *end = subject + request->nr_subjects;

	if (part->activity->kind != TR2_ACTIVITY_WAIT || !part->subject ||
	    strlen(part->subject) > MAX_NAME_BYTES)
		return;
	while (subject < end && (subject->activity != part->activity ||
				 strcmp(subject->name, part->subject)))
		subject++;
	if (subject == end) {
		if (request->nr_subjects == MAX_SUBJECTS)
			return;
		*subject = (struct subject){ part->activity, part->subject };
		request->nr_subjects++;
	}
	subject->us += part->us;
	subject->cpu_us += part->cpu_us;
}

static void measure(struct request *request)
{
	const struct tr2_command *command = request->command;
	struct tr2_account *account = &request->account;

	request->flow = (struct tr2_flow){
		.count = 1,
		.cpu_us = tr2_max(command->cpu_us, 0),
		.busy_us = command->busy_us,
	};
	tr2_account_make(account, command, add_part, request);
	for (size_t i = 0; i < account->nr; i++) {
		struct tr2_account_entry *entry = &account->entries[i];

		if (entry->activity == TR2_ROLE(CORE))
			request->flow.core_wait_us = entry->us;
		for (size_t j = 0; j < request->nr_subjects; j++) {
			const struct subject *subject = &request->subjects[j];

			if (subject->activity != entry->activity)
				continue;
			entry->us -= (int64_t)subject->us;
			entry->cpu_us -= (int64_t)subject->cpu_us;
		}
	}
}

static void add_spent(struct tr2_streams *streams, struct tr2_costs *costs,
		      enum tr2_side side, const struct subject *what)
{
	struct tr2_spent *spent;

	/* Rounding leaves a little of an entry that went to subjects. */
	if (what->activity->kind == TR2_ACTIVITY_PERSON ||
	    (what->us <= MAX_SUBJECTS && what->cpu_us <= MAX_SUBJECTS))
		return;
	spent = tr2_streams_spent(streams, costs, what->activity, what->name);
	tr2_moments_add(&spent->us[side], what->us);
	spent->cpu_us[side] += what->cpu_us;
}

static void add_costs(struct tr2_streams *streams, struct tr2_costs *costs,
		      struct request *request)
{
	enum tr2_side side = request->side;
	double own_us = request->flow.busy_us;

	for (size_t i = 0; i < TR2_ENDING_NR; i++)
		costs->ended[i][side] += request->ended[i];
	if (request->ended[TR2_ENDING_FAILED]) {
		costs->refused[side] += request->is_refused;
		costs->failed_cpu_us[side] += request->flow.cpu_us;
		tr2_streams_vote(streams, &costs->error[side], &costs->error_lead[side],
				 cut(&request->names[NAME_ERROR], MAX_NAME_BYTES));
		return;
	}

	for (size_t i = 0; i < request->account.nr; i++) {
		const struct tr2_account_entry *entry = &request->account.entries[i];

		add_spent(streams, costs, side,
			  &(struct subject){ entry->activity, NULL, entry->us, entry->cpu_us });
	}
	for (size_t i = 0; i < request->nr_subjects; i++) {
		add_spent(streams, costs, side, &request->subjects[i]);
		own_us -= request->subjects[i].us;
	}
	costs->count[side]++;
	tr2_moments_add(&costs->cpu[side], request->flow.cpu_us);
	tr2_moments_add(&costs->own[side], own_us);
}

static int64_t end_of(const struct request *request)
{
	return request->command->root->node.end_us;
}

static struct tr2_stream *add_to(struct tr2_streams *streams, struct request *request,
				 enum tr2_stream_level level)
{
	struct tr2_stream_key key = tr2_stream_key_at(&request->key, level);
	struct tr2_stream *stream = tr2_streams_get(streams, &key);
	enum name alias = level == TR2_STREAM_REPO ? NAME_PROJECT : NAME_ADDRESS;

	tr2_flow_add(&stream->flow[request->side], &request->flow, end_of(request));
	if (stream->costs)
		add_costs(streams, stream->costs, request);
	else if (request->names[alias].len)
		tr2_streams_vote(streams, &stream->alias, &stream->alias_lead,
				 request->names[alias].buf);
	return stream;
}

static void add_states(struct tr2_streams *streams, const struct request *request,
		       const struct tr2_stream *kind)
{
	const struct tr2_node *root = &request->command->root->node;
	struct strbuf name = STRBUF_INIT;

	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root)) {
		struct tr2_stream_key key = { .level = TR2_STREAM_REPO };

		if (node->kind != TR2_NODE_PROCESS || !node->process->facts)
			continue;
		key.repo = name_repo(&name, tr2_facts_own_repo(node->process));
		if (key.repo)
			tr2_repo_state_add(tr2_streams_get(streams, &key)->state,
					   request->side, node->process, kind);
	}
	strbuf_release(&name);
}

static void add_to_streams(struct tr2_streams *streams, struct request *request)
{
	struct tr2_stream_key *key = &request->key;
	struct tr2_stream_key kind = tr2_stream_key_at(key, TR2_STREAM_KIND);

	tr2_streams_trim(streams);
	if (!key->command ||
	    (tr2_streams_has_all_kinds(streams) && !tr2_streams_find(streams, &kind))) {
		key->command = "(other)";
		key->request = key->rpc = NULL;
	}
	add_states(streams, request, add_to(streams, request, TR2_STREAM_KIND));
	add_to(streams, request, TR2_STREAM_PLACE);
	if (key->repo)
		add_to(streams, request, TR2_STREAM_REPO);
	if (key->caller) {
		add_to(streams, request, TR2_STREAM_CALLER);
		add_to(streams, request, TR2_STREAM_PAIR);
	}
}

/* A record tells this only if trace2.configParams or trace2.envVars asks for it. */
static double sampled_share(const struct tr2_process *root)
{
	double share = 1;

	for (const struct tr2_param *param = root->params; param; param = param->next) {
		bool overrides = !strcmp(param->key, "GIT_TRACE2_TREE_SAMPLE");

		if (!param->value ||
		    (!overrides && strcasecmp(param->key, "trace2.treeSample")))
			continue;
		share = strtod(param->value, NULL);
		if (overrides)
			break;
	}
	return share >= 1e-9 && share < 1 ? share : 1;
}

static void add_to_side(struct tr2_comparison *comparison, const struct request *request)
{
	struct tr2_comparison_side *side = &comparison->sides[request->side];
	const struct tr2_command *command = request->command;
	const char *version = command->root->version;
	struct tr2_clues clues;

	tr2_period_add(&side->period, &command->root->node);
	tr2_flow_add(&side->all, &request->flow, end_of(request));
	side->with_cpu += command->cpu_us >= 0;
	side->with_rpc += !!request->key.rpc;
	side->sampled += sampled_share(command->root);
	if (version && strlen(version) <= MAX_NAME_BYTES)
		tr2_streams_vote(&comparison->streams, &side->version,
				 &side->version_lead, version);
	tr2_clues_find(&clues, command, &side->history);
	tr2_findings_add(&side->findings, command, &clues);
}

void tr2_comparison_add(struct tr2_comparison *comparison, enum tr2_side side,
			const struct tr2_command *command)
{
	struct request request = { .command = command, .side = side };

	for (size_t i = 0; i < NAME_NR; i++)
		strbuf_init(&request.names[i], 0);
	find_names(&request);
	find_ending(&request);
	measure(&request);
	add_to_side(comparison, &request);
	add_to_streams(&comparison->streams, &request);
	for (size_t i = 0; i < NAME_NR; i++)
		strbuf_release(&request.names[i]);
}
