#ifndef TR2_COLLECT_SOCKET_H
#define TR2_COLLECT_SOCKET_H

/*
 * Feeds a reader from a Unix socket. No client is ever waited for, and both
 * their number and the memory for their unfinished lines are bounded.
 */

struct tr2_reader;
struct tr2_socket_client;

struct tr2_socket {
	const char *path;
	bool datagram;
	struct tr2_reader *reader;

	/* What to poll: the socket itself, then one for each client. */
	struct pollfd *fds;
	size_t nr;

	/* Clients that were disconnected to make room for others. */
	uint64_t evicted;

	/* private */
	struct tr2_socket_client *clients;
	size_t max_nr, buffered;
	struct stat st;
	char *buf;
};

/*
 * Listen at `path`, replacing a socket that nobody listens at any more.
 * Report an error and return -1, or 0.
 */
int tr2_socket_open(struct tr2_socket *sock, mode_t mode);

/* Read what `fds[].revents` says is there, a fair share from each. */
void tr2_socket_read(struct tr2_socket *sock);

/* Remove the socket, read what has already been sent, and hang up. */
void tr2_socket_close(struct tr2_socket *sock);

#endif /* TR2_COLLECT_SOCKET_H */
