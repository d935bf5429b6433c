#ifndef TR2_VIEW_EXPLAIN_H
#define TR2_VIEW_EXPLAIN_H

#include "trace2/analyze/findings.h"
#include "trace2/analyze/ledger.h"

struct tr2_explanation {
	struct tr2_findings findings;

	/* The accounts of the slow commands and of persons; and of the others. */
	struct tr2_ledger slow, quick;
};

/* With a `limit` of 0, the text has as many findings as fit on a screen. */
void tr2_explain_write(struct strbuf *out,
		       const struct tr2_explanation *explanation, size_t limit,
		       bool json);

#endif /* TR2_VIEW_EXPLAIN_H */
