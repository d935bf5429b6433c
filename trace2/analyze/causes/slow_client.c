#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/read/facts.h"

/*
 * Git waited for whoever is at the other end to send, or to read what it wrote.
 */

/*
 * Whether the process reads from, or writes to, the caller of the whole
 * command. That holds for the outermost process, and for a server that was
 * handed its connection, as upload-pack is by git-daemon. It does not hold for
 * pack-objects below upload-pack: that one waits for another Git.
 */
static bool is_next_to_client(const struct tr2_node *node, bool writing)
{
	static const char *const relays[] = { "daemon", "shell", "http-backend",
					      "receive-pack" };
	static const char *const servers[] = { "upload-pack", "receive-pack",
					       "upload-archive" };
	bool fits = !writing && (!strcmp(node->name, "index-pack") ||
				 !strcmp(node->name, "unpack-objects"));

	for (size_t i = 0; i < ARRAY_SIZE(servers); i++)
		fits |= !strcmp(node->name, servers[i]);
	for (const struct tr2_node *up = node->parent; up; up = up->parent) {
		bool relayed = up->kind != TR2_NODE_PROCESS ||
			       up->process->end == TR2_END_EXEC ||
			       !strcmp(up->name, node->name);

		for (size_t i = 0; i < ARRAY_SIZE(relays); i++)
			relayed |= !strcmp(up->name, relays[i]);
		if (!fits || !relayed || (up->spawn && up->spawn->is_hook))
			return false;
	}
	return true;
}

/* A helper that sits idle between requests is not held up by its client. */
static int64_t client_input(const struct tr2_node *node)
{
	int64_t idle = node->wall_us - node->process->busy_us;

	if (!is_next_to_client(node, false))
		return 0;
	return tr2_max(
		tr2_cause_waited(node, TR2_STATE_INPUT, "wait/input") - idle, 0);
}

static int64_t client_output(const struct tr2_node *node)
{
	return is_next_to_client(node, true) ?
		       tr2_cause_waited(node, TR2_STATE_OUTPUT, "wait/output") :
		       0;
}

static int64_t find_cost(const struct tr2_node *node)
{
	return client_input(node) + client_output(node) - tr2_cause_listing_wait(node);
}

/* Git compresses a zip file itself. For all else Gitaly asks it for a tar. */
static bool is_gitaly_archive(const struct tr2_node *node)
{
	return tr2_cause_is_named(node, "archive") && tr2_gitaly_runs(node) &&
	       tr2_cause_has_argument(node->process->argv, "tar");
}

static const char *what_for(const struct tr2_node *node)
{
	if (client_input(node) > client_output(node))
		return _("for its client to send");
	return is_gitaly_archive(node) ? _("for Gitaly to compress and send") :
					 _("for its client to read");
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	int64_t bytes = tr2_facts_number(node->process, TRACE2_FACT_BYTES);
	const char *agent = tr2_facts_text(node->process, TRACE2_FACT_AGENT);

	tr2_cause_add_wait(out, what_for(node), find_cost(node), node);
	if (bytes)
		strbuf_addf(out, _(" %" PRId64 " bytes"), bytes);
	if (agent) {
		tr2_cause_add_traced(out, " (", agent);
		strbuf_addch(out, ')');
	}
}

/* Only a fetch or a push passes through Gitaly as it is. */
static const char *advice(const struct tr2_node *node)
{
	static const char *const transfers[] = { "upload-pack", "receive-pack",
						 "upload-archive", NULL };

	if (!tr2_gitaly_runs(node) || tr2_cause_within(node, transfers))
		return _("Git was ready. Look at the client, the network and any proxy.");
	if (is_gitaly_archive(node))
		return _("Gitaly compresses tar.gz and tar.bz2 itself, on one core, and Git waits for\n"
			 "that. Only for a plain tar, or a much longer wait, look at the client.");
	return _("Git was ready, and waited for Gitaly, which works on the output and passes\n"
		 "it on. Look at the load on Gitaly, and at the caller of the RPC.");
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cure_comment(out, "%s", advice(node));
}

const struct tr2_cause tr2_cause_slow_client = {
	.name = "slow-client",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_WAIT,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.overlaps = true,
};
