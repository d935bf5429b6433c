#ifndef TR2_VIEW_CHANGES_H
#define TR2_VIEW_CHANGES_H

#include "trace2/analyze/changes/changes.h"

/*
 * "What changed", on one screen or as JSON. analyze/changes/comparison.h shows
 * how to get the changes.
 */

struct json_writer;

/* At most 25 lines. */
void tr2_changes_text(struct strbuf *out, const struct tr2_changes *changes);

/* Add the same as members to the object that is open; see git-trace2(1). */
void tr2_changes_json(struct json_writer *jw, const struct tr2_changes *changes);

/* Either of them; the JSON as one line. */
void tr2_changes_write(struct strbuf *out, const struct tr2_changes *changes, bool json);

#endif /* TR2_VIEW_CHANGES_H */
