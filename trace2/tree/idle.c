#include "git-compat-util.h"
#include "trace2/tr2_sleep.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/idle.h"

#if TR2_HAVE_TREE_TARGET

/* A read that took so long had to wait for its data. */
#define REAL_WAIT_US 5

#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define SET(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_RELAXED)

static enum tr2_idle_state state;
static bool may_answer;

/* This may wrap, as a wider atomic would need a library on some systems. */
static unsigned long rested_at;

/* For the main thread alone. */
static bool input_timer_runs, waits_for_line, input_was_closed, last_wait_real;
static uint64_t wait_started;

enum tr2_idle_state tr2_idle_state(void)
{
	return GET(state);
}

uint64_t tr2_idle_busy_for(uint64_t now)
{
	unsigned long us = (unsigned long)now - GET(rested_at);

	/* The main thread may have read the clock just after our caller. */
	return -us < 1000000 ? 0 : us;
}

static bool has_buffered_line(void)
{
	return trace2_sleep_has_line('\n') || trace2_sleep_has_line('\0');
}

static bool has_line(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	int saved_errno = errno;

	if (has_buffered_line())
		return true;

	/* Spare a system call for each of many requests that come singly. */
	if (last_wait_real)
		return false;
	poll(&input, 1, 0);
	errno = saved_errno;
	if (input.revents & POLLHUP)
		input_was_closed = true;
	return input.revents;
}

static void start_waiting(uint64_t now)
{
	if (GET(state) == TR2_IDLE_NEVER)
		SET(rested_at, now);
	wait_started = now;
	waits_for_line = input_timer_runs;
	if (!waits_for_line || !has_line())
		SET(state, TR2_IDLE_WAITING);
	else if (GET(state) != TR2_IDLE_ANSWERED)
		SET(state, TR2_IDLE_BUSY);
}

static void stop_waiting(uint64_t now)
{
	bool waited = GET(state) == TR2_IDLE_WAITING;
	bool at_end = waits_for_line && feof(stdin);

	last_wait_real = waited && now - wait_started >= REAL_WAIT_US &&
			 !has_buffered_line();
	if (waited)
		SET(rested_at, now);

	/*
	 * A client that has closed our input does not talk to us request by
	 * request, as in "git rev-list --stdin <file".
	 */
	SET(may_answer, !at_end && !input_was_closed);

	/*
	 * Of a wait that was not for a line we cannot tell how it ended. If it
	 * brought a request, then more input, a region or a child follows.
	 */
	SET(state,
	    at_end || !waits_for_line ? TR2_IDLE_ANSWERED : TR2_IDLE_BUSY);
}

bool tr2_idle_output(void)
{
	if (GET(state) != TR2_IDLE_BUSY || !GET(may_answer) ||
	    (waits_for_line && has_buffered_line()))
		return false;
	SET(state, TR2_IDLE_ANSWERED);
	return true;
}

bool tr2_idle_work(void)
{
	enum tr2_idle_state answered = TR2_IDLE_ANSWERED;

	/* Another thread must not undo that the main one has begun to wait. */
	return GET(state) == answered &&
	       __atomic_compare_exchange_n(&state, &answered, TR2_IDLE_BUSY,
					   false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED);
}

void tr2_idle_long_work(void)
{
	SET(may_answer, false);
	tr2_idle_work();
}

/* The last write of an answer is timed, and so is reading the next line. */
static bool is_part_of_answering(enum trace2_timer_id tid)
{
	return tid == TRACE2_TIMER_ID_WAIT_OUTPUT ||
	       (tid == TRACE2_TIMER_ID_WAIT_INPUT && waits_for_line);
}

bool tr2_idle_timer(enum trace2_timer_id tid, bool running, uint64_t now,
		    enum tr2_idle_state *before)
{
	*before = GET(state);
	if (tid == TRACE2_TIMER_ID_WAIT_INPUT)
		input_timer_runs = running;

	if (tid == TRACE2_TIMER_ID_WAIT_IDLE && running)
		start_waiting(now);
	else if (tid == TRACE2_TIMER_ID_WAIT_IDLE)
		stop_waiting(now);
	else if (running && !is_part_of_answering(tid))
		tr2_idle_work();
	return GET(state) != *before;
}

#endif /* TR2_HAVE_TREE_TARGET */
