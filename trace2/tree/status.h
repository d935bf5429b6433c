#ifndef TR2_TREE_STATUS_H
#define TR2_TREE_STATUS_H

/*
 * Decides when the status file is rewritten.
 *
 * Most commands change a dozen times, and each change is written at once. Some
 * change for each commit or request; those are written ten times a second, by a
 * timer that runs only while there is something to write. So a process that
 * hangs is soon shown where it hangs, and is then left to sleep. One that
 * computes without a word is written by a timer on its CPU clock.
 *
 * Never call this with the lock. All of it keeps errno.
 */

struct tr2_text;

/* What the status is to say, beyond the tree. */
struct tr2_status_view {
	bool idle;
	uint64_t busy_ns; /* since it was last idle */
	/* It is worth a few system calls to get the peak memory right. */
	bool thorough;
};

/* Write the status as it is now. Return false if that cannot be done. */
typedef bool tr2_status_fn(struct tr2_text *out,
			   const struct tr2_status_view *view);

/*
 * From the main thread, at the start of each part of the record. Return -1
 * with errno set if there is no file.
 */
int tr2_status_open(const char *directory, const char *name, tr2_status_fn *fn);

/* In a new process, whose file and timers are still its parent's. */
void tr2_status_forked(void);

enum tr2_status_change {
	TR2_STATUS_NONE,
	TR2_STATUS_CHANGED,
	TR2_STATUS_SPAWNED, /* a long wait may follow, and a write is cheap */
};

/* May be called from a signal handler. */
void tr2_status_changed(enum tr2_status_change change);

/* The main thread starts or stops waiting for a request. */
void tr2_status_idle(bool waiting);

/*
 * The final record has been written: remove the file. If it could not be
 * delivered, pass it, and it is left there instead. With `signo`, the process
 * is dying of that signal, and holds the lock for good.
 */
void tr2_status_close(const char *undelivered, size_t len, int signo);

#endif /* TR2_TREE_STATUS_H */
