#include "git-compat-util.h"
#include "gettext.h"
#include "string-list.h"
#include "trace2/read/source.h"

#define MAX_FOLDER_DEPTH 32

/* Logs of up to this size in all are held whole, so their order is all one. */
#define SMALL_LOGS (256 * 1024)

/* A file that is not named after one process, and so may hold many. */
struct log {
	char *path;
	int64_t time_us;
	bool in_folder, is_small;
};

enum task {
	LIST_LOGS,
	READ_ALL,
	READ_OTHERS,
};

struct walk {
	struct tr2_reader *reader;
	enum task task;
	struct log *logs;
	size_t nr, alloc;
	uintmax_t bytes;
};

static int fail(struct walk *walk, const char *path)
{
	if (walk->task == LIST_LOGS)
		return 0;
	tr2_reader_fail(walk->reader, path, strerror(errno));
	return -1;
}

static int read_file(struct walk *walk, const char *path, bool in_folder,
		     bool by_start)
{
	struct tr2_reader *reader = walk->reader;
	int fd = open(path, O_RDONLY), ret;

	/* Status files and spool files come and go. */
	if (fd < 0)
		return in_folder && errno == ENOENT ? 0 : fail(walk, path);
	reader->in_folder = in_folder;
	reader->stitcher.by_start = by_start;
	ret = tr2_reader_read_fd(reader, fd, path);
	reader->in_folder = reader->stitcher.by_start = false;
	close(fd);
	return ret;
}

static int visit(struct walk *walk, struct strbuf *path, int depth);

/* Files are named by their sids, so in order of name parents come first. */
static int visit_folder(struct walk *walk, struct strbuf *path, int depth)
{
	struct string_list names = STRING_LIST_INIT_DUP;
	DIR *dir = opendir(path->buf);
	struct dirent *entry;
	size_t len;
	int ret = 0;

	if (!dir)
		return fail(walk, path->buf);
	while ((entry = readdir(dir)))
		if (entry->d_name[0] != '.' &&
		    (walk->task != LIST_LOGS || !tr2_sid_start(entry->d_name)))
			string_list_append(&names, entry->d_name);
	closedir(dir);
	string_list_sort(&names);

	strbuf_complete(path, '/');
	len = path->len;
	for (size_t i = 0; i < names.nr; i++) {
		strbuf_setlen(path, len);
		strbuf_addstr(path, names.items[i].string);
		ret |= visit(walk, path, depth + 1);
	}
	string_list_clear(&names, 0);
	return ret;
}

static int compare_paths(const void *path, const void *log)
{
	return strcmp(path, ((const struct log *)log)->path);
}

static int visit(struct walk *walk, struct strbuf *path, int depth)
{
	struct stat st;

	if (depth ? lstat(path->buf, &st) : stat(path->buf, &st))
		return depth && errno == ENOENT ? 0 : fail(walk, path->buf);
	if (S_ISDIR(st.st_mode) && depth < MAX_FOLDER_DEPTH)
		return visit_folder(walk, path, depth);

	/* Within a folder, follow no link in a circle and open no pipe. */
	if (depth && !S_ISREG(st.st_mode) &&
	    (stat(path->buf, &st) || !S_ISREG(st.st_mode)))
		return 0;

	if (walk->task == LIST_LOGS && S_ISREG(st.st_mode)) {
		ALLOC_GROW(walk->logs, walk->nr + 1, walk->alloc);
		walk->logs[walk->nr++] = (struct log){
			.path = xstrdup(path->buf),
			.in_folder = depth,
			.is_small = st.st_size < TR2_TREE_MAX_STATUS,
		};
		walk->bytes += ends_with(path->buf, ".gz") ? SMALL_LOGS :
							     st.st_size;
	}
	if (walk->task == LIST_LOGS ||
	    (walk->task == READ_OTHERS &&
	     bsearch(path->buf, walk->logs, walk->nr, sizeof(*walk->logs),
		     compare_paths)))
		return 0;
	return read_file(walk, path->buf, depth, depth);
}

static int visit_all(struct walk *walk, size_t nr, const char **paths)
{
	struct strbuf path = STRBUF_INIT;
	int ret = 0;

	for (size_t i = 0; i < nr; i++) {
		strbuf_reset(&path);
		strbuf_addstr(&path, paths[i]);
		if (strcmp(paths[i], "-"))
			ret |= visit(walk, &path, 0);
		else if (walk->task != LIST_LOGS)
			ret |= tr2_reader_read_fd(walk->reader, 0,
						  _("(standard input)"));
	}
	strbuf_release(&path);
	return ret;
}

static int compare_logs(const void *one, const void *two)
{
	const struct log *a = one, *b = two;

	if (a->time_us != b->time_us)
		return a->time_us < b->time_us ? -1 : 1;
	return strcmp(a->path, b->path);
}

static int read_oldest_first(struct walk *walk)
{
	int ret = 0;

	for (size_t i = 0; walk->nr > 1 && i < walk->nr; i++) {
		int fd = open(walk->logs[i].path, O_RDONLY);

		if (fd < 0)
			continue;
		walk->logs[i].time_us = tr2_reader_peek_time(walk->reader, fd);
		close(fd);
	}
	QSORT(walk->logs, walk->nr, compare_logs);
	for (size_t i = 0; i < walk->nr; i++) {
		const struct log *log = &walk->logs[i];

		ret |= read_file(walk, log->path, log->in_folder,
				 log->in_folder && log->is_small);
	}
	return ret;
}

int tr2_reader_read_paths(struct tr2_reader *reader, size_t nr,
			  const char **paths)
{
	struct walk walk = { .reader = reader, .task = LIST_LOGS };
	int ret;

	visit_all(&walk, nr, paths);
	if (walk.bytes < SMALL_LOGS) {
		walk.task = READ_ALL;
		ret = visit_all(&walk, nr, paths);
	} else {
		/* A process that was killed has its relatives in the logs. */
		QSORT(walk.logs, walk.nr, compare_logs);
		walk.task = READ_OTHERS;
		reader->stitcher.hold_all = true;
		ret = visit_all(&walk, nr, paths);
		reader->stitcher.hold_all = false;
		ret |= read_oldest_first(&walk);
	}

	for (size_t i = 0; i < walk.nr; i++)
		free(walk.logs[i].path);
	free(walk.logs);
	return ret;
}

int tr2_reader_read_path(struct tr2_reader *reader, const char *path)
{
	return tr2_reader_read_paths(reader, 1, &path);
}
