#ifndef TR2_READ_READER_H
#define TR2_READ_READER_H

#include "trace2/read/model.h"

/*
 * Turns tree records and event logs, from any number of sources at once,
 * into whole commands, in bounded memory.
 *
 * Nothing marks the end of a command: a hook may leave a Git process behind
 * that reports after all others. So a command that looks complete lingers
 * for a while, and one that lacks an ancestor or the end of a process waits
 * for longer. When memory or patience runs out, a command is handed over as
 * it is, and what comes later forms a command of its own.
 *
 * The reader neither prints nor exits.
 */
struct tr2_reader;

/* One stream of lines: a file, a connection, or a socket's datagrams. */
struct tr2_source;

struct tr2_json_token;
struct tr2_plain_log;
struct tr2_proc;

#define TR2_READ_MAX_LINE	(8 * 1024 * 1024)
#define TR2_READ_MAX_SID_PARTS	128
#define TR2_READ_DEFAULT_MEMORY (40 * 1024 * 1024)

struct tr2_reader_options {
	/* `command` is freed when this returns. Do not call the reader. */
	void (*command_fn)(const struct tr2_command *command, void *data);

	/*
	 * Optional: input was skipped. `line` is 0 if `message` is about
	 * the source as a whole.
	 */
	void (*problem_fn)(const char *source, uint64_t line,
			   const char *message, void *data);

	/* Optional: called now and then by tr2_reader_read_path(). */
	void (*progress_fn)(uint64_t bytes, void *data);

	/*
	 * Optional: whether the process that was there `ago_us` ago, and whose
	 * status file would be `name`, is yet to report. Patience with it never
	 * runs out.
	 */
	bool (*is_running_fn)(const char *name, int64_t pid, int64_t ago_us,
			      void *data);

	/*
	 * Optional: whether a process of this Git command and with this
	 * correlation id is running, which had started by `time_us`. If it may
	 * be the other half of a command (see handoff.h), that waits for it.
	 */
	bool (*is_serving_fn)(const char *correlation_id, const char *command,
			      int64_t time_us, void *data);

	/*
	 * Optional: what the log of the server says of a command, or NULL. It is
	 * asked before the processes are judged, and the answer must last until
	 * `command_fn` has returned.
	 */
	const struct tr2_request *(*request_fn)(const struct tr2_command *command,
						void *data);

	/*
	 * Optional: whether the server has yet to log the request with this id,
	 * which `root` served. tr2_reader_tick() holds the command for so long.
	 * `until_ms` is kept with the command for this function, and starts as 0.
	 */
	bool (*awaits_request_fn)(const char *correlation_id,
				  const struct tr2_process *root,
				  uint64_t *until_ms, void *data);

	/*
	 * Optional: the input is another program's log, and no trace. This gets
	 * each JSON object in it, which lasts until it returns.
	 */
	void (*object_fn)(const struct tr2_json_token *object, void *data);

	/*
	 * Optional: a file had no trace, but the lines of GIT_TRACE or the like.
	 * Without this, that is a problem.
	 */
	void (*plain_log_fn)(const char *source, const struct tr2_plain_log *log,
			     void *data);

	void *data;

	/* Each connection of git-daemon is a command, even if that has ended. */
	bool connections_apart;

	/* For commands that are held back; 0 for the default. */
	size_t max_memory;

	/* For the unfinished line of each source; 0 for TR2_READ_MAX_LINE. */
	size_t max_line;
};

struct tr2_reader_stats {
	uint64_t bytes;
	uint64_t records, events; /* that were understood */
	uint64_t bad_lines; /* damaged, too long, or of a newer format */
	uint64_t newer_lines; /* just the last of those */
	uint64_t bad_sources; /* cut short, or not a trace at all */
	uint64_t other_lines; /* text between the lines of a trace */
	uint64_t duplicates; /* processes that were reported twice */
	uint64_t commands; /* handed over */

	/* Commands handed over while still waiting, for lack of ... */
	uint64_t evicted; /* ... memory */
	uint64_t expired; /* ... time */

	size_t memory; /* held now, not counting unfinished lines */
};

struct tr2_reader *tr2_reader_new(const struct tr2_reader_options *options);

/* Hand over all commands that are held. The reader can be used further. */
void tr2_reader_flush(struct tr2_reader *reader);

/* Flush and free. Close all sources first. */
void tr2_reader_free(struct tr2_reader *reader);

const struct tr2_reader_stats *tr2_reader_stats(const struct tr2_reader *reader);

/*
 * Tell the reader the time, on any clock that does not go back. It hands
 * over the complete commands that have had no input for `linger`, and the
 * others that have had none for `patience`. Input counts as having arrived
 * at the `now` of the call before it, so call this before the first.
 */
void tr2_reader_tick(struct tr2_reader *reader, uint64_t now, uint64_t linger,
		     uint64_t patience);

/*
 * Read a file, all files below a folder, or standard input for "-". These
 * may be compressed with gzip, be in UTF-16, or be logs for people. Return
 * -1 if something could not be opened or read, after telling `problem_fn`.
 */
int tr2_reader_read_path(struct tr2_reader *reader, const char *path);

/*
 * The same for several. Logs that are too long to be held are read oldest
 * first, so that a command which spans a rotation stays whole.
 */
int tr2_reader_read_paths(struct tr2_reader *reader, size_t nr,
			  const char **paths);

/* The same for a file that is open. */
int tr2_reader_read_fd(struct tr2_reader *reader, int fd, const char *name);

/* `name` is copied, and is used in messages. */
struct tr2_source *tr2_source_open(struct tr2_reader *reader, const char *name);

/*
 * The source is the status file of a dead process, which was `seen` alive;
 * with `shortly_before`, so shortly before it died that its times are right.
 */
void tr2_source_witness(struct tr2_source *source, const struct tr2_proc *seen,
			bool shortly_before);

/* Take the next bytes, which may end anywhere in a line. */
void tr2_source_feed(struct tr2_source *source, const char *bytes, size_t len);

/* End the current line, as the end of a datagram does. */
void tr2_source_end_line(struct tr2_source *source);

/* The memory that the unfinished line takes. */
size_t tr2_source_memory(const struct tr2_source *source);

/* End the current line, and free the source. */
void tr2_source_close(struct tr2_source *source);

#endif /* TR2_READ_READER_H */
