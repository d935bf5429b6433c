#ifndef TR2_READ_ENVELOPE_H
#define TR2_READ_ENVELOPE_H

#include "strbuf.h"

/*
 * Takes the lines of a trace out of another program's JSON.
 *
 * Every log shipper has its own keys and its own nesting, so this goes by what
 * a value looks like, wherever it is: an object that is an event or a record,
 * or a string that holds such lines.
 */

struct tr2_json_token;

struct tr2_envelope {
	/* A long line that is coming in pieces, and the key that they have. */
	struct strbuf pieces, key;
};

#define TR2_ENVELOPE_INIT                                 \
	{                                                 \
		.pieces = STRBUF_INIT, .key = STRBUF_INIT \
	}

/*
 * Append the lines in `object` to `out`, each ended by LF. Return false if it
 * has nothing of a trace. Pieces are joined up to about `max_line` bytes.
 */
bool tr2_envelope_open(struct tr2_envelope *envelope, struct strbuf *out,
		       const struct tr2_json_token *object, size_t max_line);

/* Append a line whose last piece has not come, and free all memory. */
void tr2_envelope_finish(struct tr2_envelope *envelope, struct strbuf *out);

#endif /* TR2_READ_ENVELOPE_H */
