#include "git-compat-util.h"
#include "gettext.h"
#include "strbuf.h"
#include "trace.h"
#include "trace2/export/ps.h"
#include "trace2/export/text.h"
#include "utf8.h"

enum column { PID,
	      STATE,
	      AGE,
	      CPU,
	      MEMORY,
	      COMMAND,
	      REPOSITORY,
	      WHERE,
	      NR_COLUMNS };

struct tr2_ps_row {
	struct strbuf cells[NR_COLUMNS];
	char *dead_file;
};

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
	if (!stat(process->status_path, &file) && (dir = opendir(path.buf))) {
		while (!found && (entry = readdir(dir))) {
			strbuf_setlen(&path, len);
			strbuf_addstr(&path, entry->d_name);
			found = !stat(path.buf, &held) && held.st_dev == file.st_dev &&
				held.st_ino == file.st_ino;
		}
		closedir(dir);
	}
	strbuf_release(&path);
	return found;
}

/* A status file is only as fresh as the start of the innermost region. */
static void read_usage_now(const struct tr2_process *process MAYBE_UNUSED,
			   int64_t *cpu_us MAYBE_UNUSED, int64_t *rss_kb MAYBE_UNUSED)
{
#ifdef __linux__
	/* The fields of proc_pid_stat(5), of which the second is in brackets. */
	enum { FIELD_STATE = 3,
	       FIELD_UTIME = 14,
	       FIELD_STIME,
	       FIELD_RSS = 24 };
	struct strbuf stat = STRBUF_INIT;
	char *path = xstrfmt("/proc/%" PRId64 "/stat", process->pid);
	const char *p = strbuf_read_file(&stat, path, 0) > 0 ? strrchr(stat.buf, ')') : NULL;
	int64_t ticks = 0;

	for (int field = FIELD_STATE; p && (p = strchr(p + 1, ' ')); field++) {
		if (field == FIELD_UTIME || field == FIELD_STIME)
			ticks += strtoimax(p, NULL, 10);
		if (field == FIELD_RSS) {
			*cpu_us = tr2_max(*cpu_us, ticks * 1000000 / sysconf(_SC_CLK_TCK));
			*rss_kb = strtoimax(p, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
		}
	}
	strbuf_release(&stat);
	free(path);
#endif
}

static void add_path(struct strbuf *out, const struct tr2_node *node)
{
	if (node->parent->kind != TR2_NODE_PROCESS) {
		add_path(out, node->parent);
		strbuf_addstr(out, " > ");
	}
	tr2_add_printable(out, node->name);
}

static bool is_innermost(const struct tr2_node *node)
{
	for (const struct tr2_node *below = node->children; below; below = below->next)
		if (below->kind != TR2_NODE_PROCESS)
			return false;
	return node->kind != TR2_NODE_PROCESS;
}

/* Threads and children that are in the same place are counted, not repeated. */
static void add_places(struct strbuf *out, const struct tr2_process *process)
{
	struct strbuf place = STRBUF_INIT, previous = STRBUF_INIT;
	const struct tr2_node *root = &process->node, *node = root;
	size_t repeats = 0;

	do {
		node = tr2_node_next(node, root);
		if (node && (node->process != process || !is_innermost(node)))
			continue;
		strbuf_reset(&place);
		if (node)
			add_path(&place, node);
		if (repeats && strbuf_cmp(&place, &previous)) {
			strbuf_addf(out, "%s%s", out->len ? "; " : "", previous.buf);
			if (repeats > 1)
				strbuf_addf(out, " x%" PRIuMAX, (uintmax_t)repeats);
			repeats = 0;
		}
		repeats++;
		strbuf_swap(&place, &previous);
	} while (node);
	strbuf_release(&place);
	strbuf_release(&previous);
}

static struct tr2_ps_row *new_row(struct tr2_ps *ps)
{
	ALLOC_GROW_BY(ps->rows, ps->nr, 1, ps->alloc);
	for (size_t i = 0; i < NR_COLUMNS; i++)
		strbuf_init(&ps->rows[ps->nr - 1].cells[i], 0);
	return &ps->rows[ps->nr - 1];
}

static void add_heading(struct tr2_ps *ps)
{
	static const char names[NR_COLUMNS][11] = {
		"PID", "STATE", "AGE", "CPU", "MEMORY", "COMMAND", "REPOSITORY", "WHERE"
	};
	struct tr2_ps_row *row = new_row(ps);

	for (size_t i = 0; i < NR_COLUMNS; i++)
		strbuf_addstr(&row->cells[i], names[i]);
}

/* What a collector keeps has such records too, among many others. */
static bool has_own_file(const struct tr2_process *process)
{
	const char *slash = find_last_dir_sep(process->status_path);

	return starts_with(slash ? slash + 1 : process->status_path,
			   tr2_sid_last_part(process->sid));
}

static void add_process(struct tr2_ps *ps, const struct tr2_process *process)
{
	struct tr2_ps_row *row = new_row(ps);
	struct strbuf *cells = row->cells;
	bool dead = process->end == TR2_END_DEAD;
	int64_t cpu_us = process->node.cpu_us, rss_kb = process->usage[TR2_TREE_MAX_RSS_KB];
	int64_t now_us = getnanotime() / 1000;

	if (dead && has_own_file(process))
		row->dead_file = xstrdup(process->status_path);
	if (!dead && holds_status_file(process))
		read_usage_now(process, &cpu_us, &rss_kb);

	strbuf_addf(&cells[PID], "%" PRId64,
		    process->background_pid ? process->background_pid : process->pid);
	strbuf_addstr(&cells[STATE], dead ? "dead" : "running");
	tr2_add_duration(&cells[AGE], 0, tr2_max(now_us - process->node.start_us, 0));
	tr2_add_duration(&cells[CPU], 0, cpu_us);
	if (rss_kb > 0 && rss_kb < INT32_MAX)
		strbuf_humanise_bytes(&cells[MEMORY], rss_kb * 1024);

	for (const struct tr2_node *above = process->node.parent; above; above = above->parent)
		if (above->kind == TR2_NODE_PROCESS)
			strbuf_addstr(&cells[COMMAND], "  ");
	tr2_add_printable(&cells[COMMAND], process->node.name);
	if (process->repo)
		tr2_add_printable(&cells[REPOSITORY], process->repo);
	add_places(&cells[WHERE], process);
}

void tr2_ps_add(struct tr2_ps *ps, const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;

	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root)) {
		if (node->kind != TR2_NODE_PROCESS || !node->process->status_path ||
		    (ps->own_sid && !strcmp(node->process->sid, ps->own_sid)))
			continue;
		if (!ps->nr)
			add_heading(ps);
		add_process(ps, node->process);
	}
}

int tr2_ps_prune(struct tr2_ps *ps)
{
	int ret = 0;

	for (size_t i = 0; i < ps->nr; i++) {
		struct tr2_ps_row *row = &ps->rows[i];

		if (!row->dead_file)
			continue;
		if (unlink(row->dead_file) && errno != ENOENT) {
			ret = error_errno(_("could not remove '%s'"), row->dead_file);
			continue;
		}
		strbuf_addstr(&row->cells[STATE], ",pruned");
	}
	return ret;
}

void tr2_ps_write(struct strbuf *out, const struct tr2_ps *ps)
{
	int widths[NR_COLUMNS] = { 0 };

	for (size_t row = 0; row < ps->nr; row++)
		for (size_t i = 0; i < WHERE; i++)
			widths[i] = tr2_max(widths[i], utf8_strwidth(ps->rows[row].cells[i].buf));

	for (size_t row = 0; row < ps->nr; row++) {
		for (size_t i = 0; i < NR_COLUMNS; i++) {
			const struct strbuf *cell = &ps->rows[row].cells[i];
			bool is_number = i < COMMAND && i != STATE;

			strbuf_utf8_align(out, is_number ? ALIGN_RIGHT : ALIGN_LEFT,
					  widths[i], cell->len ? cell->buf : "-");
			strbuf_addstr(out, i == WHERE ? "\n" : "  ");
		}
	}
}

void tr2_ps_release(struct tr2_ps *ps)
{
	for (size_t row = 0; row < ps->nr; row++) {
		for (size_t i = 0; i < NR_COLUMNS; i++)
			strbuf_release(&ps->rows[row].cells[i]);
		free(ps->rows[row].dead_file);
	}
	free(ps->rows);
}
