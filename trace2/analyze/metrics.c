#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/analyze/incident.h"
#include "trace2/analyze/metrics.h"
#include "trace2/analyze/pack_stats.h"
#include "trace2/read/outcome.h"

#define MS	INT64_C(1000)
#define SECONDS (1000 * MS)
#define MIB	INT64_C(1048576)

/* clang-format off */
static const int64_t time_buckets[] = {
	1 * MS, 5 * MS, 10 * MS, 25 * MS, 50 * MS, 100 * MS, 250 * MS, 500 * MS,
	1 * SECONDS, 2500 * MS, 5 * SECONDS, 10 * SECONDS, 30 * SECONDS,
	60 * SECONDS, 300 * SECONDS, 1800 * SECONDS, 0
};
static const int64_t region_buckets[] = {
	1 * MS, 10 * MS, 100 * MS, 1 * SECONDS, 10 * SECONDS, 100 * SECONDS, 0
};
static const int64_t gitaly_buckets[] = {
	5 * MS, 10 * MS, 25 * MS, 50 * MS, 100 * MS, 250 * MS, 500 * MS,
	1 * SECONDS, 2500 * MS, 5 * SECONDS, 10 * SECONDS, 0
};
static const int64_t memory_buckets[] = {
	8 * MIB, 16 * MIB, 32 * MIB, 64 * MIB, 128 * MIB, 256 * MIB, 512 * MIB,
	1024 * MIB, 2048 * MIB, 4096 * MIB, 8192 * MIB, 16384 * MIB,
	65536 * MIB, 0
};
static const int64_t count_buckets[] = {
	1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000,
	1000000000, 0
};

enum family {
	COMMAND_TIME,
	COMMAND_CPU,
	COMMAND_MEMORY,
	COMMAND_FAILURES,
	COMMAND_BUSY,
	COMMAND_OUTCOMES,
	COMMAND_STATES,
	RPC_CPU,
	INCIDENTS,
	KILL_INCIDENTS,
	FINDINGS,
	FINDINGS_TIME,
	ACTIVITY_TIME,
	ACTIVITY_CPU,
	REGION_TIME,
	REGION_CPU,
	TIMER_TIME,
	HOOK_TIME,
	HOOK_FAILURES,
	HOOK_CPU,
	PACK_STAGES,
	PACK_STATS,
	PACK_BYTES,
	PACK_CHOICES,
	GITALY_STAGES,
	GITALY_STATS,
	FAMILY_NR
};

static const struct tr2_metric_def defs[FAMILY_NR] = {
	[COMMAND_TIME] = { "git_command_duration_seconds",
		"Wall time of Git processes.", { "command" } },
	[COMMAND_CPU] = { "git_command_cpu_seconds",
		"CPU time of Git processes, without children.", { "command" } },
	[COMMAND_MEMORY] = { "git_command_max_rss_bytes",
		"Peak resident memory of Git processes.", { "command" } },
	[COMMAND_FAILURES] = { "git_command_failures_total",
		"Git processes that failed.", { "command", "reason" } },
	[COMMAND_BUSY] = { "git_command_busy_seconds",
		"Wall time of Git processes, without waits for a request.",
		{ "command" } },
	[COMMAND_OUTCOMES] = { "git_command_outcomes_total",
		"Git processes by how they ended.", { "command", "outcome" } },
	[COMMAND_STATES] = { "git_command_state_seconds_total",
		"Wall time of Git processes, by what they were doing.",
		{ "command", "state" } },
	[RPC_CPU] = { "git_rpc_cpu_seconds_total",
		"CPU time of commands, with all that they ran, by the RPC that they served.",
		{ "rpc" } },
	[INCIDENTS] = { "git_incidents_total",
		"Kills and crashes that are not routine.", { "outcome" } },
	[KILL_INCIDENTS] = { "git_kill_incidents_total",
		"Kills after long work, or at a limit.", { "reason" } },
	[FINDINGS] = { "git_findings_total",
		"Commands that a known cause made slow.", { "cause" } },
	[FINDINGS_TIME] = { "git_findings_seconds_total",
		"Time that commands lost to a known cause.", { "cause" } },
	[ACTIVITY_TIME] = { "git_activity_seconds_total",
		"Time of commands, by what they were doing or waiting for.",
		{ "activity", "kind" } },
	[ACTIVITY_CPU] = { "git_activity_cpu_seconds_total",
		"CPU time of commands, with all that they ran, by what it was for.",
		{ "activity" } },
	[REGION_TIME] = { "git_region_duration_seconds",
		"Wall time that one process spent in a region.", { "command", "region" } },
	[REGION_CPU] = { "git_region_cpu_seconds_total",
		"CPU time spent in a region.", { "command", "region" } },
	[TIMER_TIME] = { "git_timer_seconds_total",
		"Time measured by a Trace2 timer.", { "command", "timer" } },
	[HOOK_TIME] = { "git_hook_duration_seconds",
		"Wall time that one process spent on a hook.", { "hook" } },
	[HOOK_FAILURES] = { "git_hook_failures_total",
		"Runs of a hook that failed.", { "hook" } },
	[HOOK_CPU] = { "git_hook_cpu_seconds_total",
		"CPU time of a hook, with all that it ran.", { "hook" } },
	[PACK_STAGES] = { "git_pack_objects_stage_duration_seconds",
		"Wall time of the stages of pack-objects.", { "stage" } },
	[PACK_STATS] = { "git_pack_objects_statistics",
		"Objects and packs that one pack-objects handled.", { "type" } },
	[PACK_BYTES] = { "git_pack_objects_written_bytes_total",
		"Size of the packs that were written." },
	[PACK_CHOICES] = { "git_pack_objects_choices_total",
		"How pack-objects went about its work, and why.", { "choice", "value" } },
	[GITALY_STAGES] = { "gitaly_pack_objects_stages_seconds",
		"Wall time of the stages of pack-objects.", { "stage" } },
	[GITALY_STATS] = { "gitaly_pack_objects_stats",
		"Objects and packs that one pack-objects handled.", { "type" } },
};
/* clang-format on */

/* All that one process spent in nodes of one name. */
struct tr2_metrics_total {
	const struct tr2_node *first;
	int64_t wall_us, cpu_us;
};

static void add(struct tr2_metrics *m, enum family family, const char *label1,
		const char *label2, int64_t value)
{
	tr2_metric_add(&m->families[family], label1, label2, value);
}

/*
 * The name of a process may be an alias or a typing error. The one that it
 * reports is chosen by Git, apart from that of a dashed command.
 */
const char *tr2_metrics_command(const struct tr2_process *process)
{
	const char *name = process->node.name;

	if (process->cmd_name)
		return starts_with(process->cmd_name, "_run_dashed_") ?
			       "_run_dashed_" :
			       process->cmd_name;
	/* These report no name in older versions. */
	if (!strcmp(name, "daemon") || !strcmp(name, "shell") ||
	    !strcmp(name, "http-backend"))
		return name;
	return TR2_METRIC_OTHER;
}

/*
 * A server kills a command that lists things once it has read enough, which
 * takes a moment. Any other kill has thrown work away.
 */
static bool is_incident(const struct tr2_process *process)
{
	static const char *const listers[] = {
		"blame", "cat-file", "check-attr", "diff", "diff-tree",
		"for-each-ref", "grep", "log", "ls-tree", "rev-list", "show",
		"show-ref", "tag"
	};

	/* Its end is that of another process, which is counted itself. */
	if (process->end == TR2_END_EXEC || process->end == TR2_END_EXIT)
		return false;
	if (process->outcome != TR2_OUTCOME_KILLED)
		return process->outcome == TR2_OUTCOME_CRASHED;
	for (size_t i = 0; i < ARRAY_SIZE(listers); i++)
		if (!strcmp(process->node.name, listers[i]))
			return process->busy_us >= 500 * MS;
	return true;
}

static void count_process(struct tr2_metrics *m,
			  const struct tr2_process *process,
			  const char *command)
{
	bool killed = process->end != TR2_END_SIGNAL &&
		      tr2_process_killed(process);
	const char *incident = tr2_incident_name(tr2_incident_of_kill(process));

	add(m, COMMAND_TIME, command, NULL, process->node.wall_us);
	add(m, COMMAND_BUSY, command, NULL, process->busy_us);
	if (process->has_usage)
		add(m, COMMAND_CPU, command, NULL,
		    process->usage[TR2_TREE_USER_US] +
			    process->usage[TR2_TREE_SYS_US]);
	if (tr2_process_knows(process, TR2_TREE_MAX_RSS_KB))
		add(m, COMMAND_MEMORY, command, NULL,
		    (uint64_t)process->usage[TR2_TREE_MAX_RSS_KB] *
			    1024);

	for (size_t i = 0; process->node.states && i < TR2_STATE_NR; i++)
		if (process->node.states->us[i])
			add(m, COMMAND_STATES, command, tr2_state_names[i],
			    process->node.states->us[i]);

	/* rate() misses the first failure unless the series starts at 0. */
	add(m, COMMAND_FAILURES, command, "exit",
	    process->end == TR2_END_EXIT && process->code);
	add(m, COMMAND_FAILURES, command, "signal",
	    process->end == TR2_END_SIGNAL);
	add(m, COMMAND_FAILURES, command, "killed", killed);

	for (enum tr2_outcome outcome = TR2_OUTCOME_OK;
	     outcome < TR2_OUTCOME_NR; outcome++)
		if (outcome == process->outcome ||
		    outcome == TR2_OUTCOME_ERROR ||
		    outcome >= TR2_OUTCOME_KILLED)
			add(m, COMMAND_OUTCOMES, command,
			    tr2_outcome_name(outcome),
			    outcome == process->outcome);
	if (is_incident(process))
		add(m, INCIDENTS, tr2_outcome_name(process->outcome), NULL, 1);
	if (incident)
		add(m, KILL_INCIDENTS, incident, NULL, 1);
}

static bool same_name(const struct tr2_node *a, const struct tr2_node *b)
{
	return a->kind == b->kind && !strcmp(a->name, b->name);
}

static void add_to_totals(struct tr2_metrics *m, const struct tr2_node *node)
{
	size_t i = 0;

	for (const struct tr2_node *up = node->parent;
	     up->kind == TR2_NODE_REGION; up = up->parent)
		if (same_name(up, node))
			return;

	while (i < m->totals_nr && !same_name(m->totals[i].first, node))
		i++;
	if (i == m->totals_nr) {
		ALLOC_GROW_BY(m->totals, m->totals_nr, 1, m->totals_alloc);
		m->totals[i].first = node;
	}
	m->totals[i].wall_us = tr2_sum(m->totals[i].wall_us, node->wall_us);
	if (node->cpu_us != TR2_UNKNOWN)
		m->totals[i].cpu_us = tr2_sum(m->totals[i].cpu_us,
					      node->cpu_us);
}

static void count_pack_data(struct tr2_metrics *m,
			    const struct tr2_datum *datum)
{
	static const char choices[][24] = {
		"bitmap/not-used", "bitmap/not-written",
		"pack-objects/mode", "pack-objects/no-reuse"
	};

	for (; datum; datum = datum->next) {
		if (datum->has_sum &&
		    !strcmp(datum->name, "pack-objects/bytes"))
			add(m, PACK_BYTES, NULL, NULL, datum->sum);
		for (size_t i = 0; datum->text && i < ARRAY_SIZE(choices); i++)
			if (!strcmp(datum->name, choices[i]))
				add(m, PACK_CHOICES, datum->name, datum->text,
				    1);
	}
}

static const char *hook_label(const struct tr2_node *node)
{
	const char *name = node->name;

	skip_prefix(name, "hook:", &name);
	return name;
}

static void add_process(struct tr2_metrics *m,
			const struct tr2_process *process)
{
	const struct tr2_node *root = &process->node;
	const char *command = tr2_metrics_command(process);
	int64_t stats[TR2_PACK_STATS_NR];

	/* One that has detached is counted when its background part ends. */
	if (process->end != TR2_END_DETACH)
		count_process(m, process, command);

	m->totals_nr = 0;
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		if (node->process != process)
			continue;
		if (!strcmp(command, "pack-objects"))
			count_pack_data(m, node->data);
		if (node->spawn && node->spawn->is_hook) {
			add(m, HOOK_FAILURES, hook_label(node), NULL,
			    node->spawn->failed);
			add_to_totals(m, node);
		} else if (node->kind == TR2_NODE_REGION &&
			   !starts_with(node->name, "progress/")) {
			/*
			 * The titles of progress meters are translated and hold
			 * numbers.
			 */
			add_to_totals(m, node);
		}
	}

	for (size_t i = 0; i < m->totals_nr; i++) {
		const struct tr2_metrics_total *total = &m->totals[i];
		const struct tr2_node *node = total->first;
		const char *stage = tr2_pack_stats_stage(node);

		if (node->spawn) {
			add(m, HOOK_TIME, hook_label(node), NULL,
			    total->wall_us);
			if (node->cpu_us != TR2_UNKNOWN)
				add(m, HOOK_CPU, hook_label(node), NULL,
				    total->cpu_us);
			continue;
		}
		add(m, REGION_TIME, command, node->name, total->wall_us);
		if (node->cpu_us != TR2_UNKNOWN)
			add(m, REGION_CPU, command, node->name, total->cpu_us);
		if (stage)
			add(m, m->gitaly ? GITALY_STAGES : PACK_STAGES, stage,
			    NULL, total->wall_us);
	}

	for (const struct tr2_meter *t = root->timers; t; t = t->next)
		add(m, TIMER_TIME, command, t->name, t->total_us);

	tr2_pack_stats_get(process, stats);
	for (size_t i = 0; i < TR2_PACK_STATS_NR; i++)
		if (stats[i] != TR2_UNKNOWN)
			add(m, m->gitaly ? GITALY_STATS : PACK_STATS,
			    tr2_pack_stats[i].type, NULL, stats[i]);
}

static void count_findings(struct tr2_metrics *m, const struct tr2_clues *clues,
			   bool even_none)
{
	for (size_t i = 0; i < TR2_CAUSES_NR; i++) {
		const struct tr2_cause *cause = tr2_causes[i];
		int64_t us = tr2_clues_cost(clues, cause);

		if (!us && !even_none)
			continue;
		add(m, FINDINGS, cause->name, NULL, !!us);
		add(m, FINDINGS_TIME, cause->name, NULL, us);
	}
}

static void count_account(struct tr2_metrics *m, const struct tr2_account *account)
{
	for (size_t i = 0; i < account->nr; i++) {
		const struct tr2_account_entry *entry = &account->entries[i];
		const struct tr2_activity *activity = entry->activity;

		add(m, ACTIVITY_TIME, activity->name,
		    tr2_activity_kind_name(activity->kind), entry->us);
		if (entry->cpu_us)
			add(m, ACTIVITY_CPU, activity->name, NULL, entry->cpu_us);
	}
}

static const int64_t *buckets_of(enum family family)
{
	if (ends_with(defs[family].name, "_total"))
		return NULL;
	if (family == COMMAND_MEMORY)
		return memory_buckets;
	if (family == REGION_TIME)
		return region_buckets;
	if (family == GITALY_STAGES)
		return gitaly_buckets;
	return family == PACK_STATS || family == GITALY_STATS ? count_buckets :
								time_buckets;
}

void tr2_metrics_init(struct tr2_metrics *m, bool gitaly)
{
	const struct tr2_clues no_clues = { 0 };

	*m = (struct tr2_metrics){ .gitaly = gitaly, .nr = FAMILY_NR };
	ALLOC_ARRAY(m->families, m->nr);
	for (size_t i = 0; i < m->nr; i++)
		tr2_metric_init(&m->families[i], &defs[i], buckets_of(i));

	/* These are there before any command, so that the first one alerts. */
	add(m, INCIDENTS, tr2_outcome_name(TR2_OUTCOME_KILLED), NULL, 0);
	add(m, INCIDENTS, tr2_outcome_name(TR2_OUTCOME_CRASHED), NULL, 0);
	for (int i = TR2_KILL_LONG_WORK; i < TR2_KILL_INCIDENT_NR; i++)
		add(m, KILL_INCIDENTS, tr2_incident_name(i), NULL, 0);
	count_findings(m, &no_clues, true);
}

void tr2_metrics_add(struct tr2_metrics *m, const struct tr2_command *command,
		     const struct tr2_clues *clues)
{
	const struct tr2_request *request = command->root->request;
	const struct tr2_node *root = &command->root->node;

	if (request && command->root->end != TR2_END_RUNNING && command->cpu_us >= 0)
		add(m, RPC_CPU, request->rpc ? request->rpc : TR2_METRIC_OTHER, NULL,
		    command->cpu_us);
	if (command->root->end != TR2_END_RUNNING && clues->nr)
		count_findings(m, clues, false);
	if (command->root->end != TR2_END_RUNNING)
		count_account(m, &clues->account);
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		if (node->kind == TR2_NODE_PROCESS &&
		    node->process->end != TR2_END_RUNNING)
			add_process(m, node->process);
}

void tr2_metrics_release(struct tr2_metrics *m)
{
	for (size_t i = 0; i < m->nr; i++)
		tr2_metric_release(&m->families[i]);
	free(m->families);
	free(m->totals);
}
