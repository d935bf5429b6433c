#include "git-compat-util.h"
#include "trace2/tr2_sleep.h"

#ifdef __linux__
#include <sys/uio.h>
#endif

/* A sleep, and being woken from it, seldom take less than this. */
#define QUICK_NS 10000

/*
 * Stop asking the kernel after so many quick intervals in a row. One would not
 * do: "cat-file --batch" makes two small writes for each large one.
 */
#define QUICK_IN_A_ROW 3

/*
 * A helper that gets its requests singly sleeps before each. After so many long
 * intervals in a row that had a sleep, the next ones are taken to have one too.
 */
#define SLEEPS_IN_A_ROW 16
#define TRUSTED_SLEEPS	64

#define TIMED_WRITES 64

unsigned int tr2_sleep_timers;
static bool uses_network;

/* Whether the thread has slept since the last call; `guess` if unknown. */
static bool has_slept(struct tr2_sleep *sleep MAYBE_UNUSED, bool guess)
{
#ifdef RUSAGE_THREAD
	unsigned long before = sleep->count;
	int saved_errno = errno;
	struct rusage usage;

	if (!getrusage(RUSAGE_THREAD, &usage)) {
		sleep->count = usage.ru_nvcsw;
		return sleep->count != before;
	}
	errno = saved_errno;
#endif
	return guess;
}

static bool is_watching(const struct tr2_sleep *sleep)
{
	return sleep->quick_intervals < QUICK_IN_A_ROW && !sleep->trusted;
}

void tr2_sleep_start(struct tr2_sleep *sleep)
{
	if (is_watching(sleep))
		has_slept(sleep, false);
}

void tr2_sleep_stop(struct tr2_sleep *sleep, uint64_t interval_ns)
{
	if (interval_ns < QUICK_NS) {
		sleep->quick_intervals += is_watching(sleep);
		return;
	}

	/*
	 * If we were not watching at its start, the sleep may have come before
	 * this interval. That can only go wrong for the first of a series.
	 */
	sleep->quick_intervals = 0;
	if (sleep->trusted) {
		sleep->trusted--;
	} else if (!has_slept(sleep, true)) {
		sleep->sleeps_in_a_row = 0;
		return;
	} else if (sleep->sleeps_in_a_row == SLEEPS_IN_A_ROW) {
		sleep->trusted = TRUSTED_SLEEPS;
	} else {
		sleep->sleeps_in_a_row++;
	}
	sleep->total_ns += interval_ns;
}

/* Where the C library does not show its buffer, we assume an empty one. */
bool trace2_sleep_has_line(int term MAYBE_UNUSED)
{
#if defined(__GLIBC__) && !defined(__UCLIBC__)
	const char *next = stdin->_IO_read_ptr;
	size_t len = stdin->_IO_read_end - next;

	return tr2_sleep_timers && len && memchr(next, term, len);
#else
	return false;
#endif
}

size_t trace2_sleep_try_write(const void *buf MAYBE_UNUSED, size_t len MAYBE_UNUSED)
{
#if defined(__GLIBC__) && defined(RWF_NOWAIT)
	static unsigned int calls;
	static bool can_try;
	struct iovec data = { .iov_base = (void *)buf, .iov_len = len };
	int saved_errno;
	ssize_t written;
	struct stat st;

	if (!tr2_sleep_timers)
		return 0;
	saved_errno = errno;

	/* A socket or a file reports some errors only once, so leave it be. */
	if (calls < TIMED_WRITES && ++calls == TIMED_WRITES)
		can_try = !fstat(STDOUT_FILENO, &st) &&
			  (S_ISFIFO(st.st_mode) || S_ISCHR(st.st_mode));
	written = can_try ? pwritev2(STDOUT_FILENO, &data, 1, -1, RWF_NOWAIT) : 0;
	if (written < 0 && errno != EAGAIN)
		can_try = false;
	errno = saved_errno;
	return written < 0 ? 0 : written;
#else
	return 0;
#endif
}

void trace2_sleep_may_be_network(void)
{
#ifdef __ATOMIC_RELAXED
	__atomic_store_n(&uses_network, true, __ATOMIC_RELAXED);
#endif
}

bool tr2_sleep_uses_network(void)
{
#ifdef __ATOMIC_RELAXED
	return __atomic_load_n(&uses_network, __ATOMIC_RELAXED);
#else
	return uses_network;
#endif
}
