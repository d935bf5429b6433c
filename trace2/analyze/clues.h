#ifndef TR2_ANALYZE_CLUES_H
#define TR2_ANALYZE_CLUES_H

#include "trace2/analyze/account.h"
#include "trace2/analyze/causes/causes.h"

/*
 * The causes that mattered in one command.
 *
 * Whoever has a command evaluates it once, and hands the result to all that
 * report on it. Metrics, logs and spans thus agree, and a cause that remembers
 * earlier commands hears of each just once.
 */

/* Nobody asks why a command with less busy time was slow. */
#define TR2_CLUES_MIN_US 100000

/* Beyond this many in one command, the cheapest are dropped. */
#define TR2_CLUES_MAX 32

struct tr2_clue {
	const struct tr2_cause *cause;
	const char *repo, *subject; /* may be NULL */
	int64_t cost_us; /* at most the command's busy time, but never 0 */
	int64_t times; /* the processes or children that had it */

	/* It is not worth reporting, unless many like it add up. */
	bool minor;

	/* Where most of it was lost, for the cause's evidence and cure. */
	const struct tr2_node *node;
	int64_t node_us;
};

/* Fatal, then costliest first. They are valid as long as their command is. */
struct tr2_clues {
	struct tr2_clue items[TR2_CLUES_MAX];
	size_t nr;

	/* The minor ones, which follow those in `items`. */
	size_t nr_minor;

	/* The command took long enough to be asked why. Any is asked how it died. */
	bool slow;

	/* Only tr2_clues_evaluate() sets this. */
	struct tr2_account account;

	/* What they were found with. */
	struct tr2_clues_history *history;
};

/* What causes remember of earlier commands. Zero it to start. */
struct tr2_clues_history {
	void *memories[TR2_CAUSES_NR];
};

/* With a `history` of NULL, the causes that need one are passed over. */
void tr2_clues_find(struct tr2_clues *clues, const struct tr2_command *command,
		    struct tr2_clues_history *history);

/* The same, and make the account. */
void tr2_clues_evaluate(struct tr2_clues *clues, const struct tr2_command *command,
			struct tr2_clues_history *history);

/*
 * For a command that was not slow, find the minor clues that tr2_clues_find()
 * has spared itself. Only who adds them up needs them.
 */
void tr2_clues_find_cheap(struct tr2_clues *clues,
			  const struct tr2_command *command,
			  struct tr2_clues_history *history);

void tr2_clues_history_release(struct tr2_clues_history *history);

/* The cost of one cause, over all its clues. */
int64_t tr2_clues_cost(const struct tr2_clues *clues,
		       const struct tr2_cause *cause);

/* Add the names of the causes, with commas between them. */
void tr2_clues_add_names(struct strbuf *out, const struct tr2_clues *clues);

#endif /* TR2_ANALYZE_CLUES_H */
