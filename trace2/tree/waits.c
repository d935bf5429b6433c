#include "git-compat-util.h"
#include "strbuf.h"
#include "trace.h"
#include "trace2/tr2_fact.h"
#include "trace2/tr2_sleep.h"
#include "trace2/tr2_tls.h"
#include "trace2/tree/infer.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/waits.h"

#ifndef NO_POSIX_GOODIES

/* Less is not worth the system calls that explain it. */
#define NOTICEABLE_US 500

/* With more CPU time at its start, a process was another program before. */
#define START_UP_US 3000

/* Between fork and exec, a process seldom waits longer for a core. */
#define BEFORE_EXEC_US 20000

/*
 * A process that has written less cannot have filled a pipe. That has 16 pages,
 * and a write that does not fit into the last one may leave it half empty.
 */
#define PIPE_BYTES 32768

static struct row {
	uint64_t us[TR2_WAIT_NR];
	uint16_t node;
} * rows, all_rows[TR2_TREE_MAX_WAITS];
static size_t nr_rows, rows_alloc;

/* Many commands have closed their output by the time that we look. */
static bool stdout_had_peer;

static uint64_t growth(uint64_t *last, uint64_t now)
{
	uint64_t before = *last;

	*last = now;
	return now > before ? now - before : 0;
}

/* Whether somebody at the other end can hold us up, as a file cannot. */
static bool has_peer(int fd, bool if_closed)
{
	struct stat st;

	if (fstat(fd, &st))
		return if_closed;
	return S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode) ||
	       (S_ISCHR(st.st_mode) && isatty(fd));
}

static const struct tr2_timer *timer_of(const struct tr2_waits_thread *thread,
					enum trace2_timer_id id)
{
	return &thread->context->timer_block.timer[id];
}

static bool was_used(const struct tr2_timer *timer)
{
	return timer->interval_count || timer->recursion_count;
}

/* If we find a timer running, its thread is all but certain to be asleep. */
static uint64_t running_ns(const struct tr2_timer *timer)
{
	uint64_t start_ns = timer->start_ns;

	return timer->recursion_count && start_ns ? getnanotime() - start_ns : 0;
}

/* The waits that have a timer. */
#define FIRST_TIMED TR2_WAIT_FSYNC
#define LAST_TIMED  TR2_WAIT_INPUT

static const enum trace2_timer_id timer_ids[LAST_TIMED + 1] = {
	[TR2_WAIT_FSYNC] = TRACE2_TIMER_ID_WAIT_FSYNC,
	[TR2_WAIT_LOCK] = TRACE2_TIMER_ID_WAIT_LOCK,
	[TR2_WAIT_OUTPUT] = TRACE2_TIMER_ID_WAIT_OUTPUT,
	[TR2_WAIT_INPUT] = TRACE2_TIMER_ID_WAIT_INPUT,
};

static void read_timers(struct tr2_waits_thread *thread)
{
	if (!thread->context)
		return;
	for (size_t what = FIRST_TIMED; what <= LAST_TIMED; what++) {
		const struct tr2_timer *timer = timer_of(thread, timer_ids[what]);
		uint64_t ns = timer->sleep.total_ns;

		/* A daemon's requests do not come on its standard input. */
		if (what == TR2_WAIT_INPUT && !was_used(timer)) {
			timer = timer_of(thread, TRACE2_TIMER_ID_WAIT_IDLE);
			ns = timer->total_ns;
		}
		ns += running_ns(timer);
		thread->declared[what] = growth(&thread->timers[what], ns / 1000);
	}
}

/* Read a file of the thread's in /proc. `buf` is empty if that fails. */
static void read_proc(const struct tr2_waits_thread *thread, const char *file,
		      char *buf, size_t size)
{
	struct tr2_text path = { .buf = buf, .size = size };

	*buf = '\0';
	if (!thread->tid)
		return;
	tr2_text_add_raw(&path, "/proc/self/task/");
	tr2_text_add_int(&path, thread->tid);
	tr2_text_add(&path, file, strlen(file) + 1);
	tr2_usage_read_file(buf, buf, size);
}

/*
 * Set `us` to how long the thread has waited for a core since its fork. Return
 * false if /proc is hidden, or if the kernel does not keep count.
 */
static bool read_run_queue(const struct tr2_waits_thread *thread, uint64_t *us)
{
	char text[128];

	read_proc(thread, "/schedstat", text, sizeof(text));
	if (!*text || starts_with(text, "0 0 0"))
		return false;
	*us = tr2_usage_number_after(text, " ") / 1000;
	return true;
}

/*
 * No timer sees stdio flush its buffer. So suspect the reader of our output if
 * there is one, we have written enough to fill a pipe, and were still writing.
 * A command that times its writes has told of those waits already.
 */
static bool may_have_filled_stdout(struct tr2_waits_thread *thread)
{
	uint64_t written;
	char text[128];

	if ((thread->context &&
	     was_used(timer_of(thread, TRACE2_TIMER_ID_WAIT_OUTPUT))) ||
	    !has_peer(1, stdout_had_peer))
		return false;
	read_proc(thread, "/io", text, sizeof(text));
	written = tr2_usage_number_after(text, "wchar: ");
	return growth(&thread->written, written) && written >= PIPE_BYTES;
}

/*
 * One row is kept free for node 0, the process. When the others are taken, the
 * waits of the main thread go there, and those of other threads are left out.
 */
static struct row *row_of(uint16_t node, bool is_main)
{
	for (size_t i = nr_rows; i--;)
		if (rows[i].node == node)
			return &rows[i];
	if (node && nr_rows >= ARRAY_SIZE(all_rows) - 1)
		return is_main ? row_of(0, true) : NULL;
	TR2_POOL_GROW(rows, nr_rows + 1, rows_alloc, all_rows);
	rows[nr_rows] = (struct row){ .node = node };
	return &rows[nr_rows++];
}

static void charge(struct tr2_waits_thread *thread, struct row *row,
		   enum tr2_tree_wait what, uint64_t at_most)
{
	uint64_t us = at_most < thread->unexplained ? at_most :
						      thread->unexplained;

	row->us[what] += us;
	thread->unexplained -= us;
}

/* A sleep in reading or writing a file is for the disk, not for a client. */
static void disregard_files(struct tr2_waits_thread *thread)
{
	uint64_t *declared = thread->declared;

	if (declared[TR2_WAIT_OUTPUT] && !has_peer(1, stdout_had_peer))
		declared[TR2_WAIT_OUTPUT] = 0;
	if (declared[TR2_WAIT_INPUT] && thread->context &&
	    was_used(timer_of(thread, TRACE2_TIMER_ID_WAIT_INPUT)) &&
	    !has_peer(0, true))
		declared[TR2_WAIT_INPUT] = 0;
}

/*
 * An interval with a sleep in it also holds the wait for a core that follows,
 * so the timers may claim more than there is. Serve the longest first: that
 * one is least likely to consist of such additions.
 */
static void charge_declared(struct tr2_waits_thread *thread, struct row *row)
{
	uint64_t *declared = thread->declared;

	disregard_files(thread);
	for (;;) {
		enum tr2_tree_wait longest = FIRST_TIMED;

		for (size_t what = FIRST_TIMED; what <= LAST_TIMED; what++)
			if (declared[what] > declared[longest])
				longest = what;
		if (!declared[longest])
			return;
		charge(thread, row, longest, declared[longest]);
		declared[longest] = 0;
	}
}

/* Return false if the kernel does not say. */
static bool charge_run_queue(struct tr2_waits_thread *thread, struct row *row)
{
	uint64_t total, before = row->us[TR2_WAIT_RUN_QUEUE];

	if (!read_run_queue(thread, &total))
		return false;

	/*
	 * The kernel's count begins at the fork, and we did not read it at our
	 * start. So its first BEFORE_EXEC_US may be from before our time, and
	 * must not crowd out a sleep that a timer has seen. With a count of
	 * 50 ms, charge 30 ms, then the timers, and then up to 20 ms more.
	 */
	if (!thread->has_run_queue) {
		if (total > BEFORE_EXEC_US)
			charge(thread, row, TR2_WAIT_RUN_QUEUE,
			       growth(&thread->run_queue, total - BEFORE_EXEC_US));
		charge_declared(thread, row);
	}
	charge(thread, row, TR2_WAIT_RUN_QUEUE,
	       growth(&thread->run_queue, total));
	thread->has_run_queue = true;
	thread->waited_for_core += row->us[TR2_WAIT_RUN_QUEUE] - before;
	return true;
}

static uint64_t process_cpu(const uint64_t *usage)
{
	return usage[TR2_TREE_USER_US] + usage[TR2_TREE_SYS_US];
}

static uint64_t others_cpu(const struct tr2_waits_thread *thread)
{
	uint64_t all = process_cpu(thread->usage);

	return all > thread->cpu ? all - thread->cpu : 0;
}

static struct tr2_quota_totals totals_of(const struct tr2_waits_thread *thread)
{
	return (struct tr2_quota_totals){
		.wall = thread->wall,
		.waited_for_core = thread->waited_for_core,
		.thread_cpu = thread->cpu,
		.process_cpu = process_cpu(thread->usage),
	};
}

static void note_quota(struct tr2_waits_thread *thread)
{
	struct tr2_quota_machine this_one = { .root = "" };
	struct tr2_quota_totals totals = totals_of(thread);
	size_t us = tr2_quota_look(&thread->quota, &totals, this_one);

	if (thread->is_main)
		trace2_fact_add(TRACE2_FACT_THROTTLED_US, us);
	else
		trace2_fact_add(TRACE2_FACT_THROTTLED_THREADS_US, us);
}

/* Bring the thread's copy of getrusage() up to date, and say what is new. */
static void read_usage(struct tr2_waits_thread *thread,
		       struct tr2_infer_clues *clues)
{
	uint64_t now[TR2_TREE_USAGE_NR], new[TR2_TREE_USAGE_NR];

	tr2_usage_read(now);
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		new[i] = growth(&thread->usage[i], now[i]);
	clues->sleeps = new[TR2_TREE_VOLUNTARY_SWITCHES];
	clues->preemptions = new[TR2_TREE_INVOLUNTARY_SWITCHES];
	clues->major_faults = new[TR2_TREE_MAJOR_FAULTS];
	clues->blocks_in = new[TR2_TREE_BLOCKS_IN];
}

/* `others_us` is the CPU time that the other threads have used meanwhile. */
static enum tr2_tree_wait find_suspect(struct tr2_waits_thread *thread,
				       struct tr2_waits_company company,
				       uint64_t others_us)
{
	if (others_us > thread->unexplained / 2 ||
	    (company.threads && !company.children))
		return TR2_WAIT_THREADS;
	if (company.children)
		return TR2_WAIT_CHILD;

	/* What it has written may well have gone to the server. */
	if (!tr2_sleep_uses_network() && may_have_filled_stdout(thread))
		return TR2_WAIT_BUFFERED_OUTPUT;
	return TR2_WAIT_OTHER;
}

/* Ask the scheduler first, then the timers, and guess only at what is left. */
static void explain(struct tr2_waits_thread *thread, struct row *row,
		    struct tr2_waits_company company)
{
	struct tr2_infer_clues clues = {
		.is_main = thread->is_main,
		.uses_network = tr2_sleep_uses_network(),
	};
	uint64_t others_us;

	clues.knows_run_queue = charge_run_queue(thread, row);
	charge_declared(thread, row);
	read_usage(thread, &clues);
	others_us = growth(&thread->others_cpu, others_cpu(thread));
	note_quota(thread);
	if (thread->unexplained < NOTICEABLE_US)
		return;

	clues.unexplained_us = thread->unexplained;
	clues.suspect = find_suspect(thread, company, others_us);
	tr2_infer(&clues, row->us);
	thread->unexplained = 0;
}

/*
 * Leave out the waits for a core of the program that this process was before.
 * Those since our own start, which has yet to be explained, still count.
 */
static void start_run_queue(struct tr2_waits_thread *thread)
{
	uint64_t us = 0;

	thread->has_run_queue = read_run_queue(thread, &us);
	thread->run_queue = us > thread->unexplained ? us - thread->unexplained : 0;
}

void tr2_waits_start(struct tr2_waits_thread *thread, bool is_main,
		     uint64_t since, uint64_t now)
{
	*thread = (struct tr2_waits_thread){
		.clock = tr2_usage_thread_clock(),
		.tid = tr2_usage_thread_id(),
		.is_main = is_main,
		.context = tr2tls_get_self(),
		.wall = now,
	};
	if (is_main) {
		if (!thread->clock.valid)
			thread->clock = tr2_usage_process_clock();
		for (size_t what = FIRST_TIMED; what <= LAST_TIMED; what++)
			tr2_sleep_timers |= 1u << timer_ids[what];
		stdout_had_peer = has_peer(1, false);
		COPY_ARRAY(thread->usage, tr2_usage_at_start(),
			   TR2_TREE_USAGE_NR);
	} else {
		tr2_usage_read(thread->usage);
	}
	thread->cpu = tr2_usage_cpu(thread->clock) / 1000;
	if (now > since + thread->cpu)
		thread->unexplained = now - since - thread->cpu;
	thread->others_cpu = others_cpu(thread);
	thread->quota.totals = totals_of(thread);
	if (thread->cpu > START_UP_US)
		start_run_queue(thread);
	read_timers(thread);
}

void tr2_waits_look(struct tr2_waits_thread *thread, uint16_t node,
		    uint64_t now, struct tr2_waits_company company, bool last)
{
	bool is_due = last || thread->unexplained >= NOTICEABLE_US;
	int saved_errno = errno;
	uint64_t elapsed, ran;
	struct row *row;
	int64_t cpu_ns;

	/* A wait during start-up must not be left for a region to take. */
	if (now < thread->wall + (is_due ? 0 : NOTICEABLE_US))
		return;
	cpu_ns = tr2_usage_cpu(thread->clock);
	if (cpu_ns >= 0) {
		elapsed = thread->unexplained + growth(&thread->wall, now);
		ran = growth(&thread->cpu, cpu_ns / 1000);
		thread->unexplained = elapsed > ran ? elapsed - ran : 0;
		read_timers(thread);
	}

	/* The two clocks are not read at once, so a tiny rest means nothing. */
	if (thread->unexplained >=
		    (last ? NOTICEABLE_US / 10 : NOTICEABLE_US) &&
	    (row = row_of(node, thread->is_main))) {
		if (thread->unexplained >= NOTICEABLE_US)
			explain(thread, row, company);
		charge_declared(thread, row);
		charge(thread, row, TR2_WAIT_OTHER, UINT64_MAX);
	}
	errno = saved_errno;
}

void tr2_waits_write(struct tr2_text *out)
{
	tr2_text_open(out, TR2_TREE_KEY_WAITS, '[');
	for (size_t i = 0; i < nr_rows; i++) {
		size_t nr = TR2_WAIT_NR;

		while (nr > 1 && !rows[i].us[nr - 1])
			nr--;
		tr2_text_put(out, "[");
		tr2_text_put_int(out, rows[i].node);
		for (size_t what = 0; what < nr; what++)
			tr2_text_put_int(out, rows[i].us[what]);
		tr2_text_add_raw(out, "]");
	}
	tr2_text_add_raw(out, "]");
}

void tr2_waits_clear(void)
{
	nr_rows = 0;
}

#endif /* NO_POSIX_GOODIES */
