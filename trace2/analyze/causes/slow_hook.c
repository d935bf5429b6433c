#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/read/facts.h"

/* Git waited for a hook to end. */

static int64_t find_cost(const struct tr2_node *node)
{
	return node->spawn->is_hook ? node->wall_us : 0;
}

static const char *hook_name(const struct tr2_node *node)
{
	const char *name = node->name;

	skip_prefix(name, "hook:", &name);
	return name;
}

/*
 * One hook often serves all repositories, so its findings are not kept apart by
 * those. The evidence has the place of the worst.
 */
static void add_place(struct strbuf *out, const struct tr2_node *node)
{
	const char *repo = tr2_facts_own_repo(node->process);
	const char *path = node->spawn->argv[0];

	/* A hook in the config is a line for the shell instead. */
	if (path && ends_with(path, hook_name(node)) && strchr(path, '/')) {
		strbuf_addch(out, ' ');
		tr2_cause_add_path(out, _("at "), node, path);
		if (*path != '/' || (repo && starts_with(path, repo)))
			return;
	}
	if (repo) {
		strbuf_addch(out, ' ');
		tr2_cause_add_traced(out, _("in "), repo);
	}
}

/* A hook such as "update" runs once for each ref, and is slow only in sum. */
struct runs {
	int64_t count, wall_us, cpu_us;
};

static struct runs find_runs(const struct tr2_node *hook)
{
	const struct tr2_node *root = &hook->process->node;
	struct runs runs = { 0 };

	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		if (!node->spawn || node->process != hook->process ||
		    strcmp(node->name, hook->name))
			continue;
		runs.count = tr2_sum(runs.count, node->count);
		runs.wall_us = tr2_sum(runs.wall_us, node->wall_us);
		runs.cpu_us = tr2_sum(runs.cpu_us, tr2_max(node->cpu_us, 0));
	}
	return runs;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	struct runs runs = find_runs(node);

	strbuf_addf(out, _("waited %" PRId64 " ms for "), runs.wall_us / 1000);
	if (runs.count > 1)
		strbuf_addf(out, _("%" PRId64 " runs of "), runs.count);
	tr2_cause_add_traced(out, _("the "), hook_name(node));
	strbuf_addstr(out, _(" hook"));
	add_place(out, node);
	if (node->cpu_us >= 0)
		strbuf_addf(out, _(", which used %" PRId64 " ms of CPU"),
			    runs.cpu_us / 1000);
}

/* If a hook ran this often, it was for the number of refs or commits. */
#define MANY_RUNS 10

static const char *advice_for_many_runs(const char *hook)
{
	if (!strcmp(hook, "update"))
		return _("It runs once for each ref. A pre-receive hook gets all refs in one run.");
	if (!strcmp(hook, "reference-transaction"))
		return _("It runs for each phase of each transaction. Let it exit at once in the\n"
			 "phases that it does not need; --atomic makes one transaction of many.");
	return NULL;
}

/* Under Gitaly each hook is gitaly-hooks, which asks Gitaly to do the work. */
static const char *advice_under_gitaly(const char *hook)
{
	if (!strcmp(hook, "pre-receive"))
		return _("Here Gitaly waits for the API of GitLab to allow the push, and then runs\n"
			 "any custom hooks. Look for the correlation id in api_json.log.");
	if (!strcmp(hook, "post-receive"))
		return _("Here Gitaly waits for the API of GitLab to take note of the push, and runs\n"
			 "any custom hooks. Look for the correlation id in api_json.log.");
	if (!strcmp(hook, "update"))
		return _("Here Gitaly runs any custom hooks, once for each ref. Speed those up,\n"
			 "or push fewer refs at a time.");
	if (!strcmp(hook, "reference-transaction"))
		return _("Git starts gitaly-hooks for each phase of each change to refs. If that\n"
			 "waited, rather than used CPU, look at the votes in Praefect.");
	return _("This hook is a part of Gitaly. Look for the correlation id in its log.");
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	const char *for_many = advice_for_many_runs(hook_name(node));

	if (tr2_gitaly_runs(node))
		tr2_cure_comment(out, "%s", advice_under_gitaly(hook_name(node)));
	else if (for_many && find_runs(node).count >= MANY_RUNS)
		tr2_cure_comment(out, "%s", for_many);
	else if (tr2_cure_is_plain(hook_name(node)))
		tr2_cure_comment(
			out,
			_("Speed up the %s hook, or move its work to the background."),
			hook_name(node));
	else
		tr2_cure_comment(
			out,
			_("Speed up that hook, or move its work to the background."));
}

const struct tr2_cause tr2_cause_slow_hook = {
	.name = "slow-hook",
	.scope = TR2_CAUSE_CHILD,
	TR2_CAUSE_WAIT,
	.adds_up = true,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = hook_name,
};
