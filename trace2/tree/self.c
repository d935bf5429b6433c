#include "git-compat-util.h"
#include "trace.h"
#include "version.h"
#include "trace2/tr2_context.h"
#include "trace2/tr2_dst.h"
#include "trace2/tr2_fact.h"
#include "trace2/tr2_sid.h"
#include "trace2/tr2_tls.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/facts.h"
#include "trace2/tree/live.h"
#include "trace2/tree/lock.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/profiler.h"
#include "trace2/tree/sampling.h"
#include "trace2/tree/self.h"
#include "trace2/tree/settings.h"
#include "trace2/tree/sink.h"
#include "trace2/tree/threads.h"
#include "trace2/tree/tuning.h"
#include "trace2/tree/usage.h"
#include "trace2/tree/waits.h"

#if TR2_HAVE_TREE_TARGET

/* How much longer than a write a signal waits for another thread's update. */
#define LOCK_PATIENCE_MS 2000

#define USAGE_INTERVAL_US 500

static struct tr2_sink sink;
static struct tr2_settings settings;
static bool discarded;
static struct tr2_text undelivered;
static int detached_pid;

/* The last part of the sid; then the part of the record, if not the first. */
static char name[TR2_LIVE_MAX_NAME];
static size_t sid_len;

/* No status has used more of tr2_pool_text(), even with its padding. */
static size_t status_room;

static uint64_t usage_due;

static const struct tr2tls_thread_ctx *main_context;

static void total_timer(const struct tr2_timer_metadata *meta,
			const struct tr2_timer *timer, int is_final_data UNUSED)
{
	struct tr2_values_meter meter = tr2_values_timer(meta, timer);

	tr2_values_add_meter(&tr2_self.tree, &tr2_self.values, &meter);
}

static void total_counter(const struct tr2_counter_metadata *meta,
			  const struct tr2_counter *counter,
			  int is_final_data UNUSED)
{
	struct tr2_values_meter meter = tr2_values_counter(meta, counter);

	tr2_values_add_meter(&tr2_self.tree, &tr2_self.values, &meter);
}

static void read_totals(void)
{
	if (!main_context)
		return;
	tr2_peek_timers(main_context, tr2_self.main_thread_totalled, total_timer);
	tr2_peek_counters(main_context, tr2_self.main_thread_totalled,
			  total_counter);
}

static bool write_status(struct tr2_text *out, struct tr2_spots *spots,
			 const struct tr2_status_view *view)
{
	struct tr2_record *record = &tr2_self.record;
	uint64_t busy_us = view->busy_us, now;

	if (!tr2_self_begin())
		return false;
	record->how = TR2_RECORD_LIVE;
	read_totals();
	now = tr2_self_elapsed();

	/* Events come in bursts, which one look at the usage will do for. */
	if (view->settled || now >= usage_due) {
		record->cpu = tr2_usage_get(record->usage, view->thorough);
		now = tr2_self_elapsed();
		usage_due = now + USAGE_INTERVAL_US;
	}
	record->end = now;
	record->idle = view->idle;
	record->busy_since = busy_us < record->end ? record->end - busy_us : 0;
	tr2_record_write_status(out, record, &tr2_self.tree, &tr2_self.values, spots);
	if (status_room < out->len + TR2_LIVE_PADDING)
		status_room = out->len + TR2_LIVE_PADDING;
	tr2_self_end(TR2_STATUS_NONE);
	return true;
}

static void open_status(void)
{
	if (settings.live_directory &&
	    tr2_status_open(settings.live_directory, name, write_status) &&
	    tr2_dst_want_warning())
		warning_errno("trace2: could not create a status file in '%s'",
			      settings.live_directory);
}

/*
 * With the lock held and signals blocked, maybe in a signal handler.
 * Return why the record was dropped, as an errno, or 0.
 */
static int write_record(enum tr2_record_end how, int code)
{
	/*
	 * Another thread may be at the status still, so stay behind that. If an
	 * exec is to follow, the status may even grow again.
	 */
	size_t offset = how == TR2_RECORD_EXEC ? TR2_TREE_MAX_STATUS : status_room;
	struct tr2_text text = { .buf = tr2_pool_text() + offset,
				 .size = TR2_TREE_MAX_RECORD };
	struct tr2_record *record = &tr2_self.record;
	int err = 0;

	if (tr2_self.finished)
		return 0;
	tr2_self.finished = true;

	record->how = how;
	record->code = code;
	record->end = tr2_self_elapsed();
	tr2_threads_stop(record->end);
	read_totals();
	tr2_usage_get(record->usage, true);

	tr2_record_write(&text, record, &tr2_self.tree, &tr2_self.values);
	tr2_waits_write(&text);
	tr2_facts_write(&text);
	/* After a signal, the heap may be in any state. */
	if (how != TR2_RECORD_SIGNAL)
		tr2_tuning_write(&text, how == TR2_RECORD_EXIT && code);
	tr2_profiler_write(&text, tr2_self.tree.nr_nodes,
			   record->usage[TR2_TREE_USER_US] +
				   record->usage[TR2_TREE_SYS_US]);
	tr2_text_add_raw(&text, "}\n");
	if (text.overflow)
		err = EOVERFLOW;
	else if (tr2_sink_write(&sink, name, text.buf, text.len))
		err = errno;
	undelivered = text;
	if (!err || text.overflow)
		undelivered.buf = NULL;
	return err;
}

/* A fork that we were not told of must not repeat its parent's record. */
static bool is_unknown_fork(void)
{
	return getpid() != tr2_self.record.pid;
}

static void on_death(int signo)
{
	if (is_unknown_fork())
		return;
	write_record(TR2_RECORD_SIGNAL, signo);
	tr2_status_close(undelivered.buf, undelivered.len, signo);
}

static void start_next_part(void)
{
	struct tr2_record *record = &tr2_self.record;
	struct tr2_text suffix = { .buf = name,
				   .size = sizeof(name),
				   .len = sid_len };

	record->part++;
	record->pid = getpid();
	record->start = tr2_self_elapsed();
	tr2_text_add_raw(&suffix, ".");
	tr2_text_add_int(&suffix, record->part);
	tr2_text_add(&suffix, "", 1);

	tr2_usage_start(true);
	usage_due = 0;
	tr2_threads_resume(record->start);
	tr2_waits_clear();
	tr2_fact_clear_counts();
	tr2_profiler_clear();
	tr2_values_resume(&tr2_self.values);
	tr2_self.finished = false;
}

static void finish(enum tr2_record_end how, int code, const char **exec_argv)
{
	int saved_errno = errno, err;
	sigset_t mask;
	bool locked;

	if (discarded || is_unknown_fork())
		return;

	/*
	 * Without the lock we are exiting from a handler; the tree is still
	 * sound.
	 */
	tr2_lock_block_signals(&mask);
	locked = tr2_lock_acquire();
	tr2_self.record.exec_argv = exec_argv;
	err = write_record(how, code);
	if (how == TR2_RECORD_EXEC)
		start_next_part();
	if (locked)
		tr2_lock_release();
	tr2_lock_restore_signals(&mask);
	tr2_status_close(undelivered.buf, undelivered.len, 0);

	if (err && tr2_dst_want_warning())
		warning("trace2: dropped the record for '%s': %s",
			tr2_sysenv_display_name(sink.setting), strerror(err));
	errno = saved_errno;
}

void tr2_self_exit(int code)
{
	if (detached_pid)
		finish(TR2_RECORD_DETACH, detached_pid, NULL);
	else
		finish(TR2_RECORD_EXIT, code, NULL);
}

void tr2_self_exec(const char **argv)
{
	finish(TR2_RECORD_EXEC, 0, argv);
}

void tr2_self_discard(void)
{
	if (!tr2_self_begin())
		return;
	tr2_self.finished = discarded = true;
	tr2_self_end(TR2_STATUS_NONE);
	tr2_status_close(NULL, 0, 0);
}

void tr2_self_exec_failed(void)
{
	if (discarded)
		return;
	open_status();
	tr2_status_changed(TR2_STATUS_CHANGED);
}

void tr2_self_detach(pid_t child)
{
	if (child) {
		detached_pid = child;
		return;
	}

	tr2_lock_reset();
	tr2_status_forked();
	if (!tr2_self_begin())
		return;
	read_totals();
	start_next_part();
	tr2_threads_forked();
	tr2_self_end(TR2_STATUS_NONE);
	tr2_threads_watch_main(settings.sample_rate);
	open_status();
	tr2_status_changed(TR2_STATUS_CHANGED);
}

void tr2_self_release_stderr(void)
{
	if (!tr2_self_begin())
		return;
	tr2_sink_release_stderr(&sink);
	tr2_self_end(TR2_STATUS_NONE);
}

static void set_origin(uint64_t unix_origin)
{
	uint64_t monotonic = tr2_usage_monotonic();

	tr2_self.record.unix_origin = unix_origin;
	tr2_self.record.monotonic_origin = monotonic ? monotonic - tr2_self_elapsed() : 0;
}

bool tr2_self_start(void)
{
	if (tr2_sysenv_is_off(tr2_sysenv_get(TR2_SYSENV_TREE)) &&
	    tr2_sysenv_is_off(tr2_sysenv_get(TR2_SYSENV_TREE_LIVE)))
		return false;
	if (!tr2_sampling_decide(tr2_sysenv_get(TR2_SYSENV_TREE_SAMPLE)))
		return false;

	settings = tr2_settings_read();
	tr2_text_set_redaction(settings.redact);
	tr2_self.tree.unfold = settings.unfold;
	tr2_self.has_status = settings.live_directory;
	sink.timeout_ms = settings.timeout_ms;
	tr2_sink_open(&sink, TR2_SYSENV_TREE);
	if ((sink.kind == TR2_SINK_NONE || sink.kind == TR2_SINK_BROKEN) &&
	    !settings.live_directory)
		return false;

	sink.sid = tr2_sid_get();
	sid_len = strlcpy(name, tr2_sid_last_part(tr2_sid_get()), sizeof(name));
	tr2_record_set_sid(&tr2_self.record, tr2_sid_get());
	tr2_record_set_string(&tr2_self.record, TR2_RECORD_VERSION,
			      git_version_string);
	tr2_self.record.pid = getpid();
	set_origin(getnanotime() / 1000);
	tr2_usage_start(false);
	tr2_facts_start();
	tr2_threads_start();

	/* While SIGTERM has no handler, it ends any wait for this folder. */
	open_status();
	tr2_lock_catch_signals(on_death, sink.timeout_ms + LOCK_PATIENCE_MS);
	return true;
}

void tr2_self_ready(void)
{
	struct tr2tls_thread_ctx *context = tr2tls_get_self();
	uint64_t now = getnanotime() / 1000;

	if (!tr2_self_begin())
		return;
	main_context = context;
	if (tr2_self.has_status)
		context->observer = &tr2_status_observer;
	set_origin(now - tr2tls_absolute_elapsed(now));
	tr2_self_end(TR2_STATUS_NONE);
	tr2_threads_watch_main(settings.sample_rate);
}

#endif /* TR2_HAVE_TREE_TARGET */
