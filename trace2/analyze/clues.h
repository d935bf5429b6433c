#ifndef TR2_ANALYZE_CLUES_H
#define TR2_ANALYZE_CLUES_H

#include "trace2/analyze/cause.h"

/* The causes that mattered in one command. */

/* Nobody asks why a command with less busy time was slow. */
#define TR2_CLUES_MIN_US 100000

#define TR2_CLUES_MAX 32

struct tr2_clue {
	const struct tr2_cause *cause;
	const char *repo, *subject; /* may be NULL */
	int64_t cost_us; /* at most the command's busy time */

	/* Where most of it was lost, for the cause's evidence and cure. */
	const struct tr2_node *node;
	int64_t node_us;
};

/* Zero it to start. Use one for all commands, so that it can see repeats. */
struct tr2_clues {
	/* Of the last command, costliest first, and valid as long as that is. */
	struct tr2_clue items[TR2_CLUES_MAX];
	size_t nr;

	/* Private. */
	struct tr2_clues_request *requests;
};

/* Return false if the command was too quick to be looked at. */
bool tr2_clues_find(struct tr2_clues *clues, const struct tr2_command *command);
void tr2_clues_release(struct tr2_clues *clues);

/* The cost of one cause, over all its clues. */
int64_t tr2_clues_cost(const struct tr2_clues *clues,
		       const struct tr2_cause *cause);

/* Add the names of the causes, with commas between them. */
void tr2_clues_add_names(struct strbuf *out, const struct tr2_clues *clues);

/* The causes in turn, and then NULL. */
const struct tr2_cause *tr2_clues_cause(size_t index);

#endif /* TR2_ANALYZE_CLUES_H */
