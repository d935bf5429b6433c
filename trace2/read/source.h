#ifndef TR2_READ_SOURCE_H
#define TR2_READ_SOURCE_H

#include "trace2/read/chunks.h"
#include "trace2/read/envelope.h"
#include "trace2/read/event.h"
#include "trace2/read/json.h"
#include "trace2/read/plain_log.h"
#include "trace2/read/proc.h"
#include "trace2/read/stitch.h"

/* What reader.c, which takes bytes, shares with the files that get them. */

struct tr2_reader {
	struct tr2_stitcher stitcher;
	struct tr2_json json;
	struct tr2_event event;
	struct tr2_chunks chunks;
	struct tr2_perf_log *perf_log;
	char *buffer; /* for reader_files.c */
	bool in_folder; /* where not every file need be a trace */
};

enum tr2_content {
	TR2_CONTENT_NONE,
	TR2_CONTENT_TEXT,
	TR2_CONTENT_TRACE,
};

struct tr2_source {
	struct tr2_reader *reader;
	uint64_t line;
	enum tr2_content content; /* the most telling that was seen */

	/* The start of a line whose end has not come. */
	struct strbuf partial;
	bool overlong;

	/* An object that a tool has spread over lines, and its indentation. */
	struct strbuf spread;
	size_t indent;

	/* Other programs' JSON around the lines, and how many layers are open. */
	struct tr2_envelope envelope;
	unsigned layers;

	/* NULL unless tr2_source_allow_perf_log() was called. */
	struct tr2_perf_log *perf_log;
	struct tr2_plain_log plain_log; /* filled only then, too */

	bool locked; /* as the status file of a running process is */
	struct tr2_proc seen;
	bool seen_to_end;
	char name[FLEX_ARRAY];
};

/* Tell of a source that cannot be read to its end. */
void tr2_reader_fail(struct tr2_reader *reader, const char *name,
		     const char *message);

/*
 * Look for the lines of a perf log in this source too. Those depend on the ones
 * before, so it must be finished before the next such source is begun.
 */
void tr2_source_allow_perf_log(struct tr2_source *source);

/* Take all that is held back for the sake of a line that may follow. */
void tr2_source_finish(struct tr2_source *source);

/* About when a log begins, going by the sids in it, or 0. Moves the offset. */
int64_t tr2_reader_peek_time(struct tr2_reader *reader, int fd);

#endif /* TR2_READ_SOURCE_H */
