#ifndef TR2_ANALYZE_MINOR_H
#define TR2_ANALYZE_MINOR_H

#include "trace2/analyze/clues.h"

/*
 * Adds up minor clues, and the busy time of each repository, in tables of a
 * fixed size. Nearly every command of a server passes through here, and few of
 * its clues will ever matter, so nothing is allocated or worded for one.
 */

struct tr2_minor_sum {
	unsigned int hash;
	int64_t cost_us, commands, times;

	/* For the caller. They are false in a new sum. */
	bool has_cheap, is_followed;
};

/* Zero it to start. */
struct tr2_minor {
	struct tr2_minor_sum *sums;
	struct tr2_minor_repo *repos;
};

void tr2_minor_release(struct tr2_minor *minor);

/* Add the time of a command to the repositories that it worked in. */
void tr2_minor_command(struct tr2_minor *minor, const struct tr2_command *command);

/*
 * The time of a repository, without the waits for a core. It is too large if
 * another one shares its slot.
 */
int64_t tr2_minor_repo_us(const struct tr2_minor *minor, const char *repo);

/*
 * Add a clue to the sum of its cause, repository and subject, and return that.
 * Return NULL if a larger sum holds its slot. The caller may take away what the
 * sum has gathered, by zeroing that.
 */
struct tr2_minor_sum *tr2_minor_clue(struct tr2_minor *minor,
				     const struct tr2_clue *clue);

#endif /* TR2_ANALYZE_MINOR_H */
