#ifndef TR2_SLEEP_H
#define TR2_SLEEP_H

/*
 * Tells the intervals of a timer in which its thread slept from the others.
 *
 * The timer around a write() runs whether the reader holds us up or the kernel
 * just copies bytes, and 400,000 writes that never block add up to a second.
 * The kernel counts how often a thread has gone to sleep, so compare that count
 * before and after. Asking for it is a system call, which is made only while
 * the recent intervals give reason to.
 */

struct tr2_sleep {
	/* The total of the intervals that had a sleep in them. */
	uint64_t total_ns;

	/* Private. */
	unsigned long count;
	uint8_t quick_intervals, sleeps_in_a_row, trusted;
};

/*
 * A bit for each enum trace2_timer_id whose sleep is wanted. A target sets
 * them before there are threads.
 */
extern unsigned int tr2_sleep_timers;

/* Call these at both ends of an interval. They keep errno. */
void tr2_sleep_start(struct tr2_sleep *sleep);
void tr2_sleep_stop(struct tr2_sleep *sleep, uint64_t interval_ns);

/*
 * A helper such as "cat-file --batch" may answer a request in 5 microseconds,
 * and timing its read and its writes would add a tenth to that. But what cannot
 * sleep needs no timer, and these two tell. They do nothing unless a target has
 * asked for sleeps, and keep errno.
 */

/* Whether stdio has read a whole line, up to `term`, of the standard input. */
bool trace2_sleep_has_line(int term);

/*
 * Whether `len` more bytes can go to the standard output without a wait for its
 * reader. Call it for all that is written, and from one thread. It says no to
 * the first few calls, whose timers cost less than finding out.
 */
bool trace2_sleep_has_room(size_t len);

/*
 * The process is about to talk to a server. No timer sees those waits, so
 * whoever guesses at the reason for a sleep has to reckon with them.
 */
void trace2_sleep_may_be_network(void);
bool tr2_sleep_uses_network(void);

#endif /* TR2_SLEEP_H */
