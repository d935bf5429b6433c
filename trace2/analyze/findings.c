#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/findings.h"
#include "trace2/analyze/functions.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/analyze/housekeeping.h"
#include "trace2/read/service.h"

/*
 * Minor clues make a finding if they cost this much together, came this often,
 * and are this much of the time of their repository.
 */
#define MINOR_TOTAL_US 250000
#define MINOR_TIMES    5
#define MINOR_PERCENT  25

static struct tr2_caller caller_of(const struct tr2_command *command)
{
	const struct tr2_request *request = tr2_command_request(command);
	struct tr2_caller caller = {
		.correlation_id = xstrdup_or_null(command->correlation_id),
		.service = command->service,
		.service_repo = xstrdup_or_null(command->service_repo),
	};

	for (enum tr2_request_key key = 0; key < TR2_REQUEST_KEY_NR; key++)
		caller.request[key] =
			xstrdup_or_null(tr2_request_value(request, key));
	return caller;
}

static void release_caller(struct tr2_caller *caller)
{
	free(caller->correlation_id);
	free(caller->service_repo);
	for (size_t i = 0; i < TR2_REQUEST_KEY_NR; i++)
		free(caller->request[i]);
}

static char *key_of(const struct tr2_clue *clue)
{
	return xstrfmt("%s %s\n%s", clue->cause->name,
		       clue->subject ? clue->subject : "",
		       clue->repo ? clue->repo : "");
}

static struct tr2_finding *new_finding(const struct tr2_clue *clue, bool merged)
{
	struct tr2_finding *finding = xmalloc(sizeof(*finding));

	*finding = (struct tr2_finding){
		.cause = clue->cause->name,
		.repo = merged ? NULL : xstrdup_or_null(clue->repo),
		.merged = merged,
		.fatal = clue->cause->fatal,
		.evidence = STRBUF_INIT,
		.cure = STRBUF_INIT,
	};
	return finding;
}

static void free_finding(struct tr2_finding *finding)
{
	free(finding->repo);
	free(finding->project);
	free(finding->sid);
	release_caller(&finding->caller);
	strbuf_release(&finding->evidence);
	strbuf_release(&finding->cure);
	free(finding);
}

static void list_finding(struct tr2_findings *findings, const char *key,
			 struct tr2_finding *finding)
{
	strmap_put(&findings->map, key, finding);
	ALLOC_GROW(findings->items, findings->nr + 1, findings->alloc);
	findings->items[findings->nr++] = finding;
}

static struct tr2_finding *finding_for(struct tr2_findings *findings,
				       const struct tr2_clue *clue)
{
	char *key = key_of(clue);
	struct tr2_finding *finding = strmap_get(&findings->map, key);
	bool merged = !finding && findings->nr >= TR2_FINDINGS_MAX;

	if (merged) {
		key[strlen(clue->cause->name)] = '\0';
		finding = strmap_get(&findings->map, key);
	}
	if (!finding) {
		finding = new_finding(clue, merged);
		list_finding(findings, key, finding);
	}
	free(key);
	return finding;
}

/* Take the evidence and the cure from this clue, if it is the worst so far. */
static void describe(struct tr2_finding *finding, const struct tr2_clue *clue,
		     const struct tr2_command *command)
{
	const struct tr2_process *process = clue->node->process;

	/* Any command may tell it, as the log may not cover the worst. */
	if (finding->repo && !finding->project)
		finding->project = xstrdup_or_null(
			tr2_gitaly_project(clue->node, finding->repo));
	if (clue->cost_us <= finding->worst_us)
		return;

	finding->worst_us = clue->cost_us;
	free(finding->sid);
	finding->sid = xstrdup(command->root->sid);
	release_caller(&finding->caller);
	finding->caller = caller_of(command);
	strbuf_reset(&finding->evidence);
	tr2_cause_add_traced(&finding->evidence, "", process->node.name);
	strbuf_addch(&finding->evidence, ' ');
	clue->cause->evidence(&finding->evidence, clue->node);
	if (!finding->fatal && !tr2_cause_finished(process))
		strbuf_addstr(&finding->evidence, _("; it had not finished"));
	strbuf_reset(&finding->cure);
	clue->cause->cure(&finding->cure, clue->node);
	tr2_cure_finish(&finding->cure, clue->node);
	tr2_housekeeping_finish(&finding->cure);
}

static void add_clue(struct tr2_findings *findings, const struct tr2_clue *clue,
		     const struct tr2_command *command, bool slow)
{
	struct tr2_finding *finding = finding_for(findings, clue);

	finding->cost_us = tr2_sum(finding->cost_us, clue->cost_us);
	finding->commands++;
	finding->has_cheap |= !slow;
	describe(finding, clue, command);
}

/* Move what a sum has gathered to a finding, each time that it is enough. */
static void add_minor_clue(struct tr2_findings *findings,
			   const struct tr2_clue *clue,
			   const struct tr2_command *command, bool slow)
{
	struct tr2_minor_sum *sum = tr2_minor_clue(&findings->minor, clue);
	struct tr2_finding *finding;
	char *key;

	if (!sum)
		return;
	sum->has_cheap |= !slow;
	if (!sum->is_followed && !clue->cause->fatal && sum->cost_us < MINOR_TOTAL_US)
		return;

	key = key_of(clue);
	finding = strmap_get(&findings->candidates, key);
	if (!finding && strmap_get_size(&findings->candidates) < TR2_FINDINGS_MAX) {
		finding = new_finding(clue, false);
		strmap_put(&findings->candidates, key, finding);
	}
	free(key);
	if (!finding)
		return;

	finding->cost_us = tr2_sum(finding->cost_us, sum->cost_us);
	finding->times = tr2_sum(finding->times, sum->times);
	finding->commands += sum->commands;
	finding->has_cheap |= sum->has_cheap;
	*sum = (struct tr2_minor_sum){ .hash = sum->hash, .is_followed = true };
	describe(finding, clue, command);
}

static void add_minor_clues(struct tr2_findings *findings,
			    const struct tr2_clues *clues,
			    const struct tr2_command *command)
{
	for (size_t i = 0; i < clues->nr_minor; i++)
		add_minor_clue(findings, &clues->items[clues->nr + i], command,
			       clues->slow);
}

static void release_largest(struct tr2_largest *largest)
{
	free(largest->sid);
	free(largest->command);
	free(largest->error);
	release_caller(&largest->caller);
	free(largest->region);
	free(largest->process);
	for (size_t i = 0; i < largest->nr_functions; i++)
		free(largest->functions[i].name);
}

/* A status file has facts, but neither waits nor samples. */
static bool has_only_status(const struct tr2_process *process)
{
	return process->end == TR2_END_RUNNING || process->end == TR2_END_DEAD;
}

/* Its root may have said nothing, and left that to the process that failed. */
static const char *last_error(const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;
	const struct tr2_error *last = NULL;

	if (tr2_service_outcome(command) != TR2_OUTCOME_ERROR)
		return NULL;
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		for (const struct tr2_error *e = node->errors; e; e = e->next)
			if (!last || e->time_us >= last->time_us)
				last = e;
	return last ? last->message : NULL;
}

static void find_largest(struct tr2_largest *largest,
			 const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node, *most = root;
	struct tr2_functions functions = tr2_functions_below(root);
	const struct tr2_states *states;

	for (const struct tr2_node *node = root->children; node;
	     node = tr2_node_next(node, root))
		if (node->self_us > most->self_us)
			most = node;
	/* Name the region around a worker or a progress meter, which says more. */
	while (most->parent && most->parent->kind == TR2_NODE_REGION &&
	       (most->kind == TR2_NODE_THREAD ||
		starts_with(most->name, "progress/")))
		most = most->parent;

	release_largest(largest);
	*largest = (struct tr2_largest){
		.sid = xstrdup(command->root->sid),
		.command = xstrdup(root->name),
		.caller = caller_of(command),
		.busy_us = command->busy_us,
		.has_no_end = (command->root->end == TR2_END_UNKNOWN && !command->put_away) ||
			      command->root->end == TR2_END_RUNNING,
		.error = xstrdup_or_null(last_error(command)),
		.signo = command->root->end == TR2_END_SIGNAL ? (int)command->root->code : 0,
		.region = xstrdup(most->name),
		.process = xstrdup(most->process->node.name),
		.region_us = most->kind == TR2_NODE_PROCESS ? most->self_us :
							      most->wall_us,
		.profiled = most->process->sample_period_us > 0,
		.unfinished = has_only_status(most->process),
	};

	states = most->process->node.states;
	for (size_t i = 0; states && i < TR2_STATE_NR; i++)
		if (states->us[i] > largest->state_us) {
			largest->state = tr2_state_names[i];
			largest->state_us = states->us[i];
		}

	largest->is_wait = most->spawn ||
			   (states && states->us[TR2_STATE_RUNNING] < largest->state_us &&
			    states->us[TR2_STATE_THREADS] < largest->state_us);
	if (largest->is_wait)
		functions.nr = 0;
	for (size_t i = 0; i < functions.nr && i < TR2_FINDINGS_FUNCTIONS; i++) {
		largest->functions[i].name = xstrdup(functions.items[i].name);
		largest->functions[i].share =
			(double)functions.items[i].samples / functions.samples;
		largest->nr_functions++;
	}
	free(functions.items);
}

/* A Git that records waits or a status would have noted any facts it met. */
static bool has_facts(const struct tr2_node *root)
{
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		if (node->process->facts || node->process->has_waits ||
		    node->process->status_path)
			return true;
	return false;
}

void tr2_findings_add(struct tr2_findings *findings,
		      const struct tr2_command *command,
		      const struct tr2_clues *clues)
{
	if (!findings->commands++ || command->busy_us > findings->largest.busy_us)
		find_largest(&findings->largest, command);
	findings->busy_us = tr2_sum(findings->busy_us, command->busy_us);
	tr2_minor_command(&findings->minor, command);
	if (clues->slow) {
		findings->slow++;
		findings->slow_us = tr2_sum(findings->slow_us, command->busy_us);
		findings->without_facts += !has_facts(&command->root->node);
	} else {
		struct tr2_clues cheap;

		tr2_clues_find_cheap(&cheap, command, clues->history);
		add_minor_clues(findings, &cheap, command);
	}
	for (size_t i = 0; i < clues->nr; i++)
		add_clue(findings, &clues->items[i], command, clues->slow);
	add_minor_clues(findings, clues, command);
}

/*
 * Whether minor clues add up to something; `known` is the finding that others of
 * their kind have made, or NULL. An end that may be routine is worth a word if
 * it is much of what the input has, as when that is just one command.
 */
static bool adds_up(const struct tr2_findings *findings,
		    const struct tr2_finding *minor,
		    const struct tr2_finding *known)
{
	int64_t whole_us = minor->repo ?
				   tr2_minor_repo_us(&findings->minor, minor->repo) :
				   findings->busy_us;

	if (minor->fatal)
		return (uint64_t)minor->commands * 100 >= findings->commands * MINOR_PERCENT ||
		       minor->cost_us > findings->busy_us / 2;
	return minor->cost_us >= MINOR_TOTAL_US && minor->times >= MINOR_TIMES &&
	       tr2_sum(minor->cost_us, known ? known->cost_us : 0) >=
		       whole_us / 100 * MINOR_PERCENT;
}

static void settle_minor_findings(struct tr2_findings *findings)
{
	struct hashmap_iter iter;
	struct strmap_entry *entry;

	strmap_for_each_entry(&findings->candidates, &iter, entry) {
		struct tr2_finding *minor = entry->value;
		struct tr2_finding *known = strmap_get(&findings->map, entry->key);

		if (!adds_up(findings, minor, known)) {
			free_finding(minor);
		} else if (!known) {
			list_finding(findings, entry->key, minor);
		} else {
			known->cost_us = tr2_sum(known->cost_us, minor->cost_us);
			known->commands += minor->commands;
			known->has_cheap |= minor->has_cheap;
			free_finding(minor);
		}
	}
	strmap_partial_clear(&findings->candidates, 0);
}

static int compare_findings(const void *one, const void *two)
{
	const struct tr2_finding *a = *(const struct tr2_finding *const *)one;
	const struct tr2_finding *b = *(const struct tr2_finding *const *)two;

	if (a->fatal != b->fatal)
		return a->fatal ? -1 : 1;
	if (a->cost_us != b->cost_us)
		return a->cost_us < b->cost_us ? 1 : -1;
	return strcmp(a->cause, b->cause);
}

void tr2_findings_finish(struct tr2_findings *findings)
{
	settle_minor_findings(findings);
	STABLE_QSORT(findings->items, findings->nr, compare_findings);
}

void tr2_findings_release(struct tr2_findings *findings)
{
	settle_minor_findings(findings);
	for (size_t i = 0; i < findings->nr; i++)
		free_finding(findings->items[i]);
	free(findings->items);
	strmap_clear(&findings->map, 0);
	strmap_clear(&findings->candidates, 0);
	tr2_minor_release(&findings->minor);
	release_largest(&findings->largest);
}
