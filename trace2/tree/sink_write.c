#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_context.h"
#include "trace2/tr2_dst.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/sink.h"
#include "trace2/tree/text.h"

#ifndef NO_POSIX_GOODIES

#ifndef PIPE_BUF
#define PIPE_BUF 512
#endif
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

#define STUCK_FOR_S 60

/* One record on its way. */
struct delivery {
	const struct tr2_sink *sink;
	uint64_t deadline;
	struct stat st;
	int fd;
	bool may_block, has_waited;
};

static int fail(int err)
{
	errno = err;
	return -1;
}

static bool is_socket(const struct tr2_sink *sink)
{
	return sink->kind == TR2_SINK_SOCKET || sink->kind == TR2_SINK_STREAM ||
	       sink->kind == TR2_SINK_DATAGRAM;
}

/*
 * A command is many processes that end one after another, and a reader that
 * is stuck is to cost it only one time-out. The first to give up touches the
 * socket, which nothing else does once it is made.
 */
static bool command_has_given_up(const struct tr2_sink *sink)
{
	int64_t start_us, touched_us;
	struct stat st;

	if (!is_socket(sink) || !sink->sid || stat(sink->path, &st))
		return false;
	start_us = tr2_sid_start(sink->sid);
	touched_us = (int64_t)st.st_mtime * 1000000 + ST_MTIME_NSEC(st) / 1000;

	/* The command may be a daemon, whose reader deserves a new chance. */
	return start_us && touched_us > start_us &&
	       time(NULL) - st.st_mtime < STUCK_FOR_S;
}

static int ms_left(struct delivery *delivery)
{
	uint64_t now = getnanotime();

	if (!delivery->has_waited && command_has_given_up(delivery->sink))
		delivery->deadline = 0;
	delivery->has_waited = true;

	return now < delivery->deadline ?
		       DIV_ROUND_UP(delivery->deadline - now, 1000000) :
		       0;
}

/* For when there is nothing that poll() could wait on. */
static bool pause_to_retry(struct delivery *delivery)
{
	const struct timespec pause = { .tv_nsec = 500000 };

	if (!ms_left(delivery))
		return false;
	nanosleep(&pause, NULL);
	return true;
}

bool tr2_sink_size_allowed(uintmax_t size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) ||
	       limit.rlim_cur == RLIM_INFINITY ||
	       size <= (uintmax_t)limit.rlim_cur;
}

/* The rest of a short write might not land next to it, so do not try. */
static int write_to_file(struct delivery *delivery, const char *record,
			 size_t len)
{
	ssize_t written;

	/* With no limit to the size, there is no SIGXFSZ to keep quiet. */
	if (tr2_sink_size_allowed(UINTMAX_MAX))
		written = write(delivery->fd, record, len);
	else if (tr2_sink_size_allowed((uintmax_t)delivery->st.st_size + len))
		written = tr2_dst_write_quietly(delivery->fd, record, len);
	else
		return fail(EFBIG);
	if (written < 0)
		return -1;
	if ((size_t)written != len)
		return fail(ENOSPC);

	/* It may have been compressed and removed since we opened it. */
	if (delivery->sink->kind == TR2_SINK_FILE &&
	    !fstat(delivery->fd, &delivery->st) && !delivery->st.st_nlink)
		return fail(ESTALE);
	return 0;
}

/*
 * Write to a pipe that we could not open afresh, being another user than its
 * owner. Moving data from one pipe to another need not block.
 */
static ssize_t write_to_blocking_pipe(int fd, const char *line, size_t len)
{
#ifdef __linux__
	const struct timespec at_once = { 0 };
	int own[2], err;
	ssize_t written;
	sigset_t sigpipe;

	if (pipe2(own, O_CLOEXEC))
		return -1;
	written = write(own[1], line, len);
	if (written > 0)
		written = splice(own[0], NULL, fd, NULL, written,
				 SPLICE_F_NONBLOCK);
	err = errno;
	close(own[0]);
	close(own[1]);

	sigemptyset(&sigpipe);
	sigaddset(&sigpipe, SIGPIPE);
	if (written < 0 && err == EPIPE)
		sigtimedwait(&sigpipe, NULL, &at_once);
	return written < 0 ? fail(err) : written;
#else
	return tr2_dst_write_quietly(fd, line, len);
#endif
}

static int send_line(struct delivery *delivery, const char *line,
		     size_t len)
{
	while (len) {
		struct pollfd room = { .fd = delivery->fd, .events = POLLOUT };
		ssize_t written = -1;

		errno = EAGAIN;
		if (S_ISSOCK(delivery->st.st_mode))
			written = send(delivery->fd, line, len,
				       MSG_DONTWAIT | MSG_NOSIGNAL);
		else if (!delivery->may_block)
			written = tr2_dst_write_quietly(delivery->fd, line,
							len);
		else if (poll(&room, 1, 0) > 0)
			written = write_to_blocking_pipe(delivery->fd, line,
							 len);

		if (written > 0) {
			line += written;
			len -= written;
		} else if (written < 0 && errno != EAGAIN && errno != ENOBUFS) {
			return -1;
		} else if (!ms_left(delivery)) {
			return fail(ETIMEDOUT);
		} else {
			poll(&room, 1, ms_left(delivery));
		}
	}
	return 0;
}

static int send_record(struct delivery *delivery, const char *name,
		       const char *record, size_t len)
{
	/* What has to fit behind the text of a line, at most. */
	const size_t tail = strlen("\",\"" TR2_TREE_KEY_LAST "\":false}\n");
	static char buf[PIPE_BUF];
	struct tr2_text line = TR2_TEXT_INIT(buf);

	if (len <= PIPE_BUF)
		return send_line(delivery, record, len);

	len--; /* the LF */
	for (int seq = 0; len; seq++) {
		size_t taken;

		tr2_text_reset(&line);
		tr2_text_add_raw(&line, TR2_TREE_MAGIC);
		tr2_text_add_int(&line, TR2_TREE_VERSION);
		tr2_text_put_key(&line, TR2_TREE_KEY_ID);
		tr2_text_put(&line, "\"");
		tr2_text_add_raw(&line, name);
		tr2_text_add_raw(&line, "\"");
		tr2_text_put_member(&line, TR2_TREE_KEY_SEQ, seq);
		tr2_text_put_key(&line, TR2_TREE_KEY_TEXT);
		tr2_text_put(&line, "\"");
		taken = tr2_text_add_escaped(&line, record, len,
					     line.size - line.len - tail);
		record += taken;
		len -= taken;
		tr2_text_add_raw(&line, "\"");
		tr2_text_put_key(&line, TR2_TREE_KEY_LAST);
		tr2_text_put(&line, len ? "false}\n" : "true}\n");
		if (send_line(delivery, line.buf, line.len))
			return -1;
	}
	return 0;
}

static int connect_socket(struct delivery *delivery MAYBE_UNUSED,
			  const char *path MAYBE_UNUSED, int type MAYBE_UNUSED)
{
#ifndef NO_UNIX_SOCKETS
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, type, 0), err;

	if (fd < 0)
		return -1;
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	fcntl(fd, F_SETFL, O_NONBLOCK);
	strlcpy(address.sun_path, path, sizeof(address.sun_path));

	/* EAGAIN says that the listener's backlog is full. */
	do {
		if (!connect(fd, (struct sockaddr *)&address, sizeof(address)))
			return fd;
		err = errno;
	} while (err == EAGAIN && pause_to_retry(delivery));
	close(fd);
	return fail(err);
#else
	return fail(ENOSYS);
#endif
}

static int open_fifo(struct delivery *delivery, const char *path)
{
	struct stat st;
	int fd;

	do {
		if (stat(path, &st) || !S_ISFIFO(st.st_mode))
			return fail(ENXIO);
		fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	} while (fd < 0 && errno == ENXIO && pause_to_retry(delivery));
	return fd;
}

static int create_file(const char *directory, const char *name, size_t len)
{
	static char buf[PATH_MAX];
	struct tr2_text path = TR2_TEXT_INIT(buf);

	if (!tr2_sink_size_allowed(len))
		return fail(EFBIG);
	tr2_text_add_raw(&path, directory);
	tr2_text_add_raw(&path, "/");
	tr2_text_add(&path, name, strlen(name) + 1);
	if (path.overflow)
		return fail(ENAMETOOLONG);
	return open(buf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/*
 * Another writer can fill a pipe between our poll() and our write(). O_NONBLOCK
 * would be shared with all who inherited the pipe, so open it afresh if we may.
 */
static int reopen_nonblocking(int fd)
{
	const int flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	int reopened = -1;
#ifdef __linux__
	char buf[64];
	struct tr2_text path = TR2_TEXT_INIT(buf);

	tr2_text_add_raw(&path, "/proc/self/fd/");
	tr2_text_add_int(&path, fd);
	tr2_text_add(&path, "", 1);
	reopened = open(buf, flags);
#endif

	/* Our own terminal can be opened whoever owns it, as after su(1). */
	if (reopened < 0 && tcgetpgrp(fd) >= 0)
		reopened = open("/dev/tty", flags);
	return reopened;
}

static int open_for_record(const struct tr2_sink *sink,
			   struct delivery *delivery, const char *name,
			   size_t len)
{
	int fd;

	switch (sink->kind) {
	case TR2_SINK_FILE:
		return open(sink->path, TR2_SINK_APPEND, 0666);
	case TR2_SINK_DIRECTORY:
		return create_file(sink->path, name, len);
	case TR2_SINK_FIFO:
		return open_fifo(delivery, sink->path);
	case TR2_SINK_DATAGRAM:
		return connect_socket(delivery, sink->path, SOCK_DGRAM);
	default:
		fd = connect_socket(delivery, sink->path, SOCK_STREAM);
		if (fd < 0 && errno == EPROTOTYPE &&
		    sink->kind == TR2_SINK_SOCKET)
			fd = connect_socket(delivery, sink->path, SOCK_DGRAM);
		return fd;
	}
}

/* Return the descriptor to write to, which may be a new one. */
static int use_own_fd(const struct tr2_sink *sink, struct delivery *delivery)
{
	int opened;

	if (fstat(sink->fd, &delivery->st) ||
	    delivery->st.st_dev != sink->dev ||
	    delivery->st.st_ino != sink->ino)
		return fail(EBADF);
	if (sink->inherited_fd < 0 ||
	    !(S_ISFIFO(delivery->st.st_mode) || S_ISCHR(delivery->st.st_mode)))
		return sink->fd;

	opened = reopen_nonblocking(sink->fd);
	if (opened >= 0)
		return opened;
	if (isatty(sink->fd))
		return fail(EACCES);
	delivery->may_block = S_ISFIFO(delivery->st.st_mode);
	return sink->fd;
}

static int open_afresh(struct tr2_sink *sink, struct delivery *delivery,
		       const char *name, size_t len)
{
	int fd = open_for_record(sink, delivery, name, len);

	if (fd < 0 && errno == EMFILE && sink->fd >= 0) {
		close(sink->fd);
		sink->fd = -1;
		fd = open_for_record(sink, delivery, name, len);
	}
	if (fd >= 0)
		fstat(fd, &delivery->st);
	else if (sink->kind == TR2_SINK_FILE)
		fd = use_own_fd(sink, delivery);
	return fd;
}

/* To look costs less than to open the file again. */
static bool is_still_at_path(const struct tr2_sink *sink)
{
	struct stat st;

	return sink->kind == TR2_SINK_FILE && !stat(sink->path, &st) &&
	       st.st_dev == sink->dev && st.st_ino == sink->ino;
}

int tr2_sink_write(struct tr2_sink *sink, const char *name, const char *record,
		   size_t len)
{
	struct delivery delivery = {
		.sink = sink,
		.deadline = getnanotime() +
			    (uint64_t)sink->timeout_ms * 1000000,
	};
	int ret, err;

	if (sink->kind == TR2_SINK_NONE)
		return 0;
	if (sink->kind == TR2_SINK_BROKEN)
		return fail(EBADF);

	delivery.fd = -1;
	if (sink->kind == TR2_SINK_OPEN || is_still_at_path(sink))
		delivery.fd = use_own_fd(sink, &delivery);
	if (delivery.fd < 0 && sink->kind != TR2_SINK_OPEN)
		delivery.fd = open_afresh(sink, &delivery, name, len);

	if (delivery.fd < 0)
		ret = -1;
	else if (S_ISREG(delivery.st.st_mode))
		ret = write_to_file(&delivery, record, len);
	else
		ret = send_record(&delivery, name, record, len);

	err = errno;
	if (delivery.fd >= 0 && delivery.fd != sink->fd)
		close(delivery.fd);
	if (ret && is_socket(sink) && delivery.has_waited &&
	    delivery.deadline && !ms_left(&delivery))
		utimes(sink->path, NULL);
	errno = err;
	return ret;
}

#endif /* NO_POSIX_GOODIES */
