#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_dst.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/lock.h"
#include "trace2/tree/tick.h"

#if TR2_HAVE_TREE_TARGET

#define SPINS_BEFORE_SLEEP 200
#define RECORDED	   (-1)
#define LAST_WORDS_NS	   500000000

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

static bool is_fault(int signo)
{
	return signo == SIGSEGV || signo == SIGBUS || signo == SIGILL ||
	       signo == SIGFPE;
}

static void handle_signal(int signo)
{
	int deferred = __atomic_load_n(&deferred_signal, __ATOMIC_RELAXED);

	if (is_fault(signo)) {
		/* It is blocked until we return, so a core shows the fault. */
		tr2_lock_dying(signo);
		signal(signo, SIG_DFL);
		raise(signo);
	} else if (!is_mine() || deferred == RECORDED) {
		die_of(signo);
	} else if (!deferred) {
		__atomic_store_n(&deferred_signal, signo, __ATOMIC_RELAXED);
	}
}

static void catch_if_fatal(int signo)
{
	struct sigaction old, action = {
		.sa_handler = handle_signal,
		.sa_flags = SA_RESTART,
	};

	sigemptyset(&action.sa_mask);
	if (!sigaction(signo, &action, &old) && old.sa_handler != SIG_DFL)
		sigaction(signo, &old, NULL);
}

void tr2_lock_catch_signals(void (*fn)(int signo), unsigned int patience_ms)
{
	/* clang-format off */
	static const int fatal[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE,
		SIGALRM, /* how upload-pack times out */
		SIGXCPU, SIGXFSZ,
		SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE,
	};
	/* clang-format on */
	sigset_t mask;

	/* The first process of a container does not die of them. */
	if (getpid() == 1)
		return;

	on_death = fn;
	patience_ns = (uint64_t)patience_ms * 1000000;

	/* One that is ignored has our handler for a moment. */
	tr2_lock_block_signals(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		catch_if_fatal(fatal[i]);
	tr2_lock_restore_signals(&mask);
}

enum tr2_lock_exposure tr2_lock_expose(void)
{
	struct sigaction now;

	if (sigaction(SIGTERM, NULL, &now) || now.sa_handler == SIG_DFL ||
	    now.sa_handler == SIG_IGN)
		return TR2_LOCK_UNHANDLED;
	if (now.sa_handler != handle_signal)
		return TR2_LOCK_HANDLED_BY_GIT;
	signal(SIGTERM, SIG_DFL);
	return TR2_LOCK_EXPOSED;
}

void tr2_lock_cover(enum tr2_lock_exposure exposure)
{
	if (exposure == TR2_LOCK_EXPOSED)
		catch_if_fatal(SIGTERM);
}

void tr2_lock_last_words(int signo, void (*fn)(void))
{
	struct sigaction old, fatal = { .sa_handler = SIG_DFL };
	struct tr2_tick deadline = { 0 };
	sigset_t just_this, mask;

	sigemptyset(&fatal.sa_mask);
	sigemptyset(&just_this);
	sigaddset(&just_this, signo);
	sigaction(signo, &fatal, &old);
	tr2_dst_sigmask(SIG_UNBLOCK, &just_this, &mask);
	if (!tr2_tick_create_alarm(&deadline, signo))
		tr2_tick_set(&deadline, LAST_WORDS_NS, 0);

	fn();

	tr2_tick_delete(&deadline);
	tr2_lock_restore_signals(&mask);
	sigaction(signo, &old, NULL);
}

#endif /* TR2_HAVE_TREE_TARGET */
