#ifndef TR2_TREE_LOCK_H
#define TR2_TREE_LOCK_H

/*
 * The lock on the tree, and the fatal signals that must be able to take it.
 *
 * A signal handler cannot use a mutex, and blocking signals around one would
 * cost two system calls for each event. So this is a spin lock that knows its
 * owner. A signal that finds its own thread in the middle of an update is put
 * off until tr2_lock_release(), before which none of Git's own code runs.
 */

/*
 * Return false, without the lock, if this thread holds it already: the caller
 * is then in a signal handler that interrupted an update. Both keep errno.
 */
bool tr2_lock_acquire(void);
void tr2_lock_release(void);

/* For the calling thread. */
void tr2_lock_block_signals(sigset_t *old);
void tr2_lock_restore_signals(const sigset_t *old);

/* After fork(), when the owner may not exist in this process. */
void tr2_lock_reset(void);

/*
 * Have `fn` called, with the lock, when a signal is about to kill the process.
 * It is not called if the lock cannot be had within `patience_ms`.
 *
 * Call this before anything else handles signals. The handlers that clean up
 * then run first, and pass the signal on to ours as to the default action.
 */
void tr2_lock_catch_signals(void (*fn)(int signo), unsigned int patience_ms);

/* The caller is about to die of `signo`, maybe without any handler. */
void tr2_lock_dying(int signo);

/*
 * From the `fn` above: call this `fn`, but die of `signo` within a moment even
 * if it never returns.
 */
void tr2_lock_last_words(int signo, void (*fn)(void));

/*
 * A wait for a file server ends only for a signal that has no handler. So
 * take ours off SIGTERM around one. If Git has put its own there, to remove
 * its lock files, that stays, and the caller had better not wait at all.
 */
enum tr2_lock_exposure {
	TR2_LOCK_UNHANDLED,
	TR2_LOCK_EXPOSED,
	TR2_LOCK_HANDLED_BY_GIT,
};

enum tr2_lock_exposure tr2_lock_expose(void);
void tr2_lock_cover(enum tr2_lock_exposure exposure);

#endif /* TR2_TREE_LOCK_H */
