#ifndef TR2_TREE_TICK_H
#define TR2_TREE_TICK_H

/*
 * Timers that interrupt one thread with SIGURG, which Git has no other use for
 * and which is ignored by default. Unlike setitimer(), they leave SIGALRM to
 * Git and do not outlive an exec.
 *
 * They exist only on Linux, and not if the kernel refuses them or the process
 * was started with the signal blocked: callers must do without.
 * All of this may be called from a signal handler.
 */

enum tr2_tick_clock {
	/*
	 * This interrupts a poll() and so restarts its time-out, which may be
	 * that of a keep-alive. Never let it repeat in a process that sleeps.
	 */
	TR2_TICK_WALL,
	/*
	 * That of the calling thread. Since Linux 5.9, never in a system call.
	 */
	TR2_TICK_CPU,
};

/* A zeroed struct is a timer that does not exist. */
struct tr2_tick {
	int id;
	bool exists;
};

/* `context` is that of a handler with SA_SIGINFO. errno need not be kept. */
typedef void tr2_tick_fn(unsigned int periods, void *context);

/* Return -1 if there is no timer. `fn` is called in the thread `tid`. */
int tr2_tick_create(struct tr2_tick *tick, enum tr2_tick_clock clock, int tid,
		    tr2_tick_fn *fn);

/* A wall timer that sends `signo` to the process, and calls nothing. */
int tr2_tick_create_alarm(struct tr2_tick *tick, int signo);

/* Go off after `first_ns`, or never if 0; then every `period_ns`, unless 0. */
void tr2_tick_set(const struct tr2_tick *tick, uint64_t first_ns,
		  uint64_t period_ns);

void tr2_tick_delete(struct tr2_tick *tick);

#endif /* TR2_TREE_TICK_H */
