#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/model.h"
#include "trace2/read/proc.h"

/* The pid may be another's by now, or be from another container. */
static bool holds_status_file(const struct tr2_process *process)
{
	struct strbuf path = STRBUF_INIT;
	struct stat file, held;
	struct dirent *entry;
	bool found = false;
	size_t len;
	DIR *dir;

	strbuf_addf(&path, "/proc/%" PRId64 "/fd/", process->pid);
	len = path.len;
	dir = stat(process->status_path, &file) ? NULL : opendir(path.buf);
	if (dir) {
		while (!found && (entry = readdir(dir))) {
			strbuf_setlen(&path, len);
			strbuf_addstr(&path, entry->d_name);
			found = !stat(path.buf, &held) &&
				held.st_dev == file.st_dev &&
				held.st_ino == file.st_ino;
		}
		closedir(dir);
	}
	strbuf_release(&path);
	return found;
}

static void read_stat(const struct tr2_process *process MAYBE_UNUSED,
		      int64_t *cpu_us MAYBE_UNUSED,
		      int64_t *rss_kb MAYBE_UNUSED)
{
#ifdef __linux__
	/*
	 * The fields of proc_pid_stat(5), of which the second is in brackets.
	 */
	enum { FIELD_STATE = 3,
	       FIELD_UTIME = 14,
	       FIELD_STIME,
	       FIELD_RSS = 24 };
	struct strbuf stat = STRBUF_INIT;
	char *path = xstrfmt("/proc/%" PRId64 "/stat", process->pid);
	const char *p = strbuf_read_file(&stat, path, 0) > 0 ?
				strrchr(stat.buf, ')') :
				NULL;
	int64_t ticks = 0;

	for (int field = FIELD_STATE; p && (p = strchr(p + 1, ' ')); field++) {
		if (field == FIELD_UTIME || field == FIELD_STIME)
			ticks += strtoimax(p, NULL, 10);
		if (field == FIELD_RSS) {
			*cpu_us = tr2_max(*cpu_us,
					  ticks * 1000000 /
						  sysconf(_SC_CLK_TCK));
			*rss_kb = strtoimax(p, NULL, 10) *
				  (sysconf(_SC_PAGESIZE) / 1024);
		}
	}
	strbuf_release(&stat);
	free(path);
#endif
}

void tr2_proc_usage(const struct tr2_process *process, struct tr2_proc *now)
{
	now->cpu_us = process->node.cpu_us;
	now->rss_kb = process->usage[TR2_TREE_MAX_RSS_KB];
	if (process->end == TR2_END_RUNNING && holds_status_file(process))
		read_stat(process, &now->cpu_us, &now->rss_kb);
}
