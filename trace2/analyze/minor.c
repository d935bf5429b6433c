#include "git-compat-util.h"
#include "trace2/analyze/minor.h"
#include "trace2/read/facts.h"

#define SLOTS 32768

struct tr2_minor_repo {
	int64_t unstarved_us, cpu_us;
};

static unsigned int hash_of(const char *text, unsigned int seed)
{
	return text ? tr2_hash(text, strlen(text), seed) : seed;
}

void tr2_minor_release(struct tr2_minor *minor)
{
	FREE_AND_NULL(minor->sums);
	FREE_AND_NULL(minor->repos);
}

void tr2_minor_command(struct tr2_minor *minor, const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;

	if (!minor->repos)
		CALLOC_ARRAY(minor->repos, SLOTS);
	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		struct tr2_minor_repo *repo;
		int64_t us;

		if (node->kind != TR2_NODE_PROCESS)
			continue;
		repo = &minor->repos[hash_of(tr2_facts_own_repo(node->process), 0) % SLOTS];

		/* The time of a parent includes that of its children. */
		us = -tr2_cause_waited(node, TR2_STATE_RUN_QUEUE, NULL);
		if (!node->parent || !tr2_cause_same_repo(node->parent, node))
			us += node->process->busy_us;
		repo->unstarved_us = tr2_sum(repo->unstarved_us, us);
		repo->cpu_us = tr2_sum(repo->cpu_us, tr2_max(node->cpu_us, 0));
	}
}

/* Processes that waited for a core side by side have taken too much off. */
int64_t tr2_minor_repo_us(const struct tr2_minor *minor, const char *path)
{
	const struct tr2_minor_repo *repo;

	if (!minor->repos)
		return 0;
	repo = &minor->repos[hash_of(path, 0) % SLOTS];
	return tr2_max(repo->unstarved_us, repo->cpu_us);
}

/*
 * Clues that meet in a slot wear each other down, so the one that costs most in
 * the long run stays: a sum of 90 ms that meets a clue of 5 ms goes on with 85.
 */
struct tr2_minor_sum *tr2_minor_clue(struct tr2_minor *minor,
				     const struct tr2_clue *clue)
{
	unsigned int hash = hash_of(clue->repo,
				    hash_of(clue->subject,
					    hash_of(clue->cause->name, 0)));
	struct tr2_minor_sum *sum;

	if (!minor->sums)
		CALLOC_ARRAY(minor->sums, SLOTS);
	sum = &minor->sums[hash % SLOTS];
	if (sum->hash != hash) {
		if (sum->cost_us > clue->cost_us) {
			sum->cost_us -= clue->cost_us;
			return NULL;
		}
		*sum = (struct tr2_minor_sum){ .hash = hash };
	}
	sum->cost_us = tr2_sum(sum->cost_us, clue->cost_us);
	sum->times = tr2_sum(sum->times, clue->times);
	sum->commands++;
	return sum;
}
