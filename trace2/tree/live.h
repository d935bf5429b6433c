#ifndef TR2_TREE_LIVE_H
#define TR2_TREE_LIVE_H

#include "trace2/tree/record.h"

/*
 * The status file of a running process. It tells what the process is doing,
 * and is all that is left of one that got SIGKILL.
 *
 * The file is rewritten with pwrite(). Storing into a mapping would be cheaper,
 * but raises SIGBUS when the disk is full or someone truncates the file.
 *
 * A zeroed struct has no file. All but tr2_live_create() may be called from a
 * signal handler.
 */
struct tr2_live {
	char *path;
	int fd;
	size_t size;
	bool active;
};

/* Return -1 with errno set on failure. */
int tr2_live_create(struct tr2_live *live, const char *directory,
		    const char *name);

void tr2_live_update(struct tr2_live *live, const struct tr2_record *record,
		     const struct tr2_tree *tree);

void tr2_live_remove(struct tr2_live *live);

/* After fork(): the file is the parent's. */
void tr2_live_forget(struct tr2_live *live);

#endif /* TR2_TREE_LIVE_H */
