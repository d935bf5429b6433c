#include "git-compat-util.h"
#include "gettext.h"
#include "strbuf.h"
#include "trace2/collect/rotated.h"

static int fail(struct tr2_rotated_file *file)
{
	if (!file->failing)
		error_errno(_("unable to write '%s'"), file->path);
	file->failing = true;
	return -1;
}

int tr2_rotated_open(struct tr2_rotated_file *file)
{
	if (file->is_open)
		return 0;
	file->fd = open(file->path, O_WRONLY | O_APPEND | O_CREAT, 0600);
	if (file->fd < 0)
		return fail(file);
	file->is_open = true;
	return 0;
}

void tr2_rotated_close(struct tr2_rotated_file *file)
{
	if (file->is_open)
		close(file->fd);
	file->is_open = false;
}

static int rotate(struct tr2_rotated_file *file)
{
	tr2_rotated_close(file);
	if (file->max_files == 1 && unlink(file->path) && errno != ENOENT)
		return fail(file);

	for (int i = file->max_files - 1; i > 0; i--) {
		char *to = xstrfmt("%s.%d", file->path, i);
		char *from = i > 1 ? xstrfmt("%s.%d", file->path, i - 1) :
				     xstrdup(file->path);
		int ret = rename(from, to) && errno != ENOENT ? fail(file) : 0;

		free(from);
		free(to);
		if (ret)
			return ret;
	}
	return 0;
}

static int open_and_stat(struct tr2_rotated_file *file, struct stat *st)
{
	if (tr2_rotated_open(file))
		return -1;
	return fstat(file->fd, st) ? fail(file) : 0;
}

int tr2_rotated_write(struct tr2_rotated_file *file, const char *buf,
		      size_t len)
{
	struct stat st;

	if (open_and_stat(file, &st))
		return -1;
	if (S_ISREG(st.st_mode)) {
		if (!st.st_nlink)
			tr2_rotated_close(file);
		else if (st.st_size &&
			 (uintmax_t)st.st_size + len > file->max_size &&
			 rotate(file))
			return -1;
	}
	if (!file->is_open && open_and_stat(file, &st))
		return -1;

	if (write_in_full(file->fd, buf, len) < 0) {
		fail(file);
		/* Half a line would damage the next one too. */
		if (ftruncate(file->fd, st.st_size))
			tr2_rotated_close(file);
		return -1;
	}
	file->failing = false;
	return 0;
}
