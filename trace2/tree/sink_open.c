#include "git-compat-util.h"
#include "abspath.h"
#include "trace2/tr2_dst.h"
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
	sink->kind = TR2_SINK_OPEN;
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

/* The descriptor that `value` stands for, or -1. */
static int parse_fd(const char *value)
{
	const char *number;
	int fd;

	if (!strcmp(value, "1") || !strcasecmp(value, "true") ||
	    !strcmp(value, "/dev/stderr"))
		return STDERR_FILENO;
	if (isdigit(value[0]) && !value[1])
		return value[0] - '0';
	if (!strcmp(value, "/dev/stdout"))
		return STDOUT_FILENO;
	if ((skip_prefix(value, "/dev/fd/", &number) ||
	     skip_prefix(value, "/proc/self/fd/", &number)) &&
	    !strtol_i(number, 10, &fd))
		return fd;
	return -1;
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
	int fd = open(path,
		      O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY,
		      0666);

	if (fd < 0 && errno == EISDIR)
		return open_directory(sink, path);
	if (fd < 0 && errno == ENXIO) {
		/* It has no reader, but may have one by the end. */
		sink->kind = TR2_SINK_FIFO;
		sink->path = path;
		return 0;
	}
	return adopt(sink, tr2_sink_hide_fd(fd));
}

static bool parse_socket(struct tr2_sink *sink MAYBE_UNUSED,
			 const char *value MAYBE_UNUSED)
{
#ifndef NO_UNIX_SOCKETS
	enum tr2_sink_kind kind = TR2_SINK_SOCKET;
	struct sockaddr_un address;

	if (!skip_prefix(value, "af_unix:", &value))
		return false;
	if (skip_prefix(value, "stream:", &value))
		kind = TR2_SINK_STREAM;
	else if (skip_prefix(value, "dgram:", &value))
		kind = TR2_SINK_DATAGRAM;

	if (is_absolute_path(value) &&
	    strlen(value) < sizeof(address.sun_path)) {
		sink->kind = kind;
		sink->path = value;
		return true;
	}
#endif
	return false;
}

void tr2_sink_open(struct tr2_sink *sink, enum tr2_sysenv_variable setting)
{
	const char *value = tr2_sysenv_get(setting);
	int fd, ret = 0;

	sink->kind = TR2_SINK_NONE;
	sink->setting = setting;
	sink->inherited_fd = -1;
	if (tr2_sysenv_is_off(value))
		return;

	fd = parse_fd(value);
	if (fd >= 0)
		ret = open_inherited(sink, fd);
	else if (is_absolute_path(value))
		ret = open_path(sink, value);
	else if (!parse_socket(sink, value))
		warning("trace2: unknown value for '%s': '%s'",
			tr2_sysenv_display_name(setting), value);
	if (ret)
		give_up(sink, value);
	if (sink->path)
		sink->fd = tr2_sink_hide_fd(open("/", O_RDONLY));
}

void tr2_sink_close(struct tr2_sink *sink)
{
	if (sink->kind != TR2_SINK_NONE && sink->fd >= 0)
		close(sink->fd);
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
