#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/read/facts.h"

/*
 * Clients ask for the very same pack again and again, as the jobs of a build
 * farm do, and the server builds it anew each time.
 */

/* A request is forgotten after this long, or when another takes its slot. */
#define REQUEST_SLOTS	  16384
#define REQUEST_MEMORY_US (INT64_C(3600) * 1000000)

/* A second time may be just a retry. */
#define MANY_REPEATS 3

struct seen_request {
	unsigned int hash, count;
	int64_t time_us;
};

/* The time that went into building its pack; 0 if that came from a cache. */
static int64_t packing_us(const struct tr2_node *server)
{
	for (const struct tr2_node *node = server; node;
	     node = tr2_node_next(node, server))
		if (node->kind == TR2_NODE_PROCESS &&
		    !strcmp(node->name, "pack-objects"))
			return node->cpu_us < 0 ? node->wall_us : node->cpu_us;
	return 0;
}

/*
 * A request is its repository and its fingerprint. One hash of the two picks a
 * slot, and another tells whether the slot holds this very request.
 */
static int64_t recall(const struct tr2_node *node, void *memory)
{
	const char *print = tr2_facts_text(node->process,
					   TRACE2_FACT_FINGERPRINT);
	const char *repo = node->process->repo ? node->process->repo : "";
	int64_t us = print ? packing_us(node) : 0;
	struct seen_request *request = memory;
	unsigned int hash;

	if (!us)
		return 0;
	hash = tr2_hash(repo, strlen(repo), 0);
	request += tr2_hash(print, strlen(print), hash) % REQUEST_SLOTS;
	hash = tr2_hash(print, strlen(print), ~hash);
	if (request->hash != hash ||
	    imaxabs(node->start_us - request->time_us) > REQUEST_MEMORY_US)
		*request = (struct seen_request){ .hash = hash };
	request->time_us = node->start_us;
	if (request->count < MANY_REPEATS)
		request->count++;
	return request->count == MANY_REPEATS ? us : 0;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addstr(out, _("built the same pack again:"));
	if (tr2_cause_fact(node, TRACE2_FACT_BYTES))
		strbuf_addf(out, _(" %" PRId64 " bytes,"),
			    tr2_cause_fact(node, TRACE2_FACT_BYTES));
	strbuf_addch(out, ' ');
	tr2_cause_add_traced(out, _("fingerprint "),
			     tr2_facts_text(node->process,
					    TRACE2_FACT_FINGERPRINT));
}

const struct tr2_cause tr2_cause_repeated_request = {
	.name = "repeated-request",
	.scope = TR2_CAUSE_HISTORY,
	.per_repo = true,
	.adds_up = true,
	.evidence = add_evidence,
	.cure = tr2_cure_advise_cache,
	.recall = recall,
	.memory_size = REQUEST_SLOTS * sizeof(struct seen_request),
};
