#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/read/facts.h"

/*
 * A server lists its refs for each client, and whoever receives commits checks
 * them against all the refs that it has. Both take time for every ref, even if
 * it is packed.
 */

static bool checks_connectivity(const struct tr2_node *node)
{
	return tr2_cause_is_named(node, "rev-list") &&
	       tr2_cause_sees_new_commits(node) &&
	       tr2_cause_has_argument(node->process->argv, "--all");
}

/* This spares most commands the rest of the questions. */
static bool may_list_refs(const struct tr2_node *node)
{
	static const char *const names[] = { "upload-pack", "receive-pack", "rev-list",
					     "fetch", "fetch-pack", "clone" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (tr2_cause_is_named(node, names[i]))
			return true;
	return false;
}

static int64_t refs_gone_through(const struct tr2_node *node)
{
	static const char *const data[] = { "ls-refs/refs", "upload-pack/refs",
					    "receive-pack/refs",
					    "rev-list/tips" };
	int64_t read = tr2_cause_fact(node, TRACE2_FACT_REFS_LOOSE) +
		       tr2_cause_fact(node, TRACE2_FACT_REFS_PACKED);
	int64_t nr = 0;

	for (size_t i = 0; i < ARRAY_SIZE(data); i++)
		nr = tr2_max(nr, tr2_cause_number(node, data[i]));

	/*
	 * Either number can be too large: hidden refs may be read and then
	 * dropped, and rev-list may be given a ref twice. So take the smaller,
	 * or the one that is known.
	 */
	return nr && read ? tr2_min(nr, read) : nr + read;
}

/*
 * Git runs for-each-ref for the refs of each alternate. To the check of a push,
 * which works in a quarantine, the repository itself is one too.
 */
static bool lists_for(const struct tr2_node *below, const struct tr2_node *node)
{
	return below->kind == TR2_NODE_PROCESS && below->parent &&
	       below->parent->process == node->process &&
	       tr2_cause_is_named(below, "for-each-ref") && below->process->git_dir &&
	       tr2_cause_has_argument(below->process->argv, "--format=%(objectname)");
}

static int64_t refs_listed_by(const struct tr2_node *lister)
{
	return tr2_max(tr2_cause_number(lister, "ref-filter/refs"), refs_gone_through(lister));
}

/* The for-each-ref of the lender with the most refs, if they are many; or NULL. */
static const struct tr2_node *busiest_lender(const struct tr2_node *node)
{
	const struct tr2_node *most = NULL;
	int64_t borrowed = 0;

	for (const struct tr2_node *below = node; below;
	     below = tr2_node_next(below, node)) {
		if (!lists_for(below, node) || tr2_cause_same_repo(below, node))
			continue;
		borrowed = tr2_sum(borrowed, refs_listed_by(below));
		if (!most || refs_listed_by(below) > refs_listed_by(most))
			most = below;
	}
	if (borrowed < TR2_CAUSE_MANY_REFS ||
	    borrowed < tr2_cause_fact(node, TRACE2_FACT_REFS_LOOSE) +
			       tr2_cause_fact(node, TRACE2_FACT_REFS_PACKED))
		return NULL;
	return most;
}

/* The time for reading loose refs is left out, since "loose-refs" has it. */
static int64_t find_cost(const struct tr2_node *node)
{
	static const char *const listing[] = { "serve/ls-refs",
					       "upload-pack/advertise",
					       "upload-pack/mark-refs",
					       "receive-pack/advertise", NULL };
	static const char *const check[] = { "rev-list/setup",
					     "rev-list/prepare-walk",
					     "rev-list/mark-edges", NULL };
	int64_t us;

	if (!may_list_refs(node) ||
	    (refs_gone_through(node) < TR2_CAUSE_MANY_REFS && !busiest_lender(node)))
		return 0;

	us = tr2_cause_work(node, checks_connectivity(node) ? check : listing) +
	     tr2_cause_listing_wait(node) -
	     tr2_cause_time(node, TRACE2_FACT_REFS_LOOSE_US, false);
	for (const struct tr2_node *below = node; below;
	     below = tr2_node_next(below, node))
		if (lists_for(below, node))
			us = tr2_sum(us, tr2_max(below->cpu_us, 0) -
						 tr2_cause_time(below, TRACE2_FACT_REFS_LOOSE_US, false));
	return us;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	const struct tr2_node *lender = busiest_lender(node);
	const struct tr2_node *lister = lender ? lender : node;
	const char *folder = tr2_facts_text(lister->process, TRACE2_FACT_REF_FOLDER);
	int64_t nr = lender ? refs_listed_by(lender) : refs_gone_through(node);

	strbuf_addf(out,
		    checks_connectivity(node) ?
			    _("checked new commits against %" PRId64 " refs") :
			    _("listed %" PRId64 " refs"),
		    nr);
	if (lender) {
		strbuf_addstr(out, _(" of its "));
		tr2_cause_add_traced(out, _("alternate "), lender->process->git_dir);
	}
	if (!folder)
		return;
	strbuf_addf(out, _(", about %" PRId64 " of them "),
		    tr2_min(tr2_cause_fact(lister, TRACE2_FACT_REF_FOLDER_REFS), nr));
	tr2_cause_add_traced(out, _("in "), folder);
}

/* The command that the refs were gone through for. Each has its own cure. */
static const char *find_subject(const struct tr2_node *node)
{
	static const char *const server[] = { "receive-pack", NULL };

	if (busiest_lender(node))
		return "alternates";
	if (tr2_cause_is_named(node, "upload-pack"))
		return "upload-pack";
	return tr2_cause_within(node, server) ? "receive-pack" : "fetch";
}

/* The folder with most of the refs, unless it is one that everybody needs. */
static const char *spare_folder(const struct tr2_node *node)
{
	static const char *const needed[] = { "refs/heads/", "refs/tags/",
					      "refs/namespaces/",
					      "refs/remotes/" };
	const char *folder = tr2_facts_text(node->process,
					    TRACE2_FACT_REF_FOLDER);

	if (!folder || !starts_with(folder, "refs/") ||
	    !tr2_cure_is_plain(folder) ||
	    tr2_cause_fact(node, TRACE2_FACT_REF_FOLDER_REFS) <
		    refs_gone_through(node) / 2)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!strcmp(folder, needed[i]))
			return NULL;
	return folder;
}

static void advise_on_lender(struct strbuf *out, const struct tr2_node *node)
{
	if (tr2_gitaly_owns(node, tr2_cure_repo(node))) {
		tr2_cure_comment(out, _("Set core.alternateRefsPrefixes to a few refs in the config of Gitaly.\n"
					"A transfer may then carry objects that the pool already has."));
		return;
	}
	tr2_cure_comment(out, _("With this, a transfer may carry objects that the lender already has:"));
	tr2_cure_advice(out, node);
	strbuf_addf(out, "config core.alternateRefsPrefixes %s",
		    tr2_cause_fact_is(busiest_lender(node), TRACE2_FACT_REF_FOLDER, "refs/heads/") ?
			    "'refs/heads/main refs/heads/master'" :
			    "refs/heads/");
}

/*
 * All of this is advice, since whatever makes the refs fewer takes them away
 * from somebody. fetch.hideRefs is not offered at all: a fetch that still asks
 * for the hidden refs then has to walk the history of each.
 */
static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	const char *subject = find_subject(node);
	const char *folder = spare_folder(node);

	if (!strcmp(subject, "alternates")) {
		advise_on_lender(out, node);
	} else if (!folder) {
		tr2_cure_comment(
			out,
			_("Have clients ask for fewer refs, with protocol v2. Or delete old\n"
			  "refs; but gc then drops their objects, which a fork may need."));
	} else if (!strcmp(subject, "fetch")) {
		tr2_cure_comment(
			out,
			_("If nobody needs %s here, leave it out of the refspec\n"
			  "in remote.<name>.fetch. Those refs are then no longer updated."),
			folder);
	} else if (tr2_gitaly_owns(node, tr2_cure_repo(node))) {
		tr2_cure_comment(
			out,
			_("Gitaly decides which refs are hidden, and GitLab and its runners need\n"
			  "some of %s. Have GitLab delete those that are stale."),
			folder);
	} else if (!strcmp(subject, "upload-pack")) {
		tr2_cure_comment(
			out,
			_("Only if nobody fetches these refs, as that would then fail:"));
		tr2_cure_advice(out, node);
		strbuf_addf(out, "config --add uploadpack.hideRefs %s", folder);
	} else {
		tr2_cure_comment(
			out,
			_("Only if nobody pushes to these refs, as that would then be refused.\n"
			  "The server itself may: Gitea does, to open a pull request."));
		tr2_cure_advice(out, node);
		strbuf_addf(out, "config --add receive.hideRefs %s", folder);

		/*
		 * A push is checked in a quarantine that has the repository as
		 * its alternate. The hidden refs would come back as those of
		 * that alternate.
		 */
		tr2_cure_comment(
			out,
			_("With this too, a push may send objects that a lender already has:"));
		tr2_cure_advice(out, node);
		strbuf_addstr(out,
			      "config core.alternateRefsPrefixes refs/heads/");
	}
}

const struct tr2_cause tr2_cause_many_refs = {
	.name = "many-refs",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = find_subject,
};
