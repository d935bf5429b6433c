#ifndef TR2_ANALYZE_CHANGES_STREAMS_H
#define TR2_ANALYZE_CHANGES_STREAMS_H

#include "hashmap.h"
#include "trace2/analyze/activity.h"
#include "trace2/analyze/changes/state.h"

/*
 * A stream is the requests that have something in common, with their totals on
 * both sides of a comparison.
 *
 * Memory is bounded: when it runs short, the lighter half of the streams is
 * forgotten. One that comes back must not look new for that, so a table of a
 * fixed size remembers how many requests each may have lost.
 */

enum tr2_stream_level {
	/* A kind of request, such as clones. These are never forgotten. */
	TR2_STREAM_KIND,

	/* All kinds, in one repository. */
	TR2_STREAM_REPO,

	/* One kind in one repository, or in none that is known. */
	TR2_STREAM_PLACE,

	/* One kind from one caller. */
	TR2_STREAM_CALLER,

	/* One kind in one repository from one caller. */
	TR2_STREAM_PAIR,
};

/* A string is NULL if it is unknown, or if the level does not go by it. */
struct tr2_stream_key {
	enum tr2_stream_level level;
	const char *command, *request, *rpc; /* the kind */
	const char *repo;
	const char *caller_key, *caller; /* like "user" and "alice" */
};

/* The same key, without what this level does not go by. */
struct tr2_stream_key tr2_stream_key_at(const struct tr2_stream_key *key,
					enum tr2_stream_level level);

enum tr2_ending {
	TR2_ENDING_FAILED, /* with an error, a kill or a crash, or refused by a hook */
	TR2_ENDING_CUT_OFF, /* its client has left, or its server has stopped it */
	TR2_ENDING_NR
};

/* Bursts are looked for within a second, and within a minute. */
#define TR2_FLOW_SLOTS 2
extern const int64_t tr2_flow_slot_us[TR2_FLOW_SLOTS];

/* The requests of a stream on one side. */
struct tr2_flow {
	double count, cpu_us, busy_us;
	double core_wait_us;

	/* At most this many more have come, and were forgotten. */
	double forgotten;

	/* For each of tr2_flow_slot_us: the sum of the squares of the counts in such slots. */
	double squares[TR2_FLOW_SLOTS];

	/* Private. */
	int64_t slot[TR2_FLOW_SLOTS], in_slot[TR2_FLOW_SLOTS];
};

/* The time that the requests of a stream gave to one activity. */
struct tr2_spent {
	const struct tr2_activity *activity;

	/* For a wait: the hook or the program; or NULL. */
	char *subject;

	struct tr2_moments us[TR2_SIDE_NR];
	double cpu_us[TR2_SIDE_NR];
};

struct tr2_costs {
	/* Of the requests that did not fail. One that fails early is no bargain. */
	double count[TR2_SIDE_NR];
	struct tr2_moments cpu[TR2_SIDE_NR];
	struct tr2_moments own[TR2_SIDE_NR]; /* busy, but not with a subject */
	struct tr2_spent *spent;
	size_t nr, alloc;

	double ended[TR2_ENDING_NR][TR2_SIDE_NR];
	double refused[TR2_SIDE_NR]; /* those of the failed that a hook has refused */
	double failed_cpu_us[TR2_SIDE_NR];
	char *error[TR2_SIDE_NR]; /* what most failures said, or NULL */
	int64_t error_lead[TR2_SIDE_NR];
};

struct tr2_change_entry;

struct tr2_stream {
	struct hashmap_entry entry;
	struct tr2_stream_key key;
	struct tr2_flow flow[TR2_SIDE_NR];

	struct tr2_costs *costs; /* of a kind and of a place */
	struct tr2_repo_state *state; /* of a repository */

	/* The project of a repository, or the usual address of a user; or NULL. */
	char *alias;
	int64_t alias_lead;

	/* Once finished: the streams that this one is a part of, or NULL. */
	struct tr2_stream *kind, *repo, *place, *caller;

	/* And lists: the places of a kind, and the pairs of a place or callers of a kind. */
	struct tr2_stream *places, *callers, *next;

	/* For those who look for changes: the counts that one has told of already. */
	double told[TR2_SIDE_NR];
	struct tr2_change_entry *repricing; /* and the one that tells of their cost, or NULL */
};

/* Whether it is a kind with any requests. Ask only once the streams are finished. */
static inline bool tr2_stream_is_kind(const struct tr2_stream *stream)
{
	return stream->kind == stream;
}

struct tr2_streams {
	struct tr2_stream **items;
	size_t nr, alloc;

	/* Some were forgotten. */
	bool is_partial;

	/* They are trimmed when they take more. It may be changed at any time. */
	size_t max_bytes;

	/* Private. */
	struct hashmap map;
	size_t bytes, kinds;
	float *forgotten;
	unsigned int blurred;
};

void tr2_streams_init(struct tr2_streams *streams);
void tr2_streams_release(struct tr2_streams *streams);

/* Find or make a stream. It stays valid until the next tr2_streams_trim(). */
struct tr2_stream *tr2_streams_get(struct tr2_streams *streams,
				   const struct tr2_stream_key *key);
struct tr2_stream *tr2_streams_find(const struct tr2_streams *streams,
				    const struct tr2_stream_key *key);

/* Whether another kind would be too many. */
bool tr2_streams_has_all_kinds(const struct tr2_streams *streams);

/* Forget streams if memory is short. */
void tr2_streams_trim(struct tr2_streams *streams);

/* What one side may not know of its requests. */
enum {
	TR2_STREAMS_RPC = 1 << 0,
	TR2_STREAMS_REQUEST = 1 << 1,
	TR2_STREAMS_REPO = 1 << 2,
};

/* Merge the streams that differ only in these. The originals stay, but are empty. */
void tr2_streams_blur(struct tr2_streams *streams, unsigned int what);

/* Leave out of a key what has been blurred. */
void tr2_streams_blur_key(const struct tr2_streams *streams, struct tr2_stream_key *key);

/* Link the streams to each other. None may be added after that. */
void tr2_streams_finish(struct tr2_streams *streams);

/* Add one request, which has ended at this time. */
void tr2_flow_add(struct tr2_flow *flow, const struct tr2_flow *one, int64_t end_us);

/* Find or make an entry. If there are too many subjects, it is one without. */
struct tr2_spent *tr2_streams_spent(struct tr2_streams *streams, struct tr2_costs *costs,
				    const struct tr2_activity *activity,
				    const char *subject);
const struct tr2_spent *tr2_costs_find(const struct tr2_costs *costs,
				       const struct tr2_activity *activity,
				       const char *subject);

/* Keep in `*leader` the text that has over half of the votes, if one has. */
void tr2_streams_vote(struct tr2_streams *streams, char **leader, int64_t *lead,
		      const char *text);

#endif /* TR2_ANALYZE_CHANGES_STREAMS_H */
