#include "git-compat-util.h"
#include "trace2/export/escape.h"
#include "trace2/read/service.h"
#include "trace2/view/outline.h"
#include "trace2/view/page.h"

/* After this many bytes, a message mostly goes on with a name. */
#define MESSAGE_STEM 16

struct tr2_page *tr2_page_new(enum tr2_page_weight weight)
{
	struct tr2_page *page = xcalloc(1, sizeof(*page));

	tr2_rankings_init(&page->rankings);
	page->explanation.findings = (struct tr2_findings)TR2_FINDINGS_INIT;
	tr2_summary_init(&page->summary, 0);
	page->summary.without_data = true;
	strbuf_init(&page->changes, 0);
	page->weight = weight;
	tr2_profile_init(&page->profile, weight == TR2_PAGE_CPU);
	return page;
}

static void explain(struct tr2_page *page, const struct tr2_command *command,
		    struct tr2_clues *clues)
{
	struct tr2_explanation *explanation = &page->explanation;

	tr2_clues_find(clues, command, &page->history);
	tr2_findings_add(&explanation->findings, command, clues);
	tr2_ledger_add_account(clues->slow ? &explanation->slow : &explanation->quick,
			       &explanation->slow, command, &clues->account);
}

static void add_stacks(struct tr2_page *page, const struct tr2_command *command)
{
	/* The commands before this one would have weighed nothing by CPU time. */
	if (page->weight == TR2_PAGE_CPU_IF_KNOWN && !page->profile.by_cpu &&
	    command->cpu_us > 0) {
		tr2_profile_release(&page->profile);
		tr2_profile_init(&page->profile, true);
	}
	tr2_profile_add(&page->profile, command);
}

/*
 * The fewer there have been of its kind, the better a failure serves as an
 * example. So one crash is not crowded out by a thousand denied pushes.
 */
static int64_t score_failure(struct tr2_page *page, const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;
	const char *name = tr2_command_name(command);
	unsigned int hash = tr2_hash(name, strlen(name), command->outcome);

	for (const struct tr2_node *node = root; node; node = tr2_node_next(node, root)) {
		const char *message = node->errors ? node->errors->message : NULL;

		if (message)
			hash = tr2_hash(message, tr2_min(strlen(message), MESSAGE_STEM), hash);
	}
	return -page->failures_by_kind[hash % TR2_PAGE_FAILURE_KINDS]++;
}

static void offer(struct tr2_page *page, struct tr2_examples *examples, int64_t score,
		  const struct tr2_command *command, const struct tr2_clues *clues)
{
	struct strbuf *json = tr2_examples_offer(examples, &page->rankings.series,
						 command->root->node.start_us, score);

	if (!json)
		return;
	tr2_outline_write(json, command, clues, tr2_rankings_keys, TR2_RANKINGS_KEYS);
	tr2_escape_json_in_html(json, 0);
}

void tr2_page_add(struct tr2_page *page, const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;
	bool failed = tr2_outline_is_failure(command);
	struct tr2_clues clues;

	if (!page->summary.commands || root->start_us < page->start_us)
		page->start_us = root->start_us;
	page->end_us = tr2_max(page->end_us, root->end_us);

	if (!failed && tr2_service_refusal(command)) {
		page->refused++;
		failed = true;
	}

	explain(page, command, &clues);
	tr2_rankings_add(&page->rankings, command, &clues.account, failed);
	tr2_summary_add(&page->summary, command);
	add_stacks(page, command);
	offer(page, &page->slowest, command->busy_us, command, &clues);
	if (failed)
		offer(page, &page->failed, score_failure(page, command), command, &clues);
}

int tr2_page_finish(struct tr2_page *page)
{
	tr2_rankings_finish(&page->rankings);
	tr2_findings_finish(&page->explanation.findings);
	tr2_ledger_finish(&page->explanation.slow);
	tr2_ledger_finish(&page->explanation.quick);
	tr2_summary_finish(&page->summary);
	return tr2_profile_finish(&page->profile);
}

void tr2_page_free(struct tr2_page *page)
{
	tr2_rankings_release(&page->rankings);
	tr2_findings_release(&page->explanation.findings);
	tr2_ledger_release(&page->explanation.slow);
	tr2_ledger_release(&page->explanation.quick);
	tr2_clues_history_release(&page->history);
	tr2_summary_release(&page->summary);
	tr2_profile_release(&page->profile);
	tr2_examples_release(&page->slowest);
	tr2_examples_release(&page->failed);
	strbuf_release(&page->changes);
	free(page);
}
