#include "unit-test.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/lock.h"

#if TR2_HAVE_TREE_TARGET

static int log_fd;

static void note(const char *step)
{
	if (write(log_fd, step, strlen(step)) < 0)
		_exit(1);
}

static void note_death(int signo)
{
	note(signo == SIGTERM ? "record " : "other ");
}

/*
 * Run `steps` in a process of its own, which is to die of `signo`, or not if 0.
 */
static void check_steps(void (*steps)(void), void (*inherited)(int),
			const char *expect, int signo)
{
	struct strbuf log = STRBUF_INIT;
	int fds[2], status;
	pid_t pid;

	cl_must_pass(pipe(fds));
	cl_must_pass(pid = fork());
	if (!pid) {
		log_fd = fds[1];
		signal(SIGTERM, inherited);
		tr2_lock_catch_signals(note_death, 1000);
		steps();
		note("survived");
		_exit(0);
	}
	close(fds[1]);
	cl_must_pass(strbuf_read(&log, fds[0], 0));
	close(fds[0]);
	cl_assert_equal_i(waitpid(pid, &status, 0), pid);
	cl_assert_equal_s(log.buf, expect);
	cl_assert_equal_i(WIFSIGNALED(status) ? WTERMSIG(status) : 0, signo);
	strbuf_release(&log);
}

static void signal_alone(void)
{
	raise(SIGTERM);
}

static void signal_in_update(void)
{
	tr2_lock_acquire();
	raise(SIGTERM);
	note("updated ");
	tr2_lock_release();
}

static void lock_twice(void)
{
	note(tr2_lock_acquire() ? "locked " : "refused ");
	note(tr2_lock_acquire() ? "locked " : "refused ");
}

static void hang(void)
{
	note("hanging ");
	for (;;)
		pause();
}

MAYBE_UNUSED
static void hang_while_dying(void)
{
	tr2_lock_block_signals(NULL);
	tr2_lock_last_words(SIGTERM, hang);
}

static void signal_while_exposed(void)
{
	tr2_lock_cover(tr2_lock_expose());
	note(tr2_lock_expose() == TR2_LOCK_EXPOSED ? "exposed " : "covered ");
	raise(SIGTERM);
}

#else
#define check_steps(steps, inherited, expect, signo) cl_skip()
#endif

void test_trace2_lock__signal_is_recorded_and_still_kills(void)
{
	check_steps(signal_alone, SIG_DFL, "record ", SIGTERM);
}

void test_trace2_lock__signal_waits_for_the_end_of_an_update(void)
{
	check_steps(signal_in_update, SIG_DFL, "updated record ", SIGTERM);
}

void test_trace2_lock__ignored_signal_stays_ignored(void)
{
	check_steps(signal_alone, SIG_IGN, "survived", 0);
}

void test_trace2_lock__owner_does_not_wait_for_itself(void)
{
	check_steps(lock_twice, SIG_DFL, "locked refused survived", 0);
}

void test_trace2_lock__last_words_cannot_outlast_the_signal(void)
{
#ifdef __linux__
	check_steps(hang_while_dying, SIG_DFL, "hanging ", SIGTERM);
#else
	cl_skip();
#endif
}

void test_trace2_lock__exposed_process_dies_without_a_handler(void)
{
	check_steps(signal_while_exposed, SIG_DFL, "exposed ", SIGTERM);
}
