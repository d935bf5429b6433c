#ifndef TR2_TREE_STATUS_H
#define TR2_TREE_STATUS_H

#include "trace2/tr2_tls.h"
#include "trace2/tree/spots.h"

/*
 * Keeps the status file current.
 *
 * A process may hang after any event, and nothing may wake it then: a signal
 * would break the system call that it sleeps in. So each event is in the file
 * before Git goes on. One that is new has the file rewritten. A repeat, of
 * which there may be millions, only changes a few bytes through a mapping (see
 * spots.h). A process that computes without any event is written by a timer on
 * its CPU clock, which stands still while it sleeps.
 *
 * Never call this with the lock. All of it keeps errno.
 */

/* What the status is to say, beyond the tree. */
struct tr2_status_view {
	enum tr2_idle_state idle;
	uint64_t busy_us; /* since it was last idle */
	bool settled; /* no other event is likely to follow soon */
	/* It is worth a few system calls to get the peak memory right. */
	bool thorough;
};

/* Write the status as it is now. Return false if that cannot be done. */
typedef bool tr2_status_fn(struct tr2_text *out, struct tr2_spots *spots,
			   const struct tr2_status_view *view);

/*
 * From the main thread, at the start of each part of the record. Return -1
 * with errno set if there is no file.
 */
int tr2_status_open(const char *directory, const char *name, tr2_status_fn *fn);

/* In a new process, whose file and timer are still its parent's. */
void tr2_status_forked(void);

enum tr2_status_change {
	TR2_STATUS_NONE,
	TR2_STATUS_CHANGED,
	TR2_STATUS_SPAWNED, /* a long wait may follow */
};

/* Rewrite the file. May be called from a signal handler. */
void tr2_status_changed(enum tr2_status_change change);

/* Show an event that may be a repeat. `now` is getnanotime() / 1000. */
void tr2_status_follow(const struct tr2_change *change, uint64_t now);

/* Follows the timers and counters of the main thread. */
extern const struct tr2tls_observer tr2_status_observer;

/*
 * The final record has been written: remove the file. If it could not be
 * delivered, pass it, and it is left there instead. With `signo`, the process
 * is dying of that signal, and holds the lock for good.
 */
void tr2_status_close(const char *undelivered, size_t len, int signo);

#endif /* TR2_TREE_STATUS_H */
