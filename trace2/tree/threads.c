#include "git-compat-util.h"
#include "thread-utils.h"
#include "trace2/tr2_dst.h"
#include "trace2/tr2_tls.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/profiler.h"
#include "trace2/tree/state.h"
#include "trace2/tree/threads.h"
#include "trace2/tree/usage.h"
#include "trace2/tree/waits.h"

#if TR2_HAVE_TREE_TARGET

static pthread_key_t thread_key;

/* What is measured of the main thread, and of each one in the tree. */
static struct watch {
	struct tr2_usage_gauge gauge;
	struct tr2_waits_thread waits;
	struct tr2_profiler_thread profiler;
	unsigned int threads_ended; /* as of the last look at its waits */
} main_watch, watches[TR2_TREE_MAX_RUNNING];
static unsigned int threads_started, threads_ended;

static struct watch *watch_of(const struct tr2_tree_thread *thread)
{
	if (thread == &tr2_self.tree.main)
		return &main_watch;
	return &watches[thread - tr2_self.tree.threads];
}

static struct tr2_usage_clock clock_of(const struct tr2_tree_thread *thread)
{
	/* By its own clock, a main thread that waits for workers looks idle. */
	if (thread == &tr2_self.tree.main)
		return tr2_usage_process_clock();
	return watch_of(thread)->waits.clock;
}

static int64_t cpu_of(const struct tr2_tree_thread *thread)
{
	return thread ? tr2_usage_cpu(clock_of(thread)) : TR2_CPU_UNKNOWN;
}

/* With the lock. */
static void look_at_waits(const struct tr2_tree_thread *thread, uint64_t now,
			  bool last)
{
	struct watch *watch = watch_of(thread);
	struct tr2_waits_company company = {
		.children = tr2_self.tree.nr_children,
		.threads = threads_started - watch->threads_ended >
			   (thread != &tr2_self.tree.main),
	};

	watch->threads_ended = threads_ended;
	tr2_waits_look(&watch->waits, tr2_tree_current(thread), now, company,
		       last);
}

struct tr2_tree_time tr2_threads_time(const struct tr2_tree_thread *thread,
				      uint64_t wall)
{
	struct tr2_tree_time time = { .wall = wall, .cpu = TR2_CPU_UNKNOWN };
	struct tr2_usage_gauge *gauge;

	if (!thread)
		return time;
	gauge = &watch_of(thread)->gauge;
	time.cpu = tr2_usage_estimate(gauge, clock_of(thread), wall);
	if (gauge->read_us == wall)
		tr2_threads_look_at_waits(wall);
	return time;
}

/*
 * The key holds a thread's place in the tree, or the key itself if it has none.
 */
static struct tr2_tree_thread *thread_at(void *key_value)
{
	return key_value == &thread_key ? NULL : key_value;
}

static void *own_key_value(void)
{
	return HAVE_THREADS ? pthread_getspecific(thread_key) : &tr2_self.tree.main;
}

void tr2_threads_look_at_waits(uint64_t now)
{
	const struct tr2_tree_thread *thread = thread_at(own_key_value());

	if (!thread || !tr2_self_begin())
		return;
	look_at_waits(thread, now, false);
	tr2_self_end(TR2_STATUS_NONE);
}

/* Only the thread itself changes which of its regions is open. */
static void take_sample(unsigned int periods, void *context)
{
	const struct tr2_tree_thread *thread = thread_at(own_key_value());

	if (thread)
		tr2_profiler_sample(&watch_of(thread)->profiler,
				    tr2_tree_current(thread), periods, context);
}

static struct tr2_subject_stack *own_subjects(void)
{
	const struct tr2_tree_thread *thread = thread_at(own_key_value());

	return thread ? &watch_of(thread)->profiler.subjects : NULL;
}

void tr2_threads_watch_main(int sample_rate)
{
	int saved_errno = errno;

	tr2_waits_start(&main_watch.waits, true, tr2_self.record.start, tr2_self_elapsed());
	if (sample_rate > 0) {
		if (!tr2_profiler_start(&main_watch.profiler, main_watch.waits.tid,
					sample_rate, take_sample))
			tr2_subject_hooks.own_stack = own_subjects;
		else if (tr2_dst_want_warning())
			warning_errno("trace2: could not start the profiler");
	}
	errno = saved_errno;
}

struct tr2_tree_thread *tr2_threads_own(uint64_t now)
{
	void *known = own_key_value();
	const char *full_name, *colon;
	struct tr2_tree_thread *thread;
	struct tr2_waits_thread waits;
	struct tr2_tree_time start = { .wall = now };
	int saved_errno = errno;

	if (known)
		return thread_at(known);

	full_name = tr2tls_get_self()->thread_name;
	colon = strchr(full_name, ':');
	tr2_waits_start(&waits, false, now, now);
	start.cpu = waits.clock.valid ? (int64_t)waits.cpu * 1000 :
					TR2_CPU_UNKNOWN;
	errno = saved_errno;
	if (!tr2_self_begin())
		return NULL;
	thread = tr2_tree_thread_start(&tr2_self.tree,
				       colon ? colon + 1 : full_name,
				       waits.tid, start);
	if (thread) {
		*watch_of(thread) = (struct watch){
			.waits = waits, .threads_ended = threads_ended
		};
		threads_started++;
	}
	tr2_self_end(TR2_STATUS_CHANGED);

	pthread_setspecific(thread_key, thread ? (void *)thread : &thread_key);
	if (thread)
		tr2_profiler_thread_start(&watch_of(thread)->profiler,
					  waits.tid);
	errno = saved_errno;
	return thread;
}

static void end_thread(struct tr2_tree_thread *thread, uint64_t now)
{
	struct tr2_tree_time end = { .wall = now };

	if (!thread || thread == &tr2_self.tree.main)
		return;
	tr2_profiler_thread_exit(&watch_of(thread)->profiler);
	end.cpu = cpu_of(thread);
	if (!tr2_self_begin())
		return;
	look_at_waits(thread, now, true);
	threads_ended++;
	tr2_tree_thread_exit(&tr2_self.tree, thread, end);
	tr2_self_end(TR2_STATUS_CHANGED);
}

void tr2_threads_exit(uint64_t now)
{
	end_thread(tr2_threads_own(now), now);
	pthread_setspecific(thread_key, NULL);
}

/* Many of Git's threads do not say when they end. */
static void thread_destructor(void *key_value)
{
	struct tr2_tree_thread *thread = thread_at(key_value);

	if (thread && thread != &tr2_self.tree.main)
		watch_of(thread)->waits.context = NULL;
	end_thread(thread, tr2_self_elapsed());
}

void tr2_threads_start(void)
{
	pthread_key_create(&thread_key, thread_destructor);
	pthread_setspecific(thread_key, &tr2_self.tree.main);
}

void tr2_threads_stop(uint64_t now)
{
	look_at_waits(&tr2_self.tree.main, now, true);
	for (size_t i = 0; i < tr2_self.tree.nr_threads; i++) {
		const struct tr2_tree_thread *thread = &tr2_self.tree.threads[i];

		if (!thread->in_use || !thread->self.node)
			continue;
		/* It may be freeing its timers right now. */
		watch_of(thread)->waits.context = NULL;
		look_at_waits(thread, now, true);
	}
	tr2_tree_stop(&tr2_self.tree, now, cpu_of);
}

void tr2_threads_resume(uint64_t now)
{
	struct tr2_tree_time start = { .wall = now,
				       .cpu = cpu_of(&tr2_self.tree.main) };

	main_watch.waits.wall = now;
	main_watch.gauge = (struct tr2_usage_gauge){ 0 };
	tr2_tree_resume(&tr2_self.tree, start);
}

void tr2_threads_forked(void)
{
	threads_ended = main_watch.threads_ended = threads_started;
}

#endif /* TR2_HAVE_TREE_TARGET */
