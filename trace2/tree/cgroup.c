#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/tree/cgroup.h"
#include "trace2/tree/text.h"
#include "trace2/tree/usage.h"

#ifndef NO_POSIX_GOODIES

/* The caller's lock guards these, and a signal handler's stack is spared. */
static struct {
	char path[1024], content[4096];
} buffers;

/* Read the file `name` of the folder in `folder`, which stays as it is. */
static const char *read_in(struct tr2_text folder, const char *name)
{
	tr2_text_add(&folder, name, strlen(name) + 1);
	tr2_usage_read_file(folder.overflow ? "" : folder.buf, buffers.content,
			    sizeof(buffers.content));
	return buffers.content;
}

/*
 * Each line is "<id>:<controllers>:<group>". Return the group of the first
 * that lists `wanted`, which ends at its newline, or NULL.
 */
static const char *group_with(const char *text, const char *wanted)
{
	size_t wanted_len = strlen(wanted);

	while (*text) {
		const char *name = text + strcspn(text, ":\n");
		bool listed = false;

		while (*name == ':' || *name == ',') {
			size_t len = strcspn(++name, ":,\n");

			listed |= len == wanted_len && !memcmp(name, wanted, len);
			name += len;
			if (*name == ':')
				break;
		}
		if (listed && starts_with(name, ":/"))
			return name + 1;
		text = strchrnul(name, '\n');
		text += !!*text;
	}
	return NULL;
}

/* Add the time in a text like that of cpu.stat. Return false if it has none. */
static bool add_throttled(uint64_t *us, const char *stat, bool is_v1)
{
	const char *label = is_v1 ? "throttled_time " : "throttled_usec ";

	*us += tr2_usage_number_after(stat, label) / (is_v1 ? 1000 : 1);
	return !!strstr(stat, label);
}

/* No limit is "-1" in version 1, and "max <period>" in version 2. */
static void note_limit(struct tr2_cgroup *group, struct tr2_text folder,
		       bool is_v1)
{
	const char *text = read_in(folder,
				   is_v1 ? "/cpu.cfs_quota_us" : "/cpu.max");
	uint64_t quota = tr2_usage_number_after(text, ""), period;

	if (!quota)
		return;
	if (is_v1)
		text = read_in(folder, "/cpu.cfs_period_us");
	period = tr2_usage_number_after(text, is_v1 ? "" : " ");
	if (period && (!group->quota_us ||
		       quota * group->period_us < group->quota_us * period)) {
		group->quota_us = quota;
		group->period_us = period;
	}
}

struct tr2_cgroup tr2_cgroup_read(const char *root)
{
	struct tr2_text folder = TR2_TEXT_INIT(buffers.path);
	struct tr2_cgroup group = { 0 };
	bool is_v1, is_complete = false;
	const char *name;
	size_t top;

	tr2_text_add_raw(&folder, root);
	name = group_with(read_in(folder, "/proc/self/cgroup"), "cpu");
	is_v1 = !!name;
	if (!is_v1)
		name = group_with(buffers.content, "");

	/* With "..", we have been moved out of the groups that we can see. */
	if (!name || starts_with(name, "/.."))
		return group;
	tr2_text_add_raw(&folder, is_v1 ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup");
	top = folder.len;
	tr2_text_add(&folder, name, strcspn(name, "\n"));
	if (folder.overflow)
		return group;
	folder.len -= folder.buf[folder.len - 1] == '/';

	/*
	 * Go up to the top even through folders that do not exist: a container
	 * may have the host's name for its group, and that group as its top.
	 *
	 * cpu.stat counts only what a group's own limit has done. Since Linux
	 * 6.6 there is cpu.stat.local, which includes the limits of all groups
	 * above it, even of those that a container does not get to see.
	 */
	for (;;) {
		if (!is_complete) {
			is_complete = add_throttled(
				&group.throttled_us,
				read_in(folder, "/cpu.stat.local"), is_v1);
			if (is_complete && !group.throttled_us)
				break;
		}
		if (!is_complete)
			add_throttled(&group.throttled_us,
				      read_in(folder, "/cpu.stat"), is_v1);
		note_limit(&group, folder, is_v1);
		if (folder.len == top)
			break;
		while (folder.buf[--folder.len] != '/')
			; /* nothing */
	}
	return group;
}

#endif /* NO_POSIX_GOODIES */
