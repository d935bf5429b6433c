#include "git-compat-util.h"
#include "trace2/tr2_dst.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/sink.h"

#ifndef NO_POSIX_GOODIES

#define PARENT_FD_ENVIRONMENT "GIT_TRACE2_PARENT_FD"
#define FIRST_PRIVATE_FD      10

static void give_up(const struct tr2_sink *sink, const char *value)
{
	if (tr2_dst_want_warning())
		warning_errno("trace2: could not open '%s' for '%s' tracing",
			      value, tr2_sysenv_display_name(sink->setting));
}

int tr2_sink_hide_fd(int fd)
{
	int hidden;

	if (fd < 0)
		return -1;
	hidden = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_PRIVATE_FD);
	close(fd);
	return hidden;
}

static int adopt(struct tr2_sink *sink, int fd)
{
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return -1;
	sink->kind = sink->path && S_ISREG(st.st_mode) ? TR2_SINK_FILE :
							 TR2_SINK_OPEN;
	sink->fd = fd;
	sink->dev = st.st_dev;
	sink->ino = st.st_ino;
	return 0;
}

/*
 * A number that was free in our parent may be its half-written pack in us,
 * and a script in between may have put anything there. So the first process
 * notes which file the number stands for, and the others insist on that.
 */
static bool is_as_in_parent(const struct tr2_sink *sink, int fd)
{
	const char *parent = getenv(PARENT_FD_ENVIRONMENT);
	char ours[64];
	int prefix_len = xsnprintf(ours, sizeof(ours), "%d:", fd);

	if (sink->kind == TR2_SINK_OPEN)
		xsnprintf(ours + prefix_len, sizeof(ours) - prefix_len,
			  "%" PRIuMAX ":%" PRIuMAX,
			  (uintmax_t)sink->dev, (uintmax_t)sink->ino);
	if (parent && !strncmp(parent, ours, prefix_len))
		return !strcmp(parent, ours);
	setenv(PARENT_FD_ENVIRONMENT, ours, 1);
	return true;
}

static int open_inherited(struct tr2_sink *sink, int fd)
{
	int flags = fcntl(fd, F_GETFL);

	if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
		adopt(sink, fcntl(fd, F_DUPFD_CLOEXEC, FIRST_PRIVATE_FD));
	sink->inherited_fd = fd;

	/* Standard error is for messages wherever it leads. */
	if (fd != STDERR_FILENO && !is_as_in_parent(sink, fd))
		tr2_sink_close(sink);
	errno = EBADF;
	return sink->kind == TR2_SINK_OPEN ? 0 : -1;
}

static int open_directory(struct tr2_sink *sink, const char *path)
{
	struct tr2_dst sentinel = { .fd = -1 };

	if (!tr2_dst_too_many_files(&sentinel, path)) {
		sink->kind = TR2_SINK_DIRECTORY;
		sink->path = path;
		return 0;
	}
	errno = EMFILE;
	return adopt(sink, tr2_sink_hide_fd(sentinel.fd));
}

static int open_path(struct tr2_sink *sink, const char *path)
{
	int fd = open(path, TR2_SINK_APPEND, 0666);

	if (fd < 0 && errno == EISDIR)
		return open_directory(sink, path);
	sink->path = path;
	if (fd < 0 && errno == ENXIO) {
		/* It has no reader, but may have one by the end. */
		sink->kind = TR2_SINK_FIFO;
		return 0;
	}
	return adopt(sink, tr2_sink_hide_fd(fd));
}

void tr2_sink_open(struct tr2_sink *sink, enum tr2_sysenv_variable setting)
{
	static const enum tr2_sink_kind sockets[] = {
		[TR2_TARGET_SOCKET] = TR2_SINK_SOCKET,
		[TR2_TARGET_STREAM] = TR2_SINK_STREAM,
		[TR2_TARGET_DATAGRAM] = TR2_SINK_DATAGRAM,
	};
	const char *value = tr2_sysenv_get(setting);
	struct tr2_tree_target target = tr2_tree_target_parse(value);
	int ret = 0;

	sink->kind = TR2_SINK_NONE;
	sink->setting = setting;
	sink->fd = sink->inherited_fd = -1;

	switch (target.kind) {
	case TR2_TARGET_OFF:
		return;
	case TR2_TARGET_UNKNOWN:
		warning("trace2: unknown value for '%s': '%s'",
			tr2_sysenv_display_name(setting), value);
		return;
	case TR2_TARGET_FD:
		ret = open_inherited(sink, target.fd);
		break;
	case TR2_TARGET_PATH:
		ret = open_path(sink, value);
		break;
	default:
		sink->kind = sockets[target.kind];
		sink->path = target.path;
	}

	if (ret) {
		give_up(sink, value);
		sink->kind = TR2_SINK_BROKEN;
	} else if (sink->fd < 0) {
		sink->fd = tr2_sink_hide_fd(open("/", O_RDONLY));
	}
}

void tr2_sink_close(struct tr2_sink *sink)
{
	if (sink->kind != TR2_SINK_NONE && sink->fd >= 0)
		close(sink->fd);
	sink->fd = -1;
	sink->kind = TR2_SINK_NONE;
}

void tr2_sink_release_stderr(struct tr2_sink *sink)
{
	struct stat st;

	if (sink->kind == TR2_SINK_OPEN && sink->inherited_fd >= 0 &&
	    sink->inherited_fd <= STDERR_FILENO &&
	    (fstat(sink->fd, &st) || !S_ISREG(st.st_mode)))
		tr2_sink_close(sink);
}

#endif /* NO_POSIX_GOODIES */
