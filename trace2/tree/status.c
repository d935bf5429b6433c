#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/live.h"
#include "trace2/tree/lock.h"
#include "trace2/tree/mapping.h"
#include "trace2/tree/pace.h"
#include "trace2/tree/pool.h"
#include "trace2/tree/status.h"
#include "trace2/tree/tick.h"
#include "trace2/tree/usage.h"

#if TR2_HAVE_TREE_TARGET

#include <sched.h>

/*
 * A server kills commands that it has heard enough from, and their CPU time is
 * then that of the last heartbeat. So those start quick, and slow down.
 */
#define FIRST_BEAT_NS	8000000
#define LONGEST_BEAT_NS 250000000

#define THOROUGH_INTERVAL_US 100000
#define AGING_INTERVAL_US    100000

/* To map the file costs about as much as this many writes. */
#define WRITES_BEFORE_MAPPING 8

/* How long a thread waits for another one that is at the file. */
#define PATIENCE_NS 2000000

/*
 * A helper is usually killed while it waits, so a wait brings its usage up to
 * date: so many times at once, and then once in each interval. The longer it
 * has served, the less its last moments matter, so the interval grows.
 */
#define WAIT_BURST	       24
#define FIRST_WAIT_INTERVAL_US 5000
#define WAIT_INTERVAL_STEP_US  100

#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define SET(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_SEQ_CST)

static struct tr2_live live;
static tr2_status_fn *write_status;
static struct tr2_tick heartbeat;

/*
 * Any thread may use these. One that cannot have `writing` sets `dirty`, and
 * so leaves its change to the thread that has it.
 */
static bool active, writing, dirty;

/* The rest belongs to whoever has set `writing`, as does our copy of the text. */
static size_t text_len;
static struct tr2_spots spots;
static uint64_t written_at, aged_at, thorough_at;
static unsigned int unmapped_writes;
static bool file_says_idle;

static void write_text(void)
{
	enum tr2_lock_exposure exposure = TR2_LOCK_UNHANDLED;

	if (live.remote)
		exposure = tr2_lock_expose();
	if (exposure != TR2_LOCK_HANDLED_BY_GIT)
		tr2_live_write(&live, tr2_pool_text(), text_len);
	tr2_lock_cover(exposure);
	file_says_idle = tr2_idle_state() == TR2_IDLE_WAITING;
}

/*
 * Return false if the tree cannot be read now, because we have interrupted an
 * update of it.
 */
static bool rewrite(bool settled)
{
	struct tr2_text text = {
		.buf = tr2_pool_text(),
		.size = TR2_TREE_MAX_STATUS - TR2_LIVE_PADDING,
	};
	uint64_t now = getnanotime() / 1000;
	struct tr2_status_view view;

	SET(dirty, false);
	if (!tr2_live_exists(&live))
		return true;

	view.idle = tr2_idle_state();
	view.busy_us = tr2_idle_busy_for(now);
	view.settled = settled;
	view.thorough = settled && now >= thorough_at + THOROUGH_INTERVAL_US;
	if (now >= aged_at + AGING_INTERVAL_US) {
		tr2_spots_age(&spots);
		aged_at = now;
	}
	if (!write_status(&text, &spots, &view)) {
		SET(dirty, true);
		return false;
	}
	if (view.thorough)
		thorough_at = now;
	written_at = now;
	text_len = text.len;
	if (!text.overflow)
		write_text();
	return true;
}

static bool try_writing(void)
{
	return !__atomic_exchange_n(&writing, true, __ATOMIC_SEQ_CST);
}

/*
 * A write takes microseconds, so wait for it: if a busy thread left all its
 * changes to the writer, that one would never get back to its own work. But
 * the folder may hang, so once a thread has given up, the others do at once.
 */
static bool wait_for_writer(void)
{
	uint64_t deadline = getnanotime() + PATIENCE_NS;

	while (!GET(dirty) && getnanotime() < deadline) {
		sched_yield();
		if (try_writing())
			return true;
	}
	SET(dirty, true);
	return try_writing();
}

static inline bool begin_writing(void)
{
	return try_writing() || wait_for_writer();
}

/* Return false if the file was left as it was. */
static bool rewrite_if_allowed(enum tr2_pace_need need, bool settled)
{
	uint64_t start = getnanotime() / 1000;

	if (!tr2_pace_allows(need, live.remote, start) || !rewrite(settled))
		return false;
	tr2_pace_charge(need, live.remote, start, getnanotime() / 1000);
	return true;
}

static void rewrite_for_news(bool settled)
{
	/* No spot may be used in a text that has missed an event of any kind. */
	if (!rewrite_if_allowed(TR2_PACE_NEWS, settled))
		spots.valid = false;
}

static void write_for_others(void)
{
	bool can_write = true;

	while (can_write && GET(dirty) && GET(active) && try_writing()) {
		rewrite_for_news(false);
		can_write = spots.valid;
		SET(writing, false);
	}
}

static inline void end_writing(void)
{
	SET(writing, false);
	if (GET(dirty))
		write_for_others();
}

static void on_tick(unsigned int periods UNUSED, void *context UNUSED)
{
	static uint64_t beat_ns = FIRST_BEAT_NS;

	if (!GET(active))
		return;
	if (beat_ns < LONGEST_BEAT_NS) {
		beat_ns += beat_ns / 4;
		if (beat_ns > LONGEST_BEAT_NS)
			beat_ns = LONGEST_BEAT_NS;
		tr2_tick_set(&heartbeat, beat_ns, beat_ns);
	}

	/* The writer may be the code that we have interrupted. */
	SET(dirty, true);
	if (try_writing()) {
		rewrite(true);
		end_writing();
	}
}

void tr2_status_changed(enum tr2_status_change change)
{
	int saved_errno = errno;

	if (!GET(active))
		return;
	if (change == TR2_STATUS_SPAWNED)
		tr2_idle_long_work();

	if (change == TR2_STATUS_NONE) {
		/* A heartbeat may have found the tree locked by our caller. */
		if (GET(dirty))
			write_for_others();
	} else if (begin_writing()) {
		if (change == TR2_STATUS_SPAWNED)
			rewrite(true);
		else
			rewrite_for_news(false);
		end_writing();
	}
	errno = saved_errno;
}

/* After a write for a repeat, while the file is the same as our copy. */
static void map_if_worthwhile(void)
{
	if (tr2_mapping_get() || live.remote || !tr2_live_exists(&live))
		return;
	if (++unmapped_writes == WRITES_BEFORE_MAPPING &&
	    tr2_mapping_open(live.fd, TR2_TREE_MAX_STATUS))
		unmapped_writes = 0;
}

/* Without a mapping, our copy of the text is changed and then written. */
static void write_changed_copy(enum tr2_pace_need need)
{
	uint64_t start = getnanotime() / 1000;

	if (!tr2_pace_allows(need, live.remote, start))
		return;
	write_text();
	tr2_pace_charge(need, live.remote, start, getnanotime() / 1000);
	map_if_worthwhile();
}

/* An event on its way into the file. */
struct update {
	enum tr2_pace_need need;
	bool wants_rewrite;
	uint64_t now; /* 0 if the event came without a time */

	char *text; /* to change in place; NULL if that will not do */
	bool is_mapped;
	int saved_errno;
};

/* Fill in the rest of `update`. Return false if there is nothing more to do. */
static inline bool begin_update(struct update *update)
{
	char *mapped;

	update->saved_errno = errno;
	if (!GET(active) || !begin_writing()) {
		errno = update->saved_errno;
		return false;
	}

	/* While there was a mapping, our own copy did not get the changes. */
	mapped = tr2_mapping_get();
	if (!mapped && tr2_mapping_was_lost()) {
		tr2_mapping_close();
		update->wants_rewrite = true;
	}
	if (update->now >= written_at + TR2_SPOTS_FRESH_US)
		update->wants_rewrite = true;

	update->is_mapped = mapped;
	if (spots.valid && !update->wants_rewrite)
		update->text = mapped ? mapped : tr2_pool_text();
	return true;
}

static void write_update(const struct update *update, bool applied)
{
	if (update->wants_rewrite) {
		rewrite_for_news(true);
	} else if (!applied) {
		if (rewrite_if_allowed(update->need, false) &&
		    update->need != TR2_PACE_NEWS)
			map_if_worthwhile();
	} else if (!update->is_mapped) {
		write_changed_copy(update->need);
	} else {
		/* The store has gone nowhere, as the file was truncated. */
		rewrite_for_news(false);
	}

	/*
	 * However slow the folder is, a helper must not be left looking busy
	 * for all the time that it waits. This at most doubles the writes.
	 */
	if (live.remote && !file_says_idle &&
	    tr2_idle_state() == TR2_IDLE_WAITING)
		rewrite(false);
}

/* `applied` says that the change has been made in update->text. */
static inline void end_update(const struct update *update, bool applied)
{
	if (!applied || !update->is_mapped || !tr2_mapping_get())
		write_update(update, applied);
	end_writing();
	errno = update->saved_errno;
}

static void show_idle(const struct update *update)
{
	if (update->text && spots.valid)
		tr2_spots_apply_idle(&spots, update->text, tr2_idle_state());
}

void tr2_status_follow(const struct tr2_change *change, uint64_t now)
{
	bool got_to_work = change->running && tr2_idle_work();
	struct update update = { .need = TR2_PACE_NEWS, .now = now };
	bool applied;

	if (change->is_repeat)
		update.need = change->is_region ? TR2_PACE_PLACE :
						  TR2_PACE_COUNT;
	if (!begin_update(&update))
		return;
	applied = update.text && tr2_spots_apply(&spots, update.text, change);
	if (got_to_work)
		show_idle(&update);
	if (!applied)
		tr2_spots_expect(&spots, change);
	end_update(&update, applied);
}

/* Only the main thread gets here, as it starts to wait for a request. */
static bool is_wait_worth_rewrite(uint64_t now)
{
	static uint64_t paid_until, interval = FIRST_WAIT_INTERVAL_US;

	/* No spot can move the time at which the process was last idle. */
	if (tr2_idle_busy_for(now) >= TR2_SPOTS_FRESH_US)
		return true;
	if (paid_until >= now + WAIT_BURST * interval)
		return false;
	paid_until = (paid_until > now ? paid_until : now) + interval;
	if (interval < TR2_SPOTS_FRESH_US)
		interval += WAIT_INTERVAL_STEP_US;
	return true;
}

static void on_timer(enum trace2_timer_id tid,
		     const struct tr2_timer_metadata *meta, uint64_t intervals,
		     int running, uint64_t now_ns)
{
	struct update update = {
		.need = intervals > 1 ? TR2_PACE_COUNT : TR2_PACE_NEWS,
		.now = now_ns / 1000,
	};
	enum tr2_idle_state before;
	bool idle_changed = tr2_idle_timer(tid, running, update.now, &before);
	bool applied;

	if (idle_changed) {
		update.need = TR2_PACE_PLACE;
		update.wants_rewrite = before == TR2_IDLE_NEVER ||
				       (tr2_idle_state() == TR2_IDLE_WAITING &&
					is_wait_worth_rewrite(update.now));
	}
	if (!begin_update(&update))
		return;
	applied = update.text && tr2_spots_apply_meter(&spots, update.text,
						       meta, intervals, running);
	if (idle_changed)
		show_idle(&update);
	end_update(&update, applied);
}

static void on_counter(const struct tr2_counter_metadata *meta, uint64_t total)
{
	struct update update = {
		.need = total > 1 ? TR2_PACE_COUNT : TR2_PACE_NEWS,
	};
	static long last_look;
	bool applied;

	if (!total)
		return;

	/* For a helper with many requests at hand, there is no other event. */
	if (tr2_usage_time_has_passed(&last_look))
		update.now = getnanotime() / 1000;
	if (!begin_update(&update))
		return;
	applied = update.text && tr2_spots_apply_meter(&spots, update.text,
						       meta, total, false);
	end_update(&update, applied);
}

static void on_idle_soon(void)
{
	struct update update = { .need = TR2_PACE_COUNT };

	if (!tr2_idle_output() || !begin_update(&update))
		return;
	show_idle(&update);
	end_update(&update, update.text);
}

const struct tr2tls_observer tr2_status_observer = {
	.timer = on_timer,
	.counter = on_counter,
	.idle_soon = on_idle_soon,
};

static void forget_file(void)
{
	tr2_mapping_close();
	tr2_live_close(&live);
	spots.valid = false;
	spots.nr_places = unmapped_writes = 0;
}

int tr2_status_open(const char *directory, const char *name, tr2_status_fn *fn)
{
	enum tr2_lock_exposure exposure = TR2_LOCK_UNHANDLED;
	int ret = -1;

	/* After an exec that failed, a thread may be at the old file still. */
	errno = EBUSY;
	if (!try_writing())
		return -1;
	if (live.remote)
		exposure = tr2_lock_expose();
	if (exposure != TR2_LOCK_HANDLED_BY_GIT) {
		forget_file();
		ret = tr2_live_create(&live, directory, name);
	}
	tr2_lock_cover(exposure);
	write_status = fn;
	SET(writing, false);
	if (ret)
		return ret;

	if (!heartbeat.exists &&
	    !tr2_tick_create(&heartbeat, getpid(), on_tick))
		tr2_tick_set(&heartbeat, FIRST_BEAT_NS, FIRST_BEAT_NS);
	SET(active, true);
	return 0;
}

void tr2_status_forked(void)
{
	active = writing = heartbeat.exists = false;
	forget_file();
}

static const char *last_record;
static size_t last_len;

static void dispose(void)
{
	if (last_record)
		tr2_live_leave(&live, last_record, last_len);
	else
		tr2_live_remove(&live);
}

void tr2_status_close(const char *undelivered, size_t len, int signo)
{
	enum tr2_lock_exposure exposure = TR2_LOCK_UNHANDLED;
	int saved_errno = errno;

	SET(active, false);
	if (!tr2_live_exists(&live))
		return;
	last_record = undelivered;
	last_len = len;
	if (signo) {
		tr2_lock_last_words(signo, dispose);
	} else {
		if (live.remote)
			exposure = tr2_lock_expose();

		/* Git has removed its lock files by now, or never will. */
		if (exposure == TR2_LOCK_HANDLED_BY_GIT)
			signal(SIGTERM, SIG_DFL);
		if (undelivered)
			tr2_live_check_room(&live);
		dispose();
		tr2_lock_cover(exposure);
	}
	errno = saved_errno;
}

#endif /* TR2_HAVE_TREE_TARGET */
