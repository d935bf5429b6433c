#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/live.h"
#include "trace2/tree/lock.h"
#include "trace2/tree/status.h"
#include "trace2/tree/text.h"
#include "trace2/tree/tick.h"

#if TR2_HAVE_TREE_TARGET

#define MS UINT64_C(1000000)

/* So many changes are written at once; each interval earns one more. */
#define BURST	    24
#define INTERVAL_NS (100 * MS)

/*
 * A server kills commands that it has heard enough from, and their CPU time is
 * then that of the last heartbeat. So those start quick, and slow down.
 */
#define FIRST_BEAT_NS	(8 * MS)
#define LONGEST_BEAT_NS (250 * MS)

/* A shorter wait for a request found it there already. */
#define REAL_WAIT_NS 50000

#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define SET(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_RELAXED)

static struct tr2_live live;
static tr2_status_fn *write_status;
static struct tr2_tick heartbeat, flush;
static int main_tid;

/* Any thread may use these. */
static bool active, dirty, flush_due, no_flush_timer;
static unsigned int credit;

/* Held, without waiting, by whoever writes the file. */
static bool writing;
static uint64_t credited_at, thorough_at;

/*
 * Set by the main thread. Times are microseconds that may wrap, as wider
 * atomics would need a library on some systems.
 */
static struct {
	bool waiting, rested;
	unsigned long since, rested_at;
} request;

static void on_tick(unsigned int periods, void *context);

static void flush_later(void)
{
	if (__atomic_exchange_n(&flush_due, true, __ATOMIC_ACQ_REL))
		return;
	/* `flush_due` keeps other threads out. */
	if (!flush.exists && !GET(no_flush_timer) &&
	    tr2_tick_create(&flush, TR2_TICK_WALL, main_tid, on_tick))
		SET(no_flush_timer, true);
	tr2_tick_set(&flush, INTERVAL_NS, 0);
}

static uint64_t ago(uint64_t now, unsigned long then_us)
{
	unsigned long us = (unsigned long)(now / 1000) - then_us;

	/* Another thread may have read the clock just after we did. */
	return -us < 1000000 ? 0 : (uint64_t)us * 1000;
}

static void rest(uint64_t now)
{
	SET(request.rested_at, now / 1000);
	SET(request.rested, true);
}

/*
 * A helper counts as idle for a moment after it was: it is often told to end
 * and then killed straight away. One that always finds its next request
 * waiting is not idle between the two.
 */
static bool is_idle(uint64_t now)
{
	return (GET(request.rested) &&
		ago(now, GET(request.rested_at)) < INTERVAL_NS) ||
	       (GET(request.waiting) &&
		ago(now, GET(request.since)) >= REAL_WAIT_NS);
}

static void rewrite(uint64_t now, bool settled)
{
	static char buf[TR2_TREE_MAX_STATUS];
	struct tr2_text text = { .buf = buf,
				 .size = sizeof(buf) - TR2_LIVE_PADDING };
	unsigned long rested_at = GET(request.rested_at);
	struct tr2_status_view view = {
		.idle = is_idle(now),
		.busy_ns = rested_at ? ago(now, rested_at) : UINT64_MAX,
		.thorough = settled && now >= thorough_at + INTERVAL_NS,
	};
	enum tr2_lock_exposure exposure = TR2_LOCK_UNHANDLED;

	/* With no timer to put it right later, a guess must not stand. */
	if (GET(no_flush_timer))
		view.idle = GET(request.waiting);
	SET(dirty, view.idle != GET(request.waiting));
	if (!write_status(&text, &view)) {
		SET(dirty, true);
		return;
	}
	if (view.thorough)
		thorough_at = now;

	if (live.remote)
		exposure = tr2_lock_expose();
	if (exposure != TR2_LOCK_HANDLED_BY_GIT && !text.overflow)
		tr2_live_write(&live, text.buf, text.len);
	tr2_lock_cover(exposure);
}

static bool take_credit(uint64_t now)
{
	uint64_t earned = (now - credited_at) / INTERVAL_NS;
	unsigned int left = earned < BURST - credit ? credit + earned : BURST;

	if (earned)
		credited_at = now;
	SET(credit, left ? left - 1 : 0);
	return left || GET(no_flush_timer);
}

static void update(bool urgent, bool settled)
{
	int saved_errno = errno;

	if (!__atomic_exchange_n(&writing, true, __ATOMIC_ACQUIRE)) {
		uint64_t now = getnanotime();

		if (take_credit(now) || urgent)
			rewrite(now, settled);
		__atomic_store_n(&writing, false, __ATOMIC_RELEASE);
	}
	if (GET(dirty) && GET(active))
		flush_later();
	errno = saved_errno;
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
	SET(dirty, true);
	__atomic_store_n(&flush_due, false, __ATOMIC_RELEASE);
	update(true, true);
}

void tr2_status_changed(enum tr2_status_change change)
{
	if (change == TR2_STATUS_NONE || !GET(active))
		return;
	SET(dirty, true);
	if (change == TR2_STATUS_SPAWNED) {
		SET(request.rested, false);
		update(true, true);
	} else if (GET(credit) || !GET(flush_due) || GET(no_flush_timer)) {
		update(false, GET(request.waiting));
	}
}

void tr2_status_idle(bool waiting)
{
	uint64_t now, lasted;
	int saved_errno = errno;

	if (!GET(active))
		return;
	now = getnanotime();
	lasted = request.since ? ago(now, request.since) : INTERVAL_NS;
	SET(request.since, now / 1000);
	SET(request.waiting, waiting);
	SET(dirty, true);

	if (waiting && lasted >= INTERVAL_NS) {
		/* The file may say "busy", and the caller has its answer. */
		rest(now);
		update(true, true);
	} else if (waiting || GET(no_flush_timer)) {
		tr2_status_changed(TR2_STATUS_CHANGED);
	} else {
		if (lasted >= REAL_WAIT_NS)
			rest(now);
		flush_later();
	}
	errno = saved_errno;
}

int tr2_status_open(const char *directory, const char *name, tr2_status_fn *fn)
{
	enum tr2_lock_exposure exposure = TR2_LOCK_UNHANDLED;
	int ret = -1;

	/* After an exec that failed, a thread may be at the old file still. */
	errno = EBUSY;
	if (__atomic_exchange_n(&writing, true, __ATOMIC_ACQUIRE))
		return -1;
	if (live.remote)
		exposure = tr2_lock_expose();
	if (exposure != TR2_LOCK_HANDLED_BY_GIT) {
		tr2_live_close(&live);
		ret = tr2_live_create(&live, directory, name);
	}
	tr2_lock_cover(exposure);
	__atomic_store_n(&writing, false, __ATOMIC_RELEASE);
	if (ret)
		return ret;

	write_status = fn;
	main_tid = getpid();
	SET(credit, BURST);
	SET(flush_due, false);
	if (!heartbeat.exists &&
	    !tr2_tick_create(&heartbeat, TR2_TICK_CPU, main_tid, on_tick))
		tr2_tick_set(&heartbeat, FIRST_BEAT_NS, FIRST_BEAT_NS);
	SET(no_flush_timer, !heartbeat.exists);
	SET(active, true);
	return 0;
}

void tr2_status_forked(void)
{
	active = writing = heartbeat.exists = flush.exists = false;
	tr2_live_close(&live);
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
