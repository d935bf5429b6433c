#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/findings.h"
#include "trace2/analyze/functions.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/analyze/housekeeping.h"

static struct tr2_caller caller_of(const struct tr2_command *command)
{
	const struct tr2_request *request = command->root->request;
	struct tr2_caller caller = {
		.correlation_id = xstrdup_or_null(command->correlation_id),
	};

	for (enum tr2_request_key key = 0; key < TR2_REQUEST_KEY_NR; key++)
		caller.request[key] =
			xstrdup_or_null(tr2_request_value(request, key));
	return caller;
}

static void release_caller(struct tr2_caller *caller)
{
	free(caller->correlation_id);
	for (size_t i = 0; i < TR2_REQUEST_KEY_NR; i++)
		free(caller->request[i]);
}

static struct tr2_finding *finding_for(struct tr2_findings *findings,
				       const struct tr2_clue *clue)
{
	char *key = xstrfmt("%s %s\n%s", clue->cause->name,
			    clue->subject ? clue->subject : "",
			    clue->repo ? clue->repo : "");
	struct tr2_finding *finding = strmap_get(&findings->map, key);
	bool merged = !finding && findings->nr >= TR2_FINDINGS_MAX;

	if (merged) {
		key[strlen(clue->cause->name)] = '\0';
		finding = strmap_get(&findings->map, key);
	}
	if (!finding) {
		finding = xmalloc(sizeof(*finding));
		*finding = (struct tr2_finding){
			.cause = clue->cause->name,
			.repo = merged ? NULL : xstrdup_or_null(clue->repo),
			.merged = merged,
			.evidence = STRBUF_INIT,
			.cure = STRBUF_INIT,
		};
		strmap_put(&findings->map, key, finding);
		ALLOC_GROW(findings->items, findings->nr + 1, findings->alloc);
		findings->items[findings->nr++] = finding;
	}
	free(key);
	return finding;
}

static void add_clue(struct tr2_findings *findings, const struct tr2_clue *clue,
		     const struct tr2_command *command)
{
	struct tr2_finding *finding = finding_for(findings, clue);
	const struct tr2_process *process = clue->node->process;

	finding->cost_us = tr2_sum(finding->cost_us, clue->cost_us);
	finding->commands++;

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
	if (!tr2_cause_finished(process))
		strbuf_addstr(&finding->evidence, _("; it had not finished"));
	strbuf_reset(&finding->cure);
	clue->cause->cure(&finding->cure, clue->node);
	tr2_cure_finish(&finding->cure, clue->node);
	tr2_housekeeping_finish(&finding->cure);
}

static void release_largest(struct tr2_largest *largest)
{
	free(largest->sid);
	free(largest->command);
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
	if (!clues->slow)
		return;

	findings->slow++;
	findings->slow_us = tr2_sum(findings->slow_us, command->busy_us);
	findings->without_facts += !has_facts(&command->root->node);
	for (size_t i = 0; i < clues->nr; i++)
		add_clue(findings, &clues->items[i], command);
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
	STABLE_QSORT(findings->items, findings->nr, compare_findings);
}

void tr2_findings_release(struct tr2_findings *findings)
{
	for (size_t i = 0; i < findings->nr; i++) {
		free(findings->items[i]->repo);
		free(findings->items[i]->project);
		free(findings->items[i]->sid);
		release_caller(&findings->items[i]->caller);
		strbuf_release(&findings->items[i]->evidence);
		strbuf_release(&findings->items[i]->cure);
	}
	free(findings->items);
	strmap_clear(&findings->map, 1);
	release_largest(&findings->largest);
}
