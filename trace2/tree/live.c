#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/tree/live.h"
#include "trace2/tree/sink.h"

#ifndef NO_POSIX_GOODIES

/* The file grows in steps, so that its size seldom has to be checked. */
#define SIZE_STEP 512

/*
 * A process drops its ordinary locks on a file when it closes any descriptor
 * of it, as a traced "git trace2" does after reading the whole directory.
 */
#ifdef F_OFD_SETLK
#define SET_LOCK F_OFD_SETLK
#else
#define SET_LOCK F_SETLK
#endif

int tr2_live_create(struct tr2_live *live, const char *directory,
		    const char *name)
{
	struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
	int fd;

	free(live->path);
	live->path = xstrfmt("%s/%s", directory, name);
	fd = open(live->path, O_WRONLY | O_CREAT | O_EXCL, 0666);
	if (fd < 0)
		return -1;

	live->fd = tr2_sink_hide_fd(fd);
	live->size = 0;
	live->active = true;
	if (live->fd < 0 || fcntl(live->fd, SET_LOCK, &lock)) {
		int saved_errno = errno;

		tr2_live_remove(live);
		errno = saved_errno;
		return -1;
	}
	return 0;
}

void tr2_live_update(struct tr2_live *live, const struct tr2_record *record,
		     const struct tr2_tree *tree)
{
	static char buf[TR2_TREE_MAX_STATUS];
	struct tr2_text text = { .buf = buf, .size = sizeof(buf) - SIZE_STEP };

	if (!live->active)
		return;
	tr2_record_write_status(&text, record, tree);
	if (text.overflow)
		return;

	if (text.len >= live->size) {
		size_t size = (text.len / SIZE_STEP + 1) * SIZE_STEP;

		if (!tr2_sink_size_allowed(size))
			goto stale;
		live->size = size;
	}
	memset(buf + text.len, ' ', live->size - text.len);
	buf[live->size - 1] = '\n';
	if (pwrite(live->fd, buf, live->size, 0) == (ssize_t)live->size)
		return;

stale:
	/* No status is better than a wrong one. */
	tr2_live_remove(live);
}

void tr2_live_remove(struct tr2_live *live)
{
	if (live->active)
		unlink(live->path);
	tr2_live_forget(live);
}

void tr2_live_forget(struct tr2_live *live)
{
	if (live->active && live->fd >= 0)
		close(live->fd);
	live->active = false;
}

#endif /* NO_POSIX_GOODIES */
