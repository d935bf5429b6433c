#ifndef TR2_COLLECT_SPOOL_H
#define TR2_COLLECT_SPOOL_H

#include "string-list.h"
#include "strmap.h"

/*
 * Feeds a reader from a folder that Git writes traces to.
 *
 * A file is read once, when its writer is done with it, and is removed when
 * its command has been handled. There is thus no state to keep: whatever is
 * in the folder after a crash is still to do. Files that are not named as Git
 * names them are never touched.
 */

struct tr2_command;
struct tr2_reader;
struct tr2_source;
struct tr2_spool_held;

struct tr2_spool {
	const char *path;
	struct tr2_reader *reader;

	/* The folder holds status files; take those of dead processes. */
	bool live;

	/* How long a file that has no proper end must have been left alone. */
	int64_t patience_ms;

	/* The same for an event log that has one, but may yet go on. */
	int64_t settle_ms;

	/* Times that a file could not be read or removed. */
	uint64_t errors;

	/* private */
	struct strmap held;
	size_t nr_left; /* of those held, for the next run */
	DIR *dir;
	struct string_list unread;
	struct tr2_spool_file {
		struct tr2_source *source; /* NULL between files */
		struct tr2_spool_held *held;
		char *name;
		int fd;
		bool understood, handled;
	} file;
};

/* Report an error and return -1, or 0. */
int tr2_spool_open(struct tr2_spool *spool);

/*
 * Do a bounded part of one pass over the folder. Return true if more is left.
 */
bool tr2_spool_step(struct tr2_spool *spool);

/*
 * Remove the files of a command or, if it could not be `stored`, leave them
 * for the next run.
 */
void tr2_spool_handled(struct tr2_spool *spool,
		       const struct tr2_command *command, bool stored);

/* Flush the reader, and remove the files that gave no command. */
void tr2_spool_close(struct tr2_spool *spool);

#endif /* TR2_COLLECT_SPOOL_H */
