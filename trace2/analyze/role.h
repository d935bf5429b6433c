#ifndef TR2_ANALYZE_ROLE_H
#define TR2_ANALYZE_ROLE_H

#include "trace2/analyze/activity.h"
#include "trace2/read/model.h"

/*
 * What a child is to the process that has started it: a hook, a signer, a
 * submodule. Our Git gives most children a class. In a log of stock Git, the
 * command line has to tell.
 */

enum tr2_role_scope {
	/* The Git processes below it speak for themselves. This is the rest. */
	TR2_ROLE_REST,

	/* All below it is done for this role, which says more than they do. */
	TR2_ROLE_ALL,

	/* It carries a connection. peer.h names the waits for that. */
	TR2_ROLE_TRANSPORT,
};

struct tr2_child_role {
	const struct tr2_activity *activity; /* always set */
	enum tr2_role_scope scope;

	/* Which hook, program or submodule it is; or NULL. */
	const char *subject;

	/* It mostly sits idle, so its being there does not show a wait. */
	bool lingers;
};

struct tr2_child_role tr2_role_of(const struct tr2_node *child);

#endif /* TR2_ANALYZE_ROLE_H */
