#ifndef TR2_VIEW_CHANGE_WORDS_H
#define TR2_VIEW_CHANGE_WORDS_H

#include "trace2/analyze/changes/change.h"

/*
 * Puts a change into words. Traced text in them is cut to a sane length, and has
 * its control characters spelled out, so each is one line.
 */

/* Where, and what: "/srv/git/a.git: the commit-graph is gone". */
void tr2_change_words_headline(struct strbuf *out, const struct tr2_changes *changes,
			       const struct tr2_change_entry *change);

/* Its figures, as a sentence. */
void tr2_change_words_detail(struct strbuf *out, const struct tr2_changes *changes,
			     const struct tr2_change_entry *change);

/* Traced text. */
void tr2_change_words_name(struct strbuf *out, const char *name);

/* Like "90 s", "12 min" or "24 h". */
void tr2_change_words_length(struct strbuf *out, double us);

/* Like "12.3 ms", whatever the sign. */
void tr2_change_words_time(struct strbuf *out, double us);

/* Whether this caller is worth naming. */
bool tr2_change_words_names_caller(const struct tr2_change_entry *change, size_t index);

/* The share of the further or missing requests that a caller has, from 0 to 1. */
double tr2_change_words_caller_share(const struct tr2_change_entry *change, size_t index);

/* The change that has the figures for one request: itself, its effect, or NULL. */
const struct tr2_change_entry *tr2_change_words_figures(const struct tr2_change_entry *change);

#endif /* TR2_VIEW_CHANGE_WORDS_H */
