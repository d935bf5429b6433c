#include "git-compat-util.h"
#include "dir.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/live.h"
#include "trace2/tree/sink.h"
#include "trace2/tree/text.h"

#if TR2_HAVE_TREE_TARGET

#ifdef __linux__
#include <sys/vfs.h>
#endif

/*
 * A process drops its ordinary locks on a file when it closes any descriptor
 * of it, as a traced "git trace2" does after reading the whole directory.
 */
#ifdef F_OFD_SETLK
#define SET_LOCK F_OFD_SETLK
#else
#define SET_LOCK F_SETLK
#endif

bool tr2_live_exists(const struct tr2_live *live)
{
	return __atomic_load_n(&live->exists, __ATOMIC_RELAXED);
}

static void set_exists(struct tr2_live *live, bool exists)
{
	__atomic_store_n(&live->exists, exists, __ATOMIC_RELAXED);
}

static bool is_remote(int fd MAYBE_UNUSED)
{
#ifdef __linux__
	static const uint32_t local[] = {
		0x01021994, /* tmpfs */
		0x858458f6, /* ramfs */
		0x0000ef53, /* ext2 to ext4 */
		0x58465342, /* XFS */
		0x9123683e, /* Btrfs */
		0x2fc12fc1, /* ZFS */
		0xf2f52010, /* F2FS */
		0x794c7630, /* OverlayFS */
	};
	struct statfs fs;

	if (fstatfs(fd, &fs))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(local); i++)
		if ((uint32_t)fs.f_type == local[i])
			return false;
	return true;
#else
	return false;
#endif
}

/* Return NULL if it is too long. */
static const char *join(char path[PATH_MAX], const char *directory,
			const char *prefix, const char *name)
{
	struct tr2_text text = { .buf = path, .size = PATH_MAX };

	tr2_text_add_raw(&text, directory);
	tr2_text_add_raw(&text, prefix);
	tr2_text_add(&text, name, strlen(name) + 1);
	errno = ENAMETOOLONG;
	return text.overflow ? NULL : path;
}

int tr2_live_create(struct tr2_live *live, const char *directory,
		    const char *name)
{
	struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
	char path[PATH_MAX];
	int fd, saved_errno;

	if (!join(path, directory, "/", name) ||
	    strlcpy(live->name, name, sizeof(live->name)) >= sizeof(live->name))
		return -1;
	fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0666);
	if (fd < 0)
		return -1;

	live->directory = directory;
	live->fd = tr2_sink_hide_fd(fd);
	live->size = 0;
	live->is_open = live->fd >= 0;
	set_exists(live, true);
	if (live->is_open && !fcntl(live->fd, SET_LOCK, &lock)) {
		live->remote = is_remote(live->fd);
		return 0;
	}

	saved_errno = errno;
	tr2_live_remove(live);
	tr2_live_close(live);
	errno = saved_errno;
	return -1;
}

void tr2_live_write(struct tr2_live *live, char *text, size_t len)
{
	if (!tr2_live_exists(live))
		return;

	/*
	 * The file grows in steps, so that its size seldom has to be checked.
	 */
	if (len >= live->size) {
		size_t size = (len / TR2_LIVE_PADDING + 1) * TR2_LIVE_PADDING;

		if (!tr2_sink_size_allowed(size))
			goto stale;
		live->size = size;
	}
	memset(text + len, ' ', live->size - len);
	text[live->size - 1] = '\n';
	if (pwrite(live->fd, text, live->size, 0) == (ssize_t)live->size)
		return;

stale:
	/* No status is better than a wrong one. */
	tr2_live_remove(live);
}

void tr2_live_remove(struct tr2_live *live)
{
	char path[PATH_MAX];

	if (tr2_live_exists(live) && join(path, live->directory, "/", live->name))
		unlink(path);
	set_exists(live, false);
}

void tr2_live_check_room(const struct tr2_live *live)
{
	char path[PATH_MAX];
	size_t nr = 0;
	DIR *dir;

	if (!tr2_live_exists(live) ||
	    !join(path, live->directory, "/", TR2_TREE_DISCARD) ||
	    !access(path, F_OK))
		return;
	dir = opendir(live->directory);
	if (!dir)
		return;
	while (nr <= TR2_TREE_MAX_UNDELIVERED &&
	       readdir_skip_dot_and_dotdot(dir))
		nr++;
	closedir(dir);
	if (nr > TR2_TREE_MAX_UNDELIVERED) {
		int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);

		if (fd >= 0)
			close(fd);
	}
}

/*
 * By way of a new file, so that a reader sees the one or the other, and so
 * that a status which another thread is just writing goes to the old one. If
 * that fails, the status is better than nothing.
 */
void tr2_live_leave(struct tr2_live *live, const char *record, size_t len)
{
	static char path[PATH_MAX], status_path[PATH_MAX];
	bool whole;
	int fd;

	if (!tr2_live_exists(live))
		return;
	if (join(path, live->directory, "/", TR2_TREE_DISCARD) &&
	    !access(path, F_OK)) {
		tr2_live_remove(live);
		return;
	}
	if (!join(path, live->directory, "/.", live->name) ||
	    !join(status_path, live->directory, "/", live->name) ||
	    !tr2_sink_size_allowed(len))
		return;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return;
	whole = write(fd, record, len) == (ssize_t)len;
	if (close(fd) || !whole || rename(path, status_path))
		unlink(path);
	set_exists(live, false);
}

void tr2_live_close(struct tr2_live *live)
{
	if (live->is_open)
		close(live->fd);
	live->is_open = false;
	set_exists(live, false);
}

#endif /* TR2_HAVE_TREE_TARGET */
