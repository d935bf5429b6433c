#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/collect/socket.h"

#if defined(NO_UNIX_SOCKETS) || defined(NO_POSIX_GOODIES)

int tr2_socket_open(struct tr2_socket *sock UNUSED, mode_t mode UNUSED)
{
	return error(_("this build of Git cannot collect from a socket"));
}

void tr2_socket_read(struct tr2_socket *sock UNUSED)
{
}

void tr2_socket_close(struct tr2_socket *sock UNUSED)
{
}

#else

#include "compat/nonblock.h"
#include "trace2/send/clock.h"
#include "trace2/read/reader.h"

/* More than the largest datagram that Linux allows by default. */
#define READ_SIZE     (256 * 1024)
#define MAX_BUFFERED  (8 * 1024 * 1024)
#define MAX_CLIENTS   8192
#define RESERVED_FDS  32
#define BACKLOG	      4096
#define NEW_PER_ROUND 256
#define LAST_READS    16

struct tr2_socket_client {
	struct tr2_source *source;
	int64_t heard_at;
};

static size_t max_clients(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return RESERVED_FDS;
	if (limit.rlim_cur < MAX_CLIENTS + RESERVED_FDS) {
		limit.rlim_cur = MAX_CLIENTS + RESERVED_FDS;
		if (limit.rlim_cur > limit.rlim_max)
			limit.rlim_cur = limit.rlim_max;
		if (setrlimit(RLIMIT_NOFILE, &limit))
			getrlimit(RLIMIT_NOFILE, &limit);
	}
	if (limit.rlim_cur >= MAX_CLIENTS + RESERVED_FDS)
		return MAX_CLIENTS;
	return limit.rlim_cur > RESERVED_FDS ? limit.rlim_cur - RESERVED_FDS :
					       1;
}

/*
 * unix_stream_listen() would remove whatever has the name, be it a file or
 * the socket of a running collector.
 */
static int remove_if_stale(const struct sockaddr_un *address, int type)
{
	const char *path = address->sun_path;
	struct stat st;
	bool stale;
	int fd;

	if (lstat(path, &st))
		return 0;
	if (!S_ISSOCK(st.st_mode))
		return error(_("'%s' exists and is not a socket"), path);

	fd = socket(AF_UNIX, type, 0);
	if (fd < 0)
		return error_errno(_("unable to create a socket"));
	stale = !enable_pipe_nonblock(fd) &&
		connect(fd, (const struct sockaddr *)address,
			sizeof(*address)) &&
		errno == ECONNREFUSED;
	close(fd);
	if (!stale)
		return error(_("the socket '%s' is in use"), path);
	return unlink_or_warn(path);
}

int tr2_socket_open(struct tr2_socket *sock, mode_t mode)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd, failed, type = sock->datagram ? SOCK_DGRAM : SOCK_STREAM;
	mode_t old_umask;

	if (strlcpy(address.sun_path, sock->path, sizeof(address.sun_path)) >=
	    sizeof(address.sun_path))
		return error(_("the path '%s' is too long for a socket"),
			     sock->path);
	if (remove_if_stale(&address, type))
		return -1;

	fd = socket(AF_UNIX, type, 0);
	if (fd < 0)
		return error_errno(_("unable to create a socket"));
	old_umask = umask(~mode & 0777);
	failed = bind(fd, (struct sockaddr *)&address, sizeof(address));
	umask(old_umask);
	if (failed || (!sock->datagram && listen(fd, BACKLOG)) ||
	    enable_pipe_nonblock(fd) || lstat(sock->path, &sock->st)) {
		error_errno(_("unable to listen at '%s'"), sock->path);
		close(fd);
		return -1;
	}

	/*
	 * Clients have the index of their descriptor, so the first is for
	 * datagrams.
	 */
	sock->max_nr = 1 + (sock->datagram ? 0 : max_clients());
	CALLOC_ARRAY(sock->fds, sock->max_nr);
	CALLOC_ARRAY(sock->clients, sock->max_nr);
	sock->buf = xmalloc(READ_SIZE);
	sock->fds[0].fd = fd;
	sock->fds[0].events = POLLIN;
	if (sock->datagram)
		sock->clients[0].source = tr2_source_open(sock->reader,
							  sock->path);
	sock->nr = 1;
	return 0;
}

/* This moves the last client to index `i`. */
static void hang_up(struct tr2_socket *sock, size_t i)
{
	sock->buffered -= tr2_source_memory(sock->clients[i].source);
	tr2_source_close(sock->clients[i].source);
	close(sock->fds[i].fd);
	sock->nr--;
	sock->fds[i] = sock->fds[sock->nr];
	sock->clients[i] = sock->clients[sock->nr];
}

/* Return false if the client is gone. */
static bool read_client(struct tr2_socket *sock, size_t i)
{
	struct tr2_socket_client *client = &sock->clients[i];

	/* The second read mostly finds the end, which saves polling for it. */
	for (int reads = 0; reads < 2; reads++) {
		ssize_t len = recv(sock->fds[i].fd, sock->buf, READ_SIZE,
				   MSG_DONTWAIT);

		if (len < 0 && (errno == EAGAIN || errno == EINTR))
			break;
		if (len <= 0) {
			hang_up(sock, i);
			return false;
		}
		sock->buffered -= tr2_source_memory(client->source);
		tr2_source_feed(client->source, sock->buf, len);
		sock->buffered += tr2_source_memory(client->source);
	}
	client->heard_at = tr2_clock_ms();
	return true;
}

static void evict_quietest(struct tr2_socket *sock)
{
	size_t quietest = 1;

	for (size_t i = 2; i < sock->nr; i++)
		if (sock->clients[i].heard_at <
		    sock->clients[quietest].heard_at)
			quietest = i;
	shutdown(sock->fds[quietest].fd, SHUT_RD);
	if (read_client(sock, quietest))
		hang_up(sock, quietest);
	sock->evicted++;
}

static void limit_memory(struct tr2_socket *sock)
{
	while (sock->buffered > MAX_BUFFERED) {
		size_t largest = 1;

		for (size_t i = 2; i < sock->nr; i++)
			if (tr2_source_memory(sock->clients[i].source) >
			    tr2_source_memory(sock->clients[largest].source))
				largest = i;
		hang_up(sock, largest);
		sock->evicted++;
	}
}

static bool accept_client(struct tr2_socket *sock)
{
	struct pollfd fd = { .fd = accept(sock->fds[0].fd, NULL, NULL),
			     .events = POLLIN };

	if (fd.fd < 0) {
		if ((errno == EMFILE || errno == ENFILE) && sock->nr > 1)
			evict_quietest(sock);
		return false;
	}
	if (sock->nr == sock->max_nr)
		evict_quietest(sock);
	sock->fds[sock->nr] = fd;
	sock->clients[sock->nr].source = tr2_source_open(sock->reader,
							 sock->path);
	read_client(sock, sock->nr++);
	limit_memory(sock);
	return true;
}

static bool read_datagram(struct tr2_socket *sock)
{
	ssize_t len = recv(sock->fds[0].fd, sock->buf, READ_SIZE, MSG_DONTWAIT);

	if (len < 0)
		return false;
	tr2_source_feed(sock->clients[0].source, sock->buf, len);
	tr2_source_end_line(sock->clients[0].source);
	return true;
}

static void take_new(struct tr2_socket *sock, int limit)
{
	while (limit-- &&
	       (sock->datagram ? read_datagram(sock) : accept_client(sock)))
		; /* nothing */
}

void tr2_socket_read(struct tr2_socket *sock)
{
	for (size_t i = sock->nr - 1; i > 0; i--) {
		if (i >= sock->nr || !sock->fds[i].revents)
			continue;
		read_client(sock, i);
		limit_memory(sock);
	}
	if (sock->fds[0].revents)
		take_new(sock, NEW_PER_ROUND);
}

void tr2_socket_close(struct tr2_socket *sock)
{
	struct stat st;

	if (!sock->nr)
		return;
	if (!lstat(sock->path, &st) && st.st_ino == sock->st.st_ino &&
	    st.st_dev == sock->st.st_dev)
		unlink_or_warn(sock->path);

	/*
	 * From here on a writer gets an error, and so knows to keep its record.
	 */
	shutdown(sock->fds[0].fd, SHUT_RD);
	take_new(sock, 2 * BACKLOG);
	while (sock->nr > 1) {
		int reads = LAST_READS;

		shutdown(sock->fds[sock->nr - 1].fd, SHUT_RD);
		while (reads && read_client(sock, sock->nr - 1))
			reads--;
		if (!reads)
			hang_up(sock, sock->nr - 1);
	}
	if (sock->datagram)
		tr2_source_close(sock->clients[0].source);
	close(sock->fds[0].fd);
	sock->nr = 0;
	FREE_AND_NULL(sock->fds);
	FREE_AND_NULL(sock->clients);
	FREE_AND_NULL(sock->buf);
}

#endif
