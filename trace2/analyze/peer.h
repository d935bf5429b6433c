#ifndef TR2_ANALYZE_PEER_H
#define TR2_ANALYZE_PEER_H

#include "trace2/analyze/activity.h"
#include "trace2/read/model.h"

/*
 * Whom a process waits for when that is none of its children: a server, in some
 * phase of the protocol, or whoever has run it.
 */

/*
 * The phase of a conversation with a server that a region stands for, or that
 * it lies in; or NULL.
 */
const struct tr2_activity *tr2_peer_phase(const struct tr2_node *node);

/* Whether the process of `node` talks to a server. */
bool tr2_peer_is_client(const struct tr2_node *node);

/* The name for a wait of that process to read its input, or to write. */
const struct tr2_activity *tr2_peer_of_pipe(const struct tr2_node *node,
					    bool writing);

/* The time that libcurl has counted for one phase of all requests. */
struct tr2_peer_http {
	const struct tr2_activity *activity;
	int64_t us;

	/* Others may have been at work meanwhile, on the data that flowed. */
	bool is_transfer;
};

#define TR2_PEER_HTTP_NR 8

/* Return their total, which is 0 for a process that made no request. */
int64_t tr2_peer_http(const struct tr2_node *process,
		      struct tr2_peer_http phases[TR2_PEER_HTTP_NR]);

#endif /* TR2_ANALYZE_PEER_H */
