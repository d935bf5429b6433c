#ifndef TR2_ANALYZE_CAUSE_H
#define TR2_ANALYZE_CAUSE_H

#include "strbuf.h"
#include "trace2/read/model.h"
#include "trace2/tr2_fact_table.h"

/* What a cause is asked about. */
enum tr2_cause_scope {
	/* Each process of a command. */
	TR2_CAUSE_PROCESS,

	/* Each child that one of them started, be it Git or not. */
	TR2_CAUSE_CHILD,

	/* Each process, with a memory of those in earlier commands. */
	TR2_CAUSE_HISTORY,
};

/*
 * A known reason for Git to be slow.
 *
 * That a repository lacks a bitmap, say, is no finding by itself. A cause must
 * point to time that was measured in the very steps which its cure would save.
 * Each is a file in causes/, and a row in causes/causes.h.
 */
struct tr2_cause {
	const char *name;
	enum tr2_cause_scope scope;

	/* Its findings are kept apart by repository, and the cure names it. */
	bool per_repo;

	/* Do not blame gc, repack and the like for what they are there to mend. */
	bool cured_by_maintenance;

	/* It is reported from this percentage of the command's busy time on. */
	int min_percent;

	/*
	 * The processes of a command suffer from it at the same time, as when
	 * they all wait for a core. So take the largest cost, and not the sum.
	 */
	bool overlaps;

	/*
	 * It slows all work down alike. Its cost is taken off the busy time
	 * before the percentage of a cause in a repository is judged.
	 */
	bool starves;

	/* Commands die of it. Each of them is asked, and any cost is reported. */
	bool fatal;

	/* Costs that are too small to report may add up over many commands. */
	bool adds_up;

	/* The microseconds that the cure would save in `node`, or 0. */
	int64_t (*cost)(const struct tr2_node *node);

	/*
	 * Optional, and asked if there is no cost: the time of something that
	 * is fine now and then, and counts only if it adds up.
	 */
	int64_t (*minor_cost)(const struct tr2_node *node);

	/*
	 * The same for TR2_CAUSE_HISTORY. `memory` has `memory_size` bytes that
	 * are zero at first, and that are kept from one command to the next.
	 */
	int64_t (*recall)(const struct tr2_node *node, void *memory);
	size_t memory_size;

	/* Optional: what keeps its findings apart, such as the name of a hook. */
	const char *(*subject)(const struct tr2_node *node);

	/*
	 * The rest of a sentence that begins with the name of the process, as in
	 * "read 900 loose refs". Add traced text with tr2_cause_add_traced().
	 */
	void (*evidence)(struct strbuf *out, const struct tr2_node *node);

	/* Lines for a shell; see cure.h for what they may do. */
	void (*cure)(struct strbuf *out, const struct tr2_node *node);
};

/* The usual members for a cause in a repository, for a wait, and for a death. */
#define TR2_CAUSE_IN_REPOSITORY                                            \
	.per_repo = true, .cured_by_maintenance = true, .min_percent = 10, \
	.adds_up = true
#define TR2_CAUSE_WAIT .min_percent = 25
#define TR2_CAUSE_FATAL \
	.per_repo = true, .fatal = true, .overlaps = true, .adds_up = true

/* The rest is what causes ask of a process, or of the process around a node. */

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

bool tr2_cause_is_named(const struct tr2_node *node, const char *name);

/* Whether it is, or runs below, a command such as gc; or Gitaly's like. */
bool tr2_cause_in_maintenance(const struct tr2_node *node);

/* It receives commits. Those cannot be in a graph or a bitmap yet. */
bool tr2_cause_sees_new_commits(const struct tr2_node *node);

/* It packs for a push. The objects are new, and are packed only this once. */
bool tr2_cause_is_pushing(const struct tr2_node *node);

/*
 * It looked for a commit-graph, and one could have had its commits. If something
 * ruled a graph out, that was in the repository, and not in the request.
 */
bool tr2_cause_could_use_graph(const struct tr2_node *node);

/* If going through fewer was slow, a commit-graph is not what is missing. */
#define TR2_CAUSE_MANY_COMMITS 256

/* A fact that is a number, or 0; and whether one that is a text has `value`. */
int64_t tr2_cause_fact(const struct tr2_node *node, enum trace2_fact id);
bool tr2_cause_fact_is(const struct tr2_node *node, enum trace2_fact id,
		       const char *value);

/*
 * A fact that is a time, less the waits for a core within it. Set `long_steps`
 * if its steps are so long that the writer has timed each of them.
 */
int64_t tr2_cause_time(const struct tr2_node *node, enum trace2_fact id,
		       bool long_steps);

/*
 * Whether it was mostly asleep in the steps of this fact, and not for a local
 * disk. On a network file system, even a few files are worth packing.
 */
bool tr2_cause_slept_in(const struct tr2_node *node, enum trace2_fact id);

/* If so, say that at the end of the evidence. */
void tr2_cause_add_sleep(struct strbuf *out, const struct tr2_node *node,
			 enum trace2_fact id);

/* The value of a setting about speed, or NULL if it is not set or not known. */
const char *tr2_cause_setting(const struct tr2_node *node, const char *key);

/* Whether both are known to have worked in one repository. */
bool tr2_cause_same_repo(const struct tr2_node *a, const struct tr2_node *b);

/*
 * The process whose facts describe the packs and alternates of the repository.
 * Below receive-pack, a process would describe the quarantine of the push.
 */
const struct tr2_process *tr2_cause_store(const struct tr2_node *node);
int64_t tr2_cause_store_fact(const struct tr2_node *node, enum trace2_fact id);

/*
 * The packs outside a multi-pack index in the lender that has the most. The
 * others do not count, since no repack merges the packs of two lenders.
 */
int64_t tr2_cause_lender_packs(const struct tr2_node *node);

/*
 * The logarithm, rounded down, for limits that grow slowly with the size of a
 * repository. Gitaly's housekeeping has such limits too.
 */
int64_t tr2_cause_log(double value, double base);

/* Its timer of this name, or one that is all zero. */
const struct tr2_meter *tr2_cause_timer(const struct tr2_node *node,
					const char *name);

/*
 * Its time in this state. Event logs and older records have no states; there it
 * is the total of `timer`, or 0 if that is NULL.
 */
int64_t tr2_cause_waited(const struct tr2_node *node, enum tr2_state state,
			 const char *timer);

/* If going through fewer refs was slow, it was not for their number. */
#define TR2_CAUSE_MANY_REFS 5000

/*
 * How long a server that has listed many refs waited for its client to get
 * through them. That wait is the server's own doing.
 */
int64_t tr2_cause_listing_wait(const struct tr2_node *node);

/* How long it was held up for want of a core, for whatever reason. */
int64_t tr2_cause_without_core(const struct tr2_node *process);

/* Add "waited 300 of 400 ms <what>" to evidence. */
void tr2_cause_add_wait(struct strbuf *out, const char *what, int64_t us,
			const struct tr2_node *node);

/* False if it was killed or still runs, so that its last data are missing. */
bool tr2_cause_finished(const struct tr2_process *process);

/*
 * In evidence, this stands for a blank at which no line may be broken. It is
 * not valid UTF-8, so no traced text has it.
 */
#define TR2_CAUSE_TIE '\xff'

/*
 * Add traced text to evidence, tied to our own words `before` it. A client can
 * thus never choose how a line begins.
 */
void tr2_cause_add_traced(struct strbuf *out, const char *before,
			  const char *text);

/* The same for a path that the process used, from the root where it is known. */
void tr2_cause_add_path(struct strbuf *out, const char *before,
			const struct tr2_node *node, const char *path);

/* The age in seconds of the last lock that it met, or TR2_UNKNOWN. */
int64_t tr2_cause_lock_age(const struct tr2_node *node);

/* Add "a lock on /r/.git/index; its index.lock was 3 hours old". */
void tr2_cause_add_lock(struct strbuf *out, const struct tr2_node *node,
			const char *path);

#endif /* TR2_ANALYZE_CAUSE_H */
