#ifndef TR2_ANALYZE_FINDINGS_H
#define TR2_ANALYZE_FINDINGS_H

#include "strmap.h"
#include "trace2/analyze/clues.h"
#include "trace2/analyze/minor.h"
#include "trace2/read/request.h"

/* The clues of any number of commands, added up in bounded memory. */

/* Once there are this many, each cause gets just one for all further ones. */
#define TR2_FINDINGS_MAX 4096

#define TR2_FINDINGS_FUNCTIONS 3

/* Who asked for a command. Each member is NULL if that is not known. */
struct tr2_caller {
	char *correlation_id;
	char *request[TR2_REQUEST_KEY_NR];

	/* What was asked of a front such as git-shell, and where. */
	const char *service;
	char *service_repo;
};

struct tr2_finding {
	const char *cause;
	char *repo, *project; /* may be NULL */
	int64_t cost_us, commands;
	bool merged;

	/* Commands died of it. Their time is its cost, which may be tiny. */
	bool fatal;

	/* Some of its commands were not slow, so its cost is a part of `busy_us`. */
	bool has_cheap;

	/* From the command that lost the most. */
	int64_t worst_us;
	char *sid;
	struct tr2_caller caller;
	struct strbuf evidence; /* with TR2_CAUSE_TIE for some blanks */
	struct strbuf cure;

	/* Private: the processes or children that had minor clues. */
	int64_t times;
};

/* Where the time of the slowest command went, for when no cause is known. */
struct tr2_largest {
	char *sid, *command; /* NULL if there was no command */
	struct tr2_caller caller;
	int64_t busy_us;

	/* What it said last, if it died of an error; or NULL. */
	char *error;
	int signo; /* the signal that ended it, or 0 */
	bool has_no_end;

	/* The node with the most self time, and the process that it is in. */
	char *region, *process;
	int64_t region_us;

	/* What that process mostly did, or NULL. */
	const char *state;
	int64_t state_us;

	/* That is a wait, of which no function tells anything. */
	bool is_wait;

	struct {
		char *name;
		double share;
	} functions[TR2_FINDINGS_FUNCTIONS];
	size_t nr_functions;

	/* Why that process may have no samples. */
	bool profiled, unfinished;
};

struct tr2_findings {
	struct tr2_finding **items; /* once finished: fatal, then costliest first */
	size_t nr, alloc;

	/* All commands; the slow ones; and those of them that had no facts. */
	uint64_t commands, slow, without_facts;
	int64_t busy_us, slow_us; /* of all commands, and of the slow ones */
	struct tr2_largest largest;

	/* Private. */
	struct strmap map;
	struct tr2_minor minor;
	struct strmap candidates; /* findings that may yet prove to be none */
};

#define TR2_FINDINGS_INIT                                     \
	{                                                     \
		.map = STRMAP_INIT, .candidates = STRMAP_INIT \
	}

void tr2_findings_add(struct tr2_findings *findings,
		      const struct tr2_command *command,
		      const struct tr2_clues *clues);
void tr2_findings_finish(struct tr2_findings *findings);
void tr2_findings_release(struct tr2_findings *findings);

#endif /* TR2_ANALYZE_FINDINGS_H */
