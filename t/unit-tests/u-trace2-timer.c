#include "unit-test.h"
#include "trace.h"
#include "trace2/tr2_tls.h"
#include "trace2/tr2_tmr.h"

static struct tr2tls_thread_ctx thread;
static struct tr2_timer seen;

static void note_timer(const struct tr2_timer_metadata *meta,
		       const struct tr2_timer *timer, int is_final_data UNUSED)
{
	if (!strcmp(meta->category, "test"))
		seen = *timer;
}

static struct tr2_timer *two_finished_intervals(void)
{
	struct tr2_timer *timer =
		&thread.timer_block.timer[TRACE2_TIMER_ID_TEST1];

	*timer = (struct tr2_timer){
		.interval_count = 2,
		.total_ns = 30,
		.min_ns = 10,
		.max_ns = 20,
	};
	memset(&seen, 0, sizeof(seen));
	return timer;
}

void test_trace2_timer__peek_counts_finished_intervals_once(void)
{
	two_finished_intervals();
	tr2_peek_timers(&thread, 1, note_timer);
	cl_assert_equal_i(seen.interval_count, 0);
	tr2_peek_timers(&thread, 0, note_timer);
	cl_assert_equal_i(seen.interval_count, 2);
	cl_assert_equal_i(seen.total_ns, 30);
}

void test_trace2_timer__peek_includes_a_running_interval(void)
{
	struct tr2_timer *timer = two_finished_intervals();

	timer->recursion_count = 1;
	timer->start_ns = getnanotime() - 1000000000;
	tr2_peek_timers(&thread, 0, note_timer);
	cl_assert_equal_i(seen.interval_count, 3);
	cl_assert_equal_i(seen.min_ns, 10);
	cl_assert(seen.max_ns > 500000000);
	cl_assert(seen.total_ns == seen.max_ns + 30);
}
