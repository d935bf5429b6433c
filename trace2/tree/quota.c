#include "git-compat-util.h"
#include "trace2/tr2_fact.h"
#include "trace2/tree/quota.h"
#include "trace2/tree/text.h"
#include "trace2/tree/usage.h"

#ifndef NO_POSIX_GOODIES

/* Less is not worth the system calls. */
#define NOTICEABLE_US 10000

/* The caller's lock guards these, and a signal handler's stack is spared. */
static char content[4096], path[512];

/* Put the folder of our control group into `path`, and return its length. */
static size_t find_group(void)
{
	struct tr2_text text = TR2_TEXT_INIT(path);
	const char *line;

	tr2_usage_read_file("/proc/self/cgroup", content, sizeof(content));
	tr2_text_add_raw(&text, "/sys/fs/cgroup");
	/* In version 1, "cpu" is one of a list of controllers. */
	for (line = strstr(content, "cpu"); line; line = strstr(line + 1, "cpu"))
		if (line > content && strchr(":,", line[-1]) &&
		    strchr(":,", line[3]))
			break;
	if (line)
		tr2_text_add_raw(&text, "/cpu");
	else
		line = strstr(content, "::");
	line = line ? strchr(line, '/') : NULL;
	if (!line)
		return 0;
	tr2_text_add(&text, line, strcspn(line, "\n"));
	return text.len + sizeof("/cpu.stat") > sizeof(path) ? 0 : text.len;
}

/* The quota may be that of any group above ours. */
static bool read_throttled_group(void)
{
	for (size_t len = find_group(); len > strlen("/sys/fs");) {
		memcpy(path + len, "/cpu.stat", sizeof("/cpu.stat"));
		tr2_usage_read_file(path, content, sizeof(content));
		if (tr2_usage_number_after(content, "nr_throttled "))
			return true;
		while (path[--len] != '/')
			; /* nothing */
	}
	return false;
}

void tr2_quota_waited(uint64_t us)
{
	static uint64_t waited, periods_before, throttled_before;
	uint64_t periods, throttled;

	waited += us;
	if (waited < NOTICEABLE_US)
		return;
	if (read_throttled_group()) {
		periods = tr2_usage_number_after(content, "nr_periods ");
		throttled = tr2_usage_number_after(content, "nr_throttled ");

		/* At the first look, the group's past stands in for ours. */
		if (periods > periods_before && throttled > throttled_before)
			trace2_fact_add(TRACE2_FACT_THROTTLED_US,
					waited * (throttled - throttled_before) /
						(periods - periods_before));
		periods_before = periods;
		throttled_before = throttled;
	}
	waited = 0;
}

#endif /* NO_POSIX_GOODIES */
