#include "git-compat-util.h"
#include "thread-utils.h"
#include "trace2/tree/usage.h"

#ifndef NO_POSIX_GOODIES

#ifdef __linux__
#include <sys/syscall.h>
#endif

/*
 * A gauge may read its clock GAUGE_BURST times in quick succession, and earns
 * one more reading in each GAUGE_INTERVAL_US. It always reads if it was not
 * asked for GAUGE_PAUSE_US, and never twice within GAUGE_MOMENT_US.
 */
#define GAUGE_BURST	  16
#define GAUGE_INTERVAL_US UINT64_C(20000)
#define GAUGE_PAUSE_US	  2000
#define GAUGE_MOMENT_US	  5

static uint64_t usage_at_start[TR2_TREE_USAGE_NR];
static bool counts_from_start; /* rather than from before an exec */
static uint64_t reaped_us;

struct tr2_usage_clock tr2_usage_process_clock(void)
{
	struct tr2_usage_clock clock = { 0 };

#if defined(HAVE_CLOCK_GETTIME) && defined(CLOCK_PROCESS_CPUTIME_ID)
	clock.id = CLOCK_PROCESS_CPUTIME_ID;
	clock.valid = true;
#endif
	return clock;
}

struct tr2_usage_clock tr2_usage_thread_clock(void)
{
	struct tr2_usage_clock clock = { 0 };

#if defined(HAVE_CLOCK_GETTIME) && defined(__linux__) && HAVE_THREADS
	clockid_t id = 0;

	clock.valid = !pthread_getcpuclockid(pthread_self(), &id);
	clock.id = id;
#endif
	return clock;
}

int64_t tr2_usage_cpu(struct tr2_usage_clock clock MAYBE_UNUSED)
{
#ifdef HAVE_CLOCK_GETTIME
	struct timespec ts;

	if (clock.valid && !clock_gettime(clock.id, &ts))
		return (int64_t)ts.tv_sec * 1000000000 + ts.tv_nsec;
#endif
	return TR2_CPU_UNKNOWN;
}

int64_t tr2_usage_estimate(struct tr2_usage_gauge *gauge,
			   struct tr2_usage_clock clock, uint64_t now_us)
{
	uint64_t since = now_us > gauge->read_us ? now_us - gauge->read_us : 0;
	int64_t ns = gauge->read_ns + since * 1000;

	if (gauge->paid_until_us < now_us)
		gauge->paid_until_us = now_us;
	if (gauge->read_ns <= 0 || now_us >= gauge->asked_us + GAUGE_PAUSE_US ||
	    (since > GAUGE_MOMENT_US &&
	     gauge->paid_until_us < now_us + GAUGE_BURST * GAUGE_INTERVAL_US)) {
		if (now_us < gauge->asked_us + GAUGE_PAUSE_US)
			gauge->paid_until_us += GAUGE_INTERVAL_US;
		gauge->read_us = now_us;
		ns = gauge->read_ns = tr2_usage_cpu(clock);
		if (ns < 0)
			return ns;
	}
	gauge->asked_us = now_us;

	/*
	 * An estimate is too high if the thread has slept. Never go back, but
	 * repeat it until the clock has caught up.
	 */
	if (ns > gauge->told_ns)
		gauge->told_ns = ns;
	return gauge->told_ns;
}

uint64_t tr2_usage_monotonic(void)
{
#if defined(HAVE_CLOCK_GETTIME) && defined(HAVE_CLOCK_MONOTONIC)
	struct timespec ts;

	if (!clock_gettime(CLOCK_MONOTONIC, &ts))
		return (uint64_t)ts.tv_sec * 1000000 + ts.tv_nsec / 1000;
#endif
	return 0;
}

bool tr2_usage_time_has_passed(long *last MAYBE_UNUSED)
{
#if defined(HAVE_CLOCK_GETTIME) && defined(CLOCK_MONOTONIC_COARSE)
	struct timespec ts;

	if (clock_gettime(CLOCK_MONOTONIC_COARSE, &ts))
		return true;
	if (ts.tv_nsec == *last)
		return false;
	*last = ts.tv_nsec;
#endif
	return true;
}

int tr2_usage_thread_id(void)
{
#ifdef SYS_gettid
	return syscall(SYS_gettid);
#else
	return 0;
#endif
}

static uint64_t microseconds(const struct timeval *tv)
{
	return (uint64_t)tv->tv_sec * 1000000 + tv->tv_usec;
}

int64_t tr2_usage_reaped_cpu(void)
{
	uint64_t before = reaped_us;
	struct rusage ru;

	if (getrusage(RUSAGE_CHILDREN, &ru))
		return TR2_CPU_UNKNOWN;
	reaped_us = microseconds(&ru.ru_utime) + microseconds(&ru.ru_stime);
	return reaped_us < before ? TR2_CPU_UNKNOWN :
				    (int64_t)(reaped_us - before) * 1000;
}

void tr2_usage_read(uint64_t usage[TR2_TREE_USAGE_NR])
{
	struct rusage ru = { 0 };

	getrusage(RUSAGE_SELF, &ru);
#ifdef __APPLE__
	ru.ru_maxrss /= 1024;
#endif
	usage[TR2_TREE_USER_US] = microseconds(&ru.ru_utime);
	usage[TR2_TREE_SYS_US] = microseconds(&ru.ru_stime);
	usage[TR2_TREE_MAX_RSS_KB] = ru.ru_maxrss;
	usage[TR2_TREE_MINOR_FAULTS] = ru.ru_minflt;
	usage[TR2_TREE_MAJOR_FAULTS] = ru.ru_majflt;
	usage[TR2_TREE_BLOCKS_IN] = ru.ru_inblock;
	usage[TR2_TREE_BLOCKS_OUT] = ru.ru_oublock;
	usage[TR2_TREE_VOLUNTARY_SWITCHES] = ru.ru_nvcsw;
	usage[TR2_TREE_INVOLUNTARY_SWITCHES] = ru.ru_nivcsw;
}

const uint64_t *tr2_usage_at_start(void)
{
	return usage_at_start;
}

void tr2_usage_start(bool from_now)
{
	tr2_usage_read(usage_at_start);
	counts_from_start = from_now;

	/* A shell that execs us leaves us the children that it waited for. */
	tr2_usage_reaped_cpu();
}

void tr2_usage_read_file(const char *path, char *buf, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? 0 : read(fd, buf, size - 1);

	if (fd >= 0)
		close(fd);
	buf[len > 0 ? len : 0] = '\0';
}

uint64_t tr2_usage_number_after(const char *text, const char *label)
{
	const char *p = strstr(text, label);
	uint64_t value = 0;

	if (!p)
		return 0;
	p += strlen(label);
	for (p += strspn(p, " \t"); isdigit(*p); p++)
		value = value * 10 + *p - '0';
	return value;
}

static uint64_t own_peak_rss(uint64_t fallback)
{
	char status[4096];
	uint64_t kb;

	tr2_usage_read_file("/proc/self/status", status, sizeof(status));
	kb = tr2_usage_number_after(status, "\nVmHWM:");
	return kb ? kb : fallback;
}

int64_t tr2_usage_get(uint64_t usage[TR2_TREE_USAGE_NR], bool thorough)
{
	uint64_t *peak = &usage[TR2_TREE_MAX_RSS_KB], known = *peak;
	int64_t cpu;

	tr2_usage_read(usage);
	cpu = (usage[TR2_TREE_USER_US] + usage[TR2_TREE_SYS_US]) * 1000;
	for (size_t i = 0; i < TR2_TREE_USAGE_NR; i++)
		if (counts_from_start && i != TR2_TREE_MAX_RSS_KB)
			usage[i] -= usage_at_start[i];

	/*
	 * The peak survives exec. Until we have outgrown it, it may be that of
	 * the large server which spawned us.
	 */
	if (*peak <= usage_at_start[TR2_TREE_MAX_RSS_KB])
		*peak = thorough ? own_peak_rss(known) : known;
	return cpu;
}

#endif /* NO_POSIX_GOODIES */
