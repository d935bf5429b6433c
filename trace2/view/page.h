#ifndef TR2_VIEW_PAGE_H
#define TR2_VIEW_PAGE_H

#include "trace2/analyze/profile.h"
#include "trace2/analyze/rankings.h"
#include "trace2/analyze/summary.h"
#include "trace2/view/examples.h"
#include "trace2/view/explain.h"

/*
 * Any number of commands as one file of HTML, which needs nothing else.
 *
 * page.c gathers, in one pass, what "top", "explain", "report" and "flamegraph"
 * would. page_html.c puts their JSON into a document, beside the script and the
 * style from web/page/, which do all the layout in the browser.
 */

/* Failures are counted by their kind in this many slots. */
#define TR2_PAGE_FAILURE_KINDS 1024

enum tr2_page_weight {
	TR2_PAGE_CPU_IF_KNOWN,
	TR2_PAGE_CPU,
	TR2_PAGE_WALL,
};

struct tr2_page {
	/* The caller may set these at any time before the page is written. */
	struct strbuf changes; /* the JSON of "diff --brief", or empty */
	uint64_t filtered_out, problems, evicted;

	/* Private. */
	struct tr2_rankings rankings;
	struct tr2_explanation explanation;
	struct tr2_clues_history history;
	struct tr2_summary summary;
	struct tr2_profile profile;
	enum tr2_page_weight weight;
	struct tr2_examples slowest, failed;
	int64_t failures_by_kind[TR2_PAGE_FAILURE_KINDS];
	int64_t refused; /* they count among the failed, though Git has ended well */
	int64_t start_us, end_us;
};

struct tr2_page *tr2_page_new(enum tr2_page_weight weight);
void tr2_page_add(struct tr2_page *page, const struct tr2_command *command);

/* After the last command. Return 0, or the result of error(). */
int tr2_page_finish(struct tr2_page *page);

/* Once, for a finished page. */
void tr2_page_write(struct strbuf *out, struct tr2_page *page);

void tr2_page_free(struct tr2_page *page);

#endif /* TR2_VIEW_PAGE_H */
