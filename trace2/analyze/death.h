#ifndef TR2_ANALYZE_DEATH_H
#define TR2_ANALYZE_DEATH_H

#include "strbuf.h"
#include "trace2/read/model.h"

/*
 * What a process died of, for the causes that are fatal.
 *
 * A record tells this in three ways: by the last words of the process, by its
 * end, and by the exit code of a child that has left no record of its own. An
 * error that the user can mend by asking for something else is no death.
 */

enum tr2_death_kind {
	TR2_DEATH_NONE,
	TR2_DEATH_MEMORY,
	TR2_DEATH_LIMIT,
	TR2_DEATH_KILL,
	TR2_DEATH_CRASH,
};

struct tr2_death {
	enum tr2_death_kind kind;

	/* The process that was asked about, or a child of it. */
	const struct tr2_node *victim;

	const char *message; /* its last words, or NULL */
	int signo; /* 0 if there was none, or if nobody saw which */

	/* For a limit: what it is on, and what to do. Neither is translated yet. */
	const char *limit, *advice;

	/* A healthy server has such ends too, though not mostly. */
	bool may_be_routine;
};

struct tr2_death tr2_death_of(const struct tr2_node *process);

/*
 * The time that a death of this kind has thrown away, and 1 at least; or 0 if
 * there was none, or if `may_be_routine` is not that of the death.
 */
int64_t tr2_death_cost(const struct tr2_node *process, enum tr2_death_kind kind,
		       bool may_be_routine);

/*
 * Add evidence such as "lost its child pack-objects, which <fate>", or "<fate>
 * in pack-objects/delta-search, with a peak of 57 MiB: <last words>".
 */
void tr2_death_add_evidence(struct strbuf *out, const struct tr2_node *process,
			    const char *fate);

/* Name the settings that bound the memory for what the victim was doing. */
void tr2_death_advise_memory(struct strbuf *out, const struct tr2_node *process);

#endif /* TR2_ANALYZE_DEATH_H */
