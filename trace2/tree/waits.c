#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_tls.h"
#include "trace2/tree/quota.h"
#include "trace2/tree/waits.h"

#ifndef NO_POSIX_GOODIES

/* Less is not worth the system calls that explain it. */
#define NOTICEABLE_US 500

/* Beside another suspect, no read from a disk is blamed for more. */
#define SLOWEST_READ_US 20000

/* A process that comes to us with more CPU time had a life before its exec. */
#define START_UP_US 3000

/* Between fork and exec, a process seldom waits longer for a core. */
#define BEFORE_EXEC_US 20000

/* Nobody who has written less can have filled a pipe. */
#define PIPE_BYTES 65536

static struct row {
	uint64_t us[TR2_WAIT_NR];
	uint16_t node;
} rows[TR2_TREE_MAX_WAITS];
static size_t nr_rows;

static uint64_t growth(uint64_t *last, uint64_t now)
{
	uint64_t before = *last;

	*last = now;
	return now > before ? now - before : 0;
}

static uint64_t timer_us(const struct tr2tls_thread_ctx *context,
			 enum trace2_timer_id id)
{
	const struct tr2_timer *timer = &context->timer_block.timer[id];
	uint64_t start_ns = timer->start_ns, ns = timer->total_ns;

	if (timer->recursion_count && start_ns)
		ns += getnanotime() - start_ns;
	return ns / 1000;
}

static void read_timers(struct tr2_waits_thread *thread)
{
	const struct tr2tls_thread_ctx *context = thread->context;
	uint64_t now[TR2_WAIT_NR] = { 0 }, idle;

	if (!context)
		return;
	now[TR2_WAIT_FSYNC] = timer_us(context, TRACE2_TIMER_ID_WAIT_FSYNC);
	now[TR2_WAIT_LOCK] = timer_us(context, TRACE2_TIMER_ID_WAIT_LOCK);
	now[TR2_WAIT_INPUT] = timer_us(context, TRACE2_TIMER_ID_WAIT_INPUT);
	now[TR2_WAIT_OUTPUT] = timer_us(context, TRACE2_TIMER_ID_WAIT_OUTPUT);

	/* A helper runs both timers at once, and a daemon only this one. */
	idle = timer_us(context, TRACE2_TIMER_ID_WAIT_IDLE);
	if (idle > now[TR2_WAIT_INPUT])
		now[TR2_WAIT_INPUT] = idle;
	for (size_t i = 0; i < TR2_WAIT_NR; i++)
		thread->declared[i] = growth(&thread->timers[i], now[i]);
}

/* The number that follows `label` in a file of the thread's in /proc, or 0. */
static uint64_t read_proc(const struct tr2_waits_thread *thread,
			  const char *file, const char *label)
{
	char buf[128];
	struct tr2_text path = TR2_TEXT_INIT(buf);

	if (!thread->tid)
		return 0;
	tr2_text_add_raw(&path, "/proc/self/task/");
	tr2_text_add_int(&path, thread->tid);
	tr2_text_add(&path, file, strlen(file) + 1);
	tr2_usage_read_file(buf, buf, sizeof(buf));
	return tr2_usage_number_after(buf, label);
}

static uint64_t read_run_queue(const struct tr2_waits_thread *thread)
{
	return read_proc(thread, "/schedstat", " ") / 1000;
}

/* No timer can see stdio flush its buffer. */
static bool may_have_filled_stdout(const struct tr2_waits_thread *thread)
{
	struct stat st;

	/* At exit it is closed already. */
	return (fstat(1, &st) || !S_ISREG(st.st_mode)) &&
	       read_proc(thread, "/io", "wchar: ") >= PIPE_BYTES;
}

/* The last row is the main thread's own, for the nodes that find no room. */
static struct row *row_of(uint16_t node, bool is_main)
{
	for (size_t i = nr_rows; i--;)
		if (rows[i].node == node)
			return &rows[i];
	if (node && nr_rows >= ARRAY_SIZE(rows) - 1)
		return is_main ? row_of(0, true) : NULL;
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

static void charge_declared(struct tr2_waits_thread *thread, struct row *row)
{
	for (enum tr2_tree_wait what = 0; what < TR2_WAIT_NR; what++) {
		charge(thread, row, what, thread->declared[what]);
		thread->declared[what] = 0;
	}
}

static void infer(struct tr2_waits_thread *thread, struct row *row,
		  struct tr2_waits_company company)
{
	uint64_t usage[TR2_TREE_USAGE_NR], reads, all_cpu, others_cpu;
	enum tr2_tree_wait suspect = TR2_WAIT_OTHER;

	tr2_usage_read(usage);
	reads = growth(&thread->reads, tr2_usage_disk_reads(usage));
	all_cpu = usage[TR2_TREE_USER_US] + usage[TR2_TREE_SYS_US];
	others_cpu = growth(&thread->others_cpu,
			    all_cpu > thread->cpu ? all_cpu - thread->cpu : 0);
	if (thread->unexplained < NOTICEABLE_US)
		return;

	if (others_cpu > thread->unexplained / 2 ||
	    (company.threads && !company.children))
		suspect = TR2_WAIT_THREADS;
	else if (company.children)
		suspect = TR2_WAIT_CHILD;
	else if (may_have_filled_stdout(thread))
		suspect = TR2_WAIT_BUFFERED_OUTPUT;

	/* If the workers read, the main thread still waits for them. */
	if (reads && suspect == TR2_WAIT_OTHER)
		suspect = TR2_WAIT_DISK;
	else if (!thread->is_main || suspect != TR2_WAIT_THREADS)
		charge(thread, row, TR2_WAIT_DISK, reads * SLOWEST_READ_US);
	charge(thread, row, suspect, UINT64_MAX);
}

static void explain(struct tr2_waits_thread *thread, struct row *row,
		    struct tr2_waits_company company)
{
	uint64_t run_queue = read_run_queue(thread);
	uint64_t before = row->us[TR2_WAIT_RUN_QUEUE];

	/*
	 * A timer also runs while its thread waits for a core. But the kernel's
	 * first figure goes back to before the exec, so some of it yields to them.
	 */
	if (!thread->has_run_queue) {
		if (run_queue > BEFORE_EXEC_US)
			charge(thread, row, TR2_WAIT_RUN_QUEUE,
			       growth(&thread->run_queue,
				      run_queue - BEFORE_EXEC_US));
		charge_declared(thread, row);
	}
	charge(thread, row, TR2_WAIT_RUN_QUEUE,
	       growth(&thread->run_queue, run_queue));
	if (thread->is_main)
		tr2_quota_waited(row->us[TR2_WAIT_RUN_QUEUE] - before);
	thread->has_run_queue = true;
	charge_declared(thread, row);
	infer(thread, row, company);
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
	if (is_main && !thread->clock.valid)
		thread->clock = tr2_usage_process_clock();
	thread->cpu = tr2_usage_cpu(thread->clock) / 1000;
	if (now > since + thread->cpu)
		thread->unexplained = now - since - thread->cpu;
	thread->reads = tr2_usage_disk_reads(NULL);
	if (thread->cpu > START_UP_US) {
		thread->run_queue = read_run_queue(thread);
		thread->has_run_queue = true;
	}
	read_timers(thread);
}

void tr2_waits_look(struct tr2_waits_thread *thread, uint16_t node,
		    uint64_t now, struct tr2_waits_company company, bool last)
{
	int saved_errno = errno;
	uint64_t elapsed, ran;
	struct row *row;
	int64_t cpu_ns;

	if (now < thread->wall + (last ? 0 : NOTICEABLE_US))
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
	tr2_text_add_raw(out, ",\"waits\":[");
	for (size_t i = 0; i < nr_rows; i++) {
		size_t nr = TR2_WAIT_NR;

		while (nr > 1 && !rows[i].us[nr - 1])
			nr--;
		tr2_text_add_raw(out, i ? ",[" : "[");
		tr2_text_add_int(out, rows[i].node);
		for (size_t what = 0; what < nr; what++) {
			tr2_text_add_raw(out, ",");
			tr2_text_add_int(out, rows[i].us[what]);
		}
		tr2_text_add_raw(out, "]");
	}
	tr2_text_add_raw(out, "]");
}

void tr2_waits_clear(void)
{
	nr_rows = 0;
}

#endif /* NO_POSIX_GOODIES */
