#ifndef TR2_READ_CHUNKS_H
#define TR2_READ_CHUNKS_H

#include "list.h"
#include "strbuf.h"

/* Joins the continuation lines of records, which may come interleaved. */

struct tr2_json_token;

struct tr2_chunks {
	struct list_head partial; /* least recently continued first */
	size_t nr, bytes;

	/* Set by the caller. Beyond it, the oldest records are given up. */
	size_t max_bytes;

	/* Records that were given up, or of which a line was missing. */
	uint64_t lost;

	struct strbuf record;
};

void tr2_chunks_init(struct tr2_chunks *chunks, size_t max_bytes);

/* Give up all partial records. `chunks` can be used further. */
void tr2_chunks_clear(struct tr2_chunks *chunks);

/*
 * Take a parsed continuation line. Return 1 if that made a record whole,
 * which is then in `record` until the next call; 0 if not; and -1 if the
 * line is not a continuation line at all.
 */
int tr2_chunks_add(struct tr2_chunks *chunks,
		   const struct tr2_json_token *line);

#endif /* TR2_READ_CHUNKS_H */
