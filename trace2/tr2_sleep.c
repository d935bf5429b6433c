#include "git-compat-util.h"
#include "trace2/tr2_sleep.h"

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

/* While the output has no room, look again only after so many writes. */
#define TIMED_WRITES 16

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

/*
 * A pipe holds pages. A write that does not fit on the last one starts another,
 * and so may waste as much as it has, up to a page.
 */
static size_t room_needed(size_t len)
{
	static size_t page;

	if (!page)
		page = getpagesize();
	return len > SIZE_MAX / 2 ? len : len + (len < page ? len : page);
}

/* The room that the standard output is sure to have. */
static size_t find_room(void)
{
#if defined(F_GETPIPE_SZ) && defined(FIONREAD)
	static int pipe_size;
	size_t taken;
	struct stat st;
	int unread;

	if (!pipe_size)
		pipe_size = fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
	if (pipe_size < 0) {
		if (fstat(STDOUT_FILENO, &st) || S_ISSOCK(st.st_mode) ||
		    isatty(STDOUT_FILENO))
			return 0;
		return SIZE_MAX;
	}
	if (ioctl(STDOUT_FILENO, FIONREAD, &unread))
		return 0;

	/* Its pages are half full at least, except for the first and the last. */
	taken = 2 * ((size_t)unread + getpagesize());
	if (taken < (size_t)pipe_size)
		return pipe_size - taken;
#endif
	return 0;
}

bool trace2_sleep_has_room(size_t len)
{
	static unsigned int to_time = TIMED_WRITES;
	static size_t room;

	if (!tr2_sleep_timers)
		return false;
	if (to_time) {
		to_time--;
		return false;
	}
	len = room_needed(len);
	if (len >= room) {
		int saved_errno = errno;

		room = find_room();
		if (!room)
			to_time = TIMED_WRITES;
		errno = saved_errno;
	}
	room -= len < room ? len : room;
	return room;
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
