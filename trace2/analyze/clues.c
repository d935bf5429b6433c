#include "git-compat-util.h"
#include "parse.h"
#include "trace2/analyze/clues.h"
#include "trace2/read/facts.h"

/* A cause in a repository that costs this much is reported whatever its share. */
#define TELLING_COST_US 1000000

static bool is_same(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static int compare_clues(const void *one, const void *two)
{
	const struct tr2_clue *a = one, *b = two;

	if (a->minor != b->minor)
		return a->minor ? 1 : -1;
	if (a->cause->fatal != b->cause->fatal)
		return a->cause->fatal ? -1 : 1;
	if (a->cost_us != b->cost_us)
		return a->cost_us < b->cost_us ? 1 : -1;
	return strcmp(a->cause->name, b->cause->name);
}

/*
 * Add to the clue with the same cause, repository and subject, or else make one.
 * If there is no room, it takes the place of the last in order, if it goes before.
 */
static void add_clue(struct tr2_clues *clues, const struct tr2_cause *cause,
		     const struct tr2_node *node, int64_t us, bool minor)
{
	struct tr2_clue new = {
		.cause = cause,
		.minor = minor,
		.repo = cause->per_repo ? tr2_facts_own_repo(node->process) : NULL,
		.subject = cause->subject ? cause->subject(node) : NULL,
	};
	struct tr2_clue *clue = clues->items, *end = clue + clues->nr;
	struct tr2_clue *least = clue;

	for (; clue < end; clue++) {
		if (clue->cause == cause && clue->minor == minor &&
		    is_same(clue->repo, new.repo) &&
		    is_same(clue->subject, new.subject))
			break;
		if (compare_clues(clue, least) > 0)
			least = clue;
	}
	if (clue == end) {
		new.cost_us = us;
		if (clues->nr < TR2_CLUES_MAX)
			clues->nr++;
		else if (compare_clues(&new, least) < 0)
			clue = least;
		else
			return;
		*clue = new;
		clue->cost_us = 0;
	}

	clue->times++;
	clue->cost_us = cause->overlaps ? tr2_max(clue->cost_us, us) :
					  tr2_sum(clue->cost_us, us);
	if (us > clue->node_us) {
		clue->node = node;
		clue->node_us = us;
	}
}

/* Ask the cause with this index about a process or a child. */
static int64_t cost_in(const struct tr2_node *node, size_t index,
		       struct tr2_clues_history *history)
{
	const struct tr2_cause *cause = tr2_causes[index];

	if (cause->fatal)
		return cause->cost(node);
	if (cause->scope != TR2_CAUSE_HISTORY)
		return tr2_min(cause->cost(node), node->wall_us);
	if (!history)
		return 0;
	if (!history->memories[index])
		history->memories[index] = xcalloc(1, cause->memory_size);
	return cause->recall(node, history->memories[index]);
}

/* The groups of causes, which are asked about different commands. */
enum {
	FATAL = 1,
	ADDING_UP = 2,
	OTHERS = 4,
};

static unsigned int group_of(const struct tr2_cause *cause)
{
	return cause->fatal ? FATAL : cause->adds_up ? ADDING_UP :
						       OTHERS;
}

static void try_causes(struct tr2_clues *clues, const struct tr2_node *node,
		       unsigned int which)
{
	for (size_t i = 0; i < TR2_CAUSES_NR; i++) {
		const struct tr2_cause *cause = tr2_causes[i];
		int64_t us;
		bool minor;

		if (!(which & group_of(cause)) ||
		    (cause->scope == TR2_CAUSE_CHILD) != (node->kind == TR2_NODE_CHILD))
			continue;
		us = cost_in(node, i, clues->history);
		minor = us <= 0 && cause->minor_cost;
		if (minor)
			us = cause->minor_cost(node);
		if (us > 0 && !(cause->cured_by_maintenance && tr2_cause_in_maintenance(node)))
			add_clue(clues, cause, node, us, minor);
	}
}

/* The variable lets one try "explain" on a repository too small to be slow. */
static int64_t slow_us(void)
{
	static int64_t us = -1;

	if (us < 0)
		us = git_env_ulong("GIT_TEST_TRACE2_SLOW_US", TR2_CLUES_MIN_US);
	return us;
}

/* A cost matters from 20 ms on, if it is also a good part of `busy_us`. */
static bool matters(const struct tr2_clue *clue, int64_t busy_us)
{
	if (clue->cause->fatal ||
	    (clue->cause->per_repo && clue->cost_us >= TELLING_COST_US))
		return true;
	return clue->cost_us >= slow_us() / 5 &&
	       clue->cost_us >= busy_us / 100 * clue->cause->min_percent;
}

/* Most commands end well, and so do all their children. */
static bool has_failure(const struct tr2_node *root)
{
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		if (node->spawn ? node->spawn->failed :
				  node->kind == TR2_NODE_PROCESS &&
					  (node->process->outcome > TR2_OUTCOME_OK ||
					   tr2_cause_is_named(node, "receive-pack")))
			return true;
	return false;
}

static void gather(struct tr2_clues *clues, const struct tr2_command *command,
		   unsigned int which)
{
	const struct tr2_node *root = &command->root->node;

	for (const struct tr2_node *node = root; which && node;
	     node = tr2_node_next(node, root))
		if (node->kind == TR2_NODE_PROCESS || node->kind == TR2_NODE_CHILD)
			try_causes(clues, node, which);
	for (size_t i = 0; i < clues->nr; i++)
		clues->items[i].cost_us = tr2_min(clues->items[i].cost_us,
						  tr2_max(command->busy_us, 1));
}

void tr2_clues_find(struct tr2_clues *clues, const struct tr2_command *command,
		    struct tr2_clues_history *history)
{
	int64_t busy_us = command->busy_us, unstarved_us = busy_us;
	size_t nr = 0;

	clues->nr = clues->nr_minor = 0;
	clues->slow = busy_us >= slow_us();
	clues->history = history;
	gather(clues, command,
	       (clues->slow ? ADDING_UP | OTHERS : 0) |
		       (has_failure(&command->root->node) ? FATAL : 0));

	/*
	 * On a crowded machine, a command of 200 ms may take 2 s. A missing
	 * graph that costs it 100 ms is still half of its work, so it is held
	 * against the time that is left without the waits for a core.
	 */
	for (size_t i = 0; i < clues->nr; i++)
		if (clues->items[i].cause->starves)
			unstarved_us = tr2_max(unstarved_us - clues->items[i].cost_us, 0);
	for (size_t i = 0; i < clues->nr; i++) {
		struct tr2_clue *clue = &clues->items[i];

		if (!matters(clue, clue->cause->per_repo ? unstarved_us : busy_us))
			clue->minor = true;
		if (clue->minor && !clue->cause->adds_up)
			continue;
		clues->nr_minor += clue->minor;
		clues->items[nr++] = *clue;
	}
	QSORT(clues->items, nr, compare_clues);
	clues->nr = nr - clues->nr_minor;
}

void tr2_clues_find_cheap(struct tr2_clues *clues,
			  const struct tr2_command *command,
			  struct tr2_clues_history *history)
{
	clues->nr = 0;
	clues->slow = false;
	clues->history = history;
	gather(clues, command, ADDING_UP);
	for (size_t i = 0; i < clues->nr; i++)
		clues->items[i].minor = true;
	clues->nr_minor = clues->nr;
	clues->nr = 0;
}

void tr2_clues_evaluate(struct tr2_clues *clues, const struct tr2_command *command,
			struct tr2_clues_history *history)
{
	tr2_clues_find(clues, command, history);
	tr2_account_make(&clues->account, command, NULL, NULL);
}

void tr2_clues_history_release(struct tr2_clues_history *history)
{
	for (size_t i = 0; i < TR2_CAUSES_NR; i++)
		FREE_AND_NULL(history->memories[i]);
}

int64_t tr2_clues_cost(const struct tr2_clues *clues,
		       const struct tr2_cause *cause)
{
	int64_t us = 0;

	for (size_t i = 0; i < clues->nr; i++)
		if (clues->items[i].cause == cause)
			us = tr2_sum(us, clues->items[i].cost_us);
	return us;
}

void tr2_clues_add_names(struct strbuf *out, const struct tr2_clues *clues)
{
	for (size_t i = 0; i < clues->nr; i++) {
		size_t first = 0;

		while (clues->items[first].cause != clues->items[i].cause)
			first++;
		if (first == i)
			strbuf_addf(out, "%s%s", i ? "," : "",
				    clues->items[i].cause->name);
	}
}
