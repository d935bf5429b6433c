#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_dst.h"
#include "trace2/tree/lock.h"

#ifndef NO_POSIX_GOODIES

#define SPINS_BEFORE_SLEEP 200
#define RECORDED	   (-1)

static void *owner;
static int deferred_signal; /* or 0, or RECORDED */
static void (*on_death)(int signo);
static uint64_t patience_ns;

/* Unlike pthread_self() this is a pointer everywhere, and safe in a handler. */
static void *self(void)
{
	return &errno;
}

static bool is_mine(void)
{
	return __atomic_load_n(&owner, __ATOMIC_RELAXED) == self();
}

static bool try_lock(void)
{
	void *nobody = NULL;

	return __atomic_compare_exchange_n(&owner, &nobody, self(), false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static bool wait_for_lock(uint64_t deadline)
{
	for (unsigned int spins = 0; !try_lock(); spins++) {
		const struct timespec nap = { .tv_nsec = 20000 };
		int saved_errno = errno;

		if (spins < SPINS_BEFORE_SLEEP)
			continue;
		if (deadline && getnanotime() > deadline)
			return false;
		nanosleep(&nap, NULL);
		errno = saved_errno;
	}
	return true;
}

bool tr2_lock_acquire(void)
{
	return !is_mine() && wait_for_lock(0);
}

void tr2_lock_reset(void)
{
	__atomic_store_n(&owner, NULL, __ATOMIC_RELEASE);
}

void tr2_lock_block_signals(sigset_t *old)
{
	sigset_t all;

	sigfillset(&all);
	tr2_dst_sigmask(SIG_BLOCK, &all, old);
}

void tr2_lock_restore_signals(const sigset_t *old)
{
	tr2_dst_sigmask(SIG_SETMASK, old, NULL);
}

/*
 * The lock is never given back. Other threads stop at it, and so cannot reach
 * an ordinary exit in the time that the record takes.
 */
void tr2_lock_dying(int signo)
{
	sigset_t old;

	if (!on_death || is_mine())
		return;
	tr2_lock_block_signals(&old);
	if (wait_for_lock(getnanotime() + patience_ns)) {
		on_death(signo);
		__atomic_store_n(&deferred_signal, RECORDED, __ATOMIC_RELAXED);
	}
	tr2_lock_restore_signals(&old);
}

static void die_of(int signo)
{
	sigset_t just_this;

	/* Of several signals, the one in the record is the one to die of. */
	tr2_lock_block_signals(NULL);
	tr2_lock_dying(signo);
	signal(signo, SIG_DFL);
	sigemptyset(&just_this);
	sigaddset(&just_this, signo);
	tr2_dst_sigmask(SIG_UNBLOCK, &just_this, NULL);
	raise(signo);
}

void tr2_lock_release(void)
{
	int signo;

	__atomic_store_n(&owner, NULL, __ATOMIC_RELEASE);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	signo = __atomic_load_n(&deferred_signal, __ATOMIC_RELAXED);
	if (signo > 0)
		die_of(signo);
}

static void handle_signal(int signo)
{
	int deferred = __atomic_load_n(&deferred_signal, __ATOMIC_RELAXED);

	if (!is_mine() || deferred == RECORDED)
		die_of(signo);
	else if (!deferred)
		__atomic_store_n(&deferred_signal, signo, __ATOMIC_RELAXED);
}

void tr2_lock_catch_signals(void (*fn)(int signo), unsigned int patience_ms)
{
	/* SIGALRM is how upload-pack times out. */
	static const int fatal[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGPIPE, SIGALRM, SIGTERM
	};
	struct sigaction action = {
		.sa_handler = handle_signal,
		.sa_flags = SA_RESTART,
	};

	/* The first process of a container does not die of them. */
	if (getpid() == 1)
		return;

	on_death = fn;
	patience_ns = (uint64_t)patience_ms * 1000000;
	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		struct sigaction old;

		if (!sigaction(fatal[i], NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	}
}

#endif /* NO_POSIX_GOODIES */
