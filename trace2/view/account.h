#ifndef TR2_VIEW_ACCOUNT_H
#define TR2_VIEW_ACCOUNT_H

#include "trace2/analyze/findings.h"
#include "trace2/analyze/ledger.h"

/* The account, as a part of what "explain" writes. Both must be finished. */

struct json_writer;

void tr2_account_json(struct json_writer *jw, const char *key,
		      const struct tr2_ledger *ledger,
		      const struct tr2_findings *findings);

/*
 * The largest activities, in at most `max_lines` lines. Only the first
 * `nr_findings` are pointed to, since the others are not shown.
 */
void tr2_account_text(struct strbuf *out, const struct tr2_ledger *ledger,
		      const struct tr2_findings *findings, size_t nr_findings,
		      size_t max_lines);

/* A line for the time of a person, if there was any to speak of. */
void tr2_account_person_text(struct strbuf *out, const struct tr2_ledger *ledger);

size_t tr2_account_count_lines(const struct strbuf *text);

#endif /* TR2_VIEW_ACCOUNT_H */
