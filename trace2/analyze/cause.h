#ifndef TR2_ANALYZE_CAUSE_H
#define TR2_ANALYZE_CAUSE_H

#include "strbuf.h"
#include "trace2/read/model.h"

/*
 * A known reason for Git to be slow.
 *
 * That a repository lacks a bitmap, say, is no finding by itself. A cause must
 * point to time that was measured in the very steps which its cure would save.
 */
struct tr2_cause {
	const char *name;

	/* Its findings are kept apart by repository, and the cure names it. */
	bool per_repo;

	/* Maintenance meets such a state as a matter of course. */
	bool cured_by_maintenance;

	/* Of the command's busy time, the least that is worth a word. */
	int min_percent;

	/* Processes that suffer from it do so at the same time. */
	bool overlaps;

	/* It stretches a command, and so would make other causes look small. */
	bool starves;

	/* It is looked for in hooks, rather than in processes. */
	bool in_hooks;

	/* The time at stake in `node`, or 0. */
	int64_t (*cost)(const struct tr2_node *node);

	/* Optional: the hook, lock or setting that keeps findings apart. */
	const char *(*subject)(const struct tr2_node *node);

	/* What follows the name of the process in a sentence; not escaped. */
	void (*evidence)(struct strbuf *out, const struct tr2_node *node);

	/* Lines for a shell. What is not a command is a comment. */
	void (*cure)(struct strbuf *out, const struct tr2_node *node);
};

/* Each table ends with a row that has no name. */
extern const struct tr2_cause tr2_repo_causes[], tr2_wait_causes[];

/* Its test needs more than one command; see clues.c. */
extern const struct tr2_cause tr2_repeated_request;

/* The rest is for the tables. */

/* The last value of a datum anywhere in the process, or NULL. */
const struct tr2_datum *tr2_cause_datum(const struct tr2_node *process,
					const char *name);

/* The same for a number, added up; 0 if there is none. */
int64_t tr2_cause_number(const struct tr2_node *process, const char *name);

/* The time of its regions with these names, less their waits for others. */
int64_t tr2_cause_work(const struct tr2_node *process,
		       const char *const *regions);

/* Whether the process, or one above it, has one of these names. */
bool tr2_cause_within(const struct tr2_node *process, const char *const *names);

bool tr2_cause_has_argument(const char **argv, const char *argument);

/* Begin a line of a cure: "git -C <its repository> ". */
void tr2_cause_add_git(struct strbuf *out, const struct tr2_node *process);

/* Whether traced text can mean nothing to a shell, even in a comment. */
bool tr2_cause_is_plain(const char *text);

#endif /* TR2_ANALYZE_CAUSE_H */
