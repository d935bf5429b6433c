#ifndef TR2_READ_MODEL_H
#define TR2_READ_MODEL_H

#include "string-list.h"
#include "trace2/tr2_context.h"
#include "trace2/tr2_tree_format.h"

/*
 * What Git did, whichever target reported it: one tree for each command.
 *
 * Times are microseconds, and points in time are Unix time. All strings are
 * valid UTF-8 with secrets redacted, but may hold control characters. A
 * string or an argument list that the input did not have is NULL, unless it
 * is said to be always set. Lists are linked through `next`.
 */

#define TR2_UNKNOWN (-1)

/* Sums stop here, so that no input makes them overflow. */
#define TR2_MAX_SUM (INT64_MAX / 2)

static inline int64_t tr2_sum(int64_t a, int64_t b)
{
	int64_t sum = a + b;

	return sum > TR2_MAX_SUM ? TR2_MAX_SUM :
				   (sum < -TR2_MAX_SUM ? -TR2_MAX_SUM : sum);
}

static inline int64_t tr2_min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t tr2_max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

enum tr2_node_kind {
	TR2_NODE_PROCESS,
	TR2_NODE_REGION,
	TR2_NODE_CHILD,
	TR2_NODE_THREAD,
};

struct tr2_datum {
	struct tr2_datum *next;
	const char *name; /* "category/key" */
	const char *text; /* the last value, or NULL if that is `number` */
	int64_t number;
	int64_t time_us; /* of the first value */
	int64_t count;
	int64_t sum; /* of all values, if `has_sum`: all were numbers */
	bool has_sum;
};

/* That of a process includes those of its threads. */
struct tr2_meter {
	struct tr2_meter *next;
	const char *name; /* "category/name" */
	int64_t count; /* a timer's intervals, or a counter's value */
	int64_t total_us, min_us, max_us; /* timers only */
	bool running; /* when its process was last heard of */
};

struct tr2_error {
	struct tr2_error *next;
	const char *message;
	int64_t time_us;
};

struct tr2_param {
	struct tr2_param *next;
	const char *scope, *key, *value; /* `key` is always set */
};

/* Something that is known of a process; see facts.h. */
struct tr2_fact {
	struct tr2_fact *next;
	const char *name;
	const char *text; /* or NULL if it is `number` */
	int64_t number;
	uint64_t mark; /* tr2_fact_mark() of its name, if it was recorded */
};

enum tr2_state {
	TR2_STATE_RUNNING,
	TR2_STATE_RUN_QUEUE,
	TR2_STATE_DISK,
	TR2_STATE_FSYNC,
	TR2_STATE_LOCK,
	TR2_STATE_INPUT,
	TR2_STATE_OUTPUT,
	TR2_STATE_CHILD,
	TR2_STATE_THREADS,
	TR2_STATE_OTHER,
	TR2_STATE_NR
};

/* What one thread did during a node. They add up to its wall time. */
struct tr2_states {
	int64_t us[TR2_STATE_NR];
	bool inferred[TR2_STATE_NR]; /* most of it is, rather than measured */
};

/* The build id of a module whose functions the samples have by address. */
struct tr2_build {
	struct tr2_build *next;
	const char *module, *id;
};

/* What Git was working on during some of the samples of a call. */
struct tr2_subject {
	struct tr2_subject *next;
	const char *kind; /* "path", "folder", "ref" or "object" */
	const char *text;
	int64_t samples; /* an estimate, so it may exceed those of the call */
};

/* A function in the samples of a record, as called from one stack. */
struct tr2_call {
	struct tr2_call *callees, *next;
	const char *name;
	int64_t samples; /* in the function itself */
	struct tr2_subject *subjects;
};

/* CPU time that a profiler found in one stack, whichever profiler it was. */
struct tr2_sample {
	int64_t cpu_us;

	/*
	 * Names of functions, innermost first. Those of the kernel end in
	 * "_[k]". A stack that is whole ends at main() or at the start of its
	 * thread.
	 */
	struct string_list stack;
	bool whole;
};

struct tr2_node {
	/* Children are in order of their start. */
	struct tr2_node *parent, *children, *next;

	/* The process that this node is, or is a part of. */
	struct tr2_process *process;

	/*
	 * Always set: "pack-objects" for a process; "category/label" for a
	 * region; "hook:<name>", the Git command or the program for a child.
	 */
	const char *name;

	enum tr2_node_kind kind;

	/* For a region: its label is at name + category_len + 1. */
	unsigned category_len;

	/* Repeats that were folded into this node, and how many never ended. */
	int64_t count, unfinished;

	/*
	 * Of the unfinished ones, those that went on when a process with no end
	 * was last heard of, and the start of the latest.
	 */
	int64_t running, since_us;

	/* The start of the first repeat and the end of the last. */
	int64_t start_us, end_us;

	/* The total, the shortest and the longest. */
	int64_t wall_us, min_us, max_us;

	/*
	 * The part of `wall_us` during which no descendant was running, or in
	 * which it is known to have worked beside them.
	 */
	int64_t self_us;

	/*
	 * TR2_UNKNOWN in event logs. A process or region includes its threads
	 * but not its children; a child includes all that it waited for.
	 * `self_cpu_us` is what no other node accounts for, or 0 if unknown.
	 */
	int64_t cpu_us, self_cpu_us;

	const char *message; /* of a region */
	struct tr2_spawn *spawn; /* set for a child, and for nothing else */
	int64_t tid; /* of a thread, or 0 */

	struct tr2_datum *data;
	struct tr2_meter *timers, *counters;
	struct tr2_error *errors;

	/*
	 * Set for a process whose record has them, and for those of its regions
	 * and threads that waited. Regions count for the node around them.
	 */
	struct tr2_states *states;

	/* As recorded for this node alone: TR2_WAIT_NR times, or NULL. */
	int64_t *waits;

	/* The outermost functions of the samples of this node alone. */
	struct tr2_call *calls;

	/* It was open when an earlier record of its process ended. */
	bool carried;

	/* Private to the reader. */
	int64_t reach_us;
};

struct tr2_spawn {
	const char *class; /* always set; "hook:<name>" for a hook */
	const char **argv; /* always set */
	const char *ready; /* if it was left running in the background */
	int64_t id; /* as tr2_child_span_id() takes it */
	int64_t pid; /* 0 if unknown, -1 if it could not be started */
	int64_t code; /* the last exit code that was not 0 */
	int64_t failed; /* repeats with such a code */
	bool is_hook;

	/*
	 * The nodes below are just the Git command that this child names, so
	 * a view for people shows them in its place.
	 */
	bool transparent;
};

enum tr2_end {
	TR2_END_UNKNOWN, /* an event log that just stops: killed, or running */
	TR2_END_EXIT, /* with `code` */
	TR2_END_SIGNAL, /* `code` is its number */
	TR2_END_EXEC,
	TR2_END_DETACH, /* and the background part has not reported */
	TR2_END_RUNNING, /* a status file that is locked */
	TR2_END_DEAD, /* a status file that is not: killed outright */
};

/* What the end of a process means to an operator; see outcome.h. */
enum tr2_outcome {
	TR2_OUTCOME_NONE, /* it is still running */
	TR2_OUTCOME_OK,
	TR2_OUTCOME_NEGATIVE,
	TR2_OUTCOME_ERROR,
	TR2_OUTCOME_HANGUP,
	TR2_OUTCOME_CANCELLED,
	TR2_OUTCOME_KILLED,
	TR2_OUTCOME_CRASHED,
	TR2_OUTCOME_NR
};

/* How a process came to be where it is in the tree. */
enum tr2_link {
	TR2_LINK_EXACT, /* by spawn id or pid, or it is the root */
	TR2_LINK_INFERRED, /* only one child of its ancestor fits */
	TR2_LINK_AMBIGUOUS, /* none or several do; it hangs under no child */
};

/* What a server's cache of packs did for a request. */
enum tr2_cache {
	TR2_CACHE_UNKNOWN, /* it is off, or was not asked */
	TR2_CACHE_HIT,
	TR2_CACHE_MISS,
};

/* What the log of the server says of the request that a command served. */
struct tr2_request {
	/* "FindCommit". NULL if it has not ended, or if several would fit. */
	const char *rpc;
	const char *project; /* "acme/widgets" */
	const char *user, *address;
	enum tr2_cache cache;

	/* How the server's own interface names the repository. */
	const char *storage, *relative_path;

	/* The server's span for the RPC, or NULL. */
	const struct tr2_traceparent *span;

	/*
	 * The server had no more use for what was still running when the RPC
	 * ended: it had its answer, or its client had left.
	 */
	bool dismissed;
};

/* All parts of a process, added up. */
struct tr2_process {
	struct tr2_node node;

	const char *sid; /* always set */
	const char **argv; /* always set, but may be empty */
	const char *version, *mode;

	/* These never name a snapshot; the second is the value of --git-dir. */
	const char *repo, *git_dir;

	const char *cmd_name; /* as reported; `node.name` is for people */
	const char **alias; /* its name, then its expansion */
	const char **exec_argv;
	struct tr2_param *params;
	struct tr2_param *settings; /* about speed, if it was slow; no scope */
	struct tr2_fact *facts; /* as recorded; facts.h has them all */
	uint64_t fact_marks; /* tr2_fact_mark() of each of those, or more */

	/* NULL unless the process was given a valid one. */
	const struct tr2_traceparent *traceparent;
	const char *tracestate; /* what came with it, unchecked */

	/*
	 * For the root of a command that Gitaly's log knows; else NULL. For the
	 * user and the address behind any server, see tr2_command_request().
	 */
	const struct tr2_request *request;

	int64_t pid;
	int64_t first_part; /* not 0 if its earlier records are not here */
	int64_t background_pid; /* what it went on as after detaching, or 0 */
	int64_t monotonic_us; /* `node.start_us` on CLOCK_MONOTONIC, or 0 */

	/* The id of the child node that started it, or TR2_UNKNOWN. */
	int64_t from_id;

	enum tr2_end end;
	int code;
	enum tr2_outcome outcome;
	enum tr2_link link;

	/* A web server stopped it after it had answered; see service.h. */
	bool put_away;

	/*
	 * A server has started it at the request of the child above it, as
	 * Gitaly does with pack-objects. So its sid does not extend that of its
	 * parent, and that child's CPU time does not include its own.
	 */
	bool handed_off;

	/* Wall time, less that in which it waited for a request or a person. */
	int64_t busy_us;
	int64_t person_us; /* see person.h */

	/* Of a status: it has nothing to do, or else since when it has. */
	bool idle;
	bool answered; /* it was about to be idle, if it is dead now */
	int64_t busy_since_us;

	/* When it was last seen running; see struct tr2_proc. */
	bool may_await_reader;

	/* It ended at some later time, so its times are lower bounds. */
	bool at_least;

	/* The file, if `end` is TR2_END_RUNNING or TR2_END_DEAD. */
	const char *status_path;

	/* CPU time for each sample, or 0; and before the profiler started. */
	int64_t sample_period_us, unsampled_us;
	struct tr2_build *builds;

	bool has_waits;
	bool estimated; /* a brief log: durations are right, starts are not */
	bool inferred; /* a perf log: its lines may be those of another */
	bool start_cut_off; /* a perf log begins in the middle of it */
	bool has_usage;
	int64_t usage[TR2_TREE_USAGE_NR]; /* a peak memory of 0 is unknown */
	int64_t dropped[TR2_DROPPED_NR];
};

/* A process with no ancestor in the input, and all that it started. */
struct tr2_command {
	struct tr2_process *root;

	/*
	 * What the caller put in front of Git's part of the sid, or else in
	 * CORRELATION_ID, or NULL.
	 */
	const char *correlation_id;

	/* The root failed, or the program that it replaced itself with did. */
	bool failed;

	/* That of the root: it has `failed`, but nothing went wrong. */
	bool put_away;

	/*
	 * If the root is a front such as git-shell: the service that it ran and
	 * the repository, each NULL if it is not known. The name of a service
	 * outlasts the command. See service.h.
	 */
	const char *service, *service_repo;

	/* The root's, with what the environment adds; NULL if that is nothing. */
	const struct tr2_request *request;

	/* Those of the root, and the CPU time of all, or TR2_UNKNOWN. */
	enum tr2_outcome outcome;
	int64_t busy_us, cpu_us;

	/* The sid names a Git process above the root, which is not here. */
	bool orphan;

	/* That process is yet to report, but the reader had to be flushed. */
	bool parent_runs;

	/* The end of some process is not here. */
	bool incomplete;
};

/*
 * A list or a heading for people should go by the next three, and not by the
 * root: "upload-pack in /srv/a.git" says more than "shell".
 */
const char *tr2_command_name(const struct tr2_command *command);
const char *tr2_command_repo(const struct tr2_command *command); /* or NULL */
bool tr2_command_shows_as_failed(const struct tr2_command *command);

/* All that is known of the request that it served, from any source; or NULL. */
const struct tr2_request *tr2_command_request(const struct tr2_command *command);

/*
 * Visit `root` and all below it, depth first. `enter` is called before a
 * node's children and `leave` after them; either may be NULL.
 */
typedef void tr2_visit_fn(const struct tr2_node *node, void *data);
void tr2_walk(const struct tr2_node *root, tr2_visit_fn *enter,
	      tr2_visit_fn *leave, void *data);

/* The node after `node` in that order, or NULL: the walk as a loop. */
struct tr2_node *tr2_node_next(const struct tr2_node *node,
			       const struct tr2_node *root);

/* The same, but only through regions: what one thread did itself. */
const struct tr2_node *tr2_region_next(const struct tr2_node *node,
				       const struct tr2_node *root);

/* What Gitaly's log says of the command that `node` is a part of, or NULL. */
const struct tr2_request *tr2_node_request(const struct tr2_node *node);

/* "process", "region", "child" or "thread". */
const char *tr2_node_kind_name(enum tr2_node_kind kind);

/* The datum or meter with this "category/key" in a list, or NULL. */
struct tr2_datum *tr2_datum_find(struct tr2_datum *list, const char *name);
struct tr2_meter *tr2_meter_find(struct tr2_meter *list, const char *name);

/* Whether it says which of a few ways Git took, like "pack-objects/mode". */
bool tr2_datum_is_choice(const struct tr2_datum *datum);

/* It died of a signal, or vanished without a word. */
bool tr2_process_killed(const struct tr2_process *process);

/* A perf log has neither its start nor its end, so it was cut at both. */
bool tr2_process_is_excerpt(const struct tr2_process *process);

/* It was killed, or exited with a code other than 0. */
bool tr2_process_failed(const struct tr2_process *process);

/* Whether this element of its usage is known. */
bool tr2_process_knows(const struct tr2_process *process,
		       enum tr2_tree_usage what);

/* Most names that are compared differ at once, and a call costs more than that. */
static inline bool tr2_same_name(const char *a, const char *b)
{
	return *a == *b && !strcmp(a, b);
}

/*
 * One of 64 bits for the name of a fact. Causes mostly ask for facts that a
 * process does not have, and this tells so without a search.
 */
static inline uint64_t tr2_fact_mark(const char *name, size_t len)
{
	return (uint64_t)1 << (len ? (7 * len + name[0] + 3 * name[len / 2]) % 64 : 0);
}

/* For names and sids. memhash() takes a byte at a time, which shows. */
unsigned int tr2_hash(const char *text, size_t len, unsigned int seed);

extern const char *const tr2_usage_names[TR2_TREE_USAGE_NR];
extern const char *const tr2_dropped_names[TR2_DROPPED_NR];
extern const char *const tr2_state_names[TR2_STATE_NR];

#endif /* TR2_READ_MODEL_H */
