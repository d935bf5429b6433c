#ifndef TR2_TREE_LIVE_H
#define TR2_TREE_LIVE_H

/* With its NUL. */
#define TR2_LIVE_MAX_NAME 96

/*
 * The file that a process has in the live folder. It tells what the process is
 * doing, and is all that is left of one that got SIGKILL.
 *
 * The file is rewritten with one pwrite(), which SIGKILL can stop only between
 * two pages. It is open for reading too, which a mapping of it needs.
 *
 * The folder may hang, so never call this with the lock. A zeroed struct has no
 * file. Nothing here allocates, except for tr2_live_check_room().
 */
struct tr2_live {
	const char *directory;
	int fd;
	size_t size;
	bool is_open, exists;
	/* Not known to be local: a server may keep us waiting for ever. */
	bool remote;
	char name[TR2_LIVE_MAX_NAME];
};

/* The thread that ends the process does not wait for one that writes. */
bool tr2_live_exists(const struct tr2_live *live);

/* tr2_live_write() needs this much room after the text. */
#define TR2_LIVE_PADDING 512

/* Return -1 with errno set on failure. */
int tr2_live_create(struct tr2_live *live, const char *directory,
		    const char *name);

/* Replace the content by one line. */
void tr2_live_write(struct tr2_live *live, char *text, size_t len);

void tr2_live_remove(struct tr2_live *live);

/* Close the folder to tr2_live_leave() if it has too many files. */
void tr2_live_check_room(const struct tr2_live *live);

/* Leave a final record, with its LF, in place of the status. */
void tr2_live_leave(struct tr2_live *live, const char *record, size_t len);

/* Let go of a file that is removed, or is our parent's after fork(). */
void tr2_live_close(struct tr2_live *live);

#endif /* TR2_TREE_LIVE_H */
