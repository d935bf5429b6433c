#ifndef TR2_TREE_SINK_H
#define TR2_TREE_SINK_H

#include "trace2/tr2_sysenv.h"

/*
 * Where records go. The destinations are those of tr2_dst, which does not do
 * for a target that is always on and writes last of all:
 *
 * - tr2_dst waits for its reader without end. Here a record is dropped at a
 *   deadline.
 *
 * - tr2_dst writes to a descriptor by its number. By the time a process ends,
 *   that may be the number of a pack or of index.lock. Here it is checked at
 *   the start, and only a private duplicate is ever written to.
 *
 * - A record is too long for a pipe or a socket to keep whole. Here it is
 *   split into continuation lines.
 */

enum tr2_sink_kind {
	TR2_SINK_NONE,
	TR2_SINK_BROKEN, /* records are wanted, but cannot be written */
	TR2_SINK_OPEN, /* `fd` */
	/*
	 * `fd` is the file that was at `path`. If the log has been rotated since,
	 * the record goes to the new one, unless we may not open that.
	 */
	TR2_SINK_FILE,

	/*
	 * These are opened at `path` for each record. `fd` is a spare, to
	 * give up if Git has used all other descriptors.
	 */
	TR2_SINK_DIRECTORY,
	TR2_SINK_FIFO,
	TR2_SINK_SOCKET,
	TR2_SINK_STREAM,
	TR2_SINK_DATAGRAM,
};

#define TR2_SINK_APPEND \
	(O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

struct tr2_sink {
	enum tr2_sink_kind kind;
	enum tr2_sysenv_variable setting;
	unsigned int timeout_ms;
	const char *sid; /* may be NULL */
	const char *path;
	int fd;
	int inherited_fd; /* what `fd` is a duplicate of, or -1 */
	dev_t dev;
	ino_t ino;
};

/*
 * Set up from the value of `setting`, before Git opens anything or starts a
 * thread.
 */
void tr2_sink_open(struct tr2_sink *sink, enum tr2_sysenv_variable setting);
void tr2_sink_close(struct tr2_sink *sink);

/* The process lets go of its standard error, whose reader may wait for EOF. */
void tr2_sink_release_stderr(struct tr2_sink *sink);

/* Move a descriptor out of the range that a setting can name; close on exec. */
int tr2_sink_hide_fd(int fd);

/*
 * Write one record, which ends in LF, and is the only one called `name`.
 * Return -1 with errno set if it was dropped.
 *
 * All signals must be blocked. May be called from a signal handler.
 */
int tr2_sink_write(struct tr2_sink *sink, const char *name,
		   const char *record, size_t len);

/* Whether a file may grow to `size` without earning us a SIGXFSZ. */
bool tr2_sink_size_allowed(uintmax_t size);

#endif /* TR2_TREE_SINK_H */
