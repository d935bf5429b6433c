#ifndef TR2_CMD_CONFIGURED_H
#define TR2_CMD_CONFIGURED_H

#include "strbuf.h"
#include "strvec.h"

/*
 * The input of somebody who sits at a terminal and names none: what this Git
 * is set up to write. That is the target, the files that it was rotated to, and
 * the live folder. With the tree target off, the event or perf target will do.
 */
struct tr2_configured {
	struct strvec paths;

	/* A sentence that says what they are, or why there are none. */
	struct strbuf message;
};

#define TR2_CONFIGURED_INIT                                  \
	{                                                    \
		.paths = STRVEC_INIT, .message = STRBUF_INIT \
	}

/*
 * Return -1 if there is nothing to read. To `follow` it takes just the target,
 * which need not exist yet.
 */
int tr2_configured_find(struct tr2_configured *found, bool follow);

void tr2_configured_release(struct tr2_configured *found);

#endif /* TR2_CMD_CONFIGURED_H */
