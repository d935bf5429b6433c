#ifndef TRACE2_COLLECT_H
#define TRACE2_COLLECT_H

#include "trace2/collect/keep.h"
#include "trace2/collect/rotate.h"
#include "trace2/export/export.h"

/* The loop of "git trace2 collect": one thread that never waits for a peer. */

struct tr2_sender;

/* Any path may be NULL. */
struct tr2_collect_options {
	const char *stream_path, *datagram_path;
	mode_t socket_mode;
	const char *spool_path, *live_path;

	/* Stop after one pass over the folders. */
	int once;

	/* How long a command waits for processes that have not reported. */
	int64_t wait_ms;

	const char *metrics_path;
	int64_t metrics_interval_ms;

	/* A line of fields for every command. */
	struct tr2_rotated_file log;

	/* Which commands go to `output`, in `format`, and to `sender`. */
	struct tr2_keep_rules keep;
	struct tr2_rotated_file output;
	const struct tr2_format *format;
	struct tr2_sender *sender;

	struct tr2_export_options export;
};

/* Run until SIGTERM or SIGINT. Return 0, or -1 after reporting an error. */
int tr2_collect(struct tr2_collect_options *options);

#endif /* TRACE2_COLLECT_H */
