#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/analyze/housekeeping.h"
#include "trace2/analyze/unused.h"
#include "trace2/analyze/upkeep.h"
#include "trace2/read/facts.h"

/* A process notes only what it comes across, and an event log has no facts. */
enum answer {
	UNKNOWN,
	NO,
	YES,
};

/* What decides how a repository may be repacked. */
struct store {
	const char *path; /* may be NULL */
	enum answer shallow, partial, grafts, borrows, has_bitmap;

	/* The path is only the folder above one with objects in it. */
	bool is_guess;
};

static enum answer answer_of(const struct tr2_process *process,
			     enum trace2_fact fact)
{
	const char *text = tr2_facts_text(process, fact);

	/* In older records, this option hides that the repository is shallow. */
	if (fact == TRACE2_FACT_SHALLOW &&
	    tr2_cause_has_argument(process->argv, "--shallow-file"))
		return UNKNOWN;
	if (text && !strcmp(text, "yes"))
		return YES;
	return text && !strcmp(text, "no") ? NO : UNKNOWN;
}

/* Ask the process and those above it in its repository. Any "yes" decides. */
static enum answer ask(const struct tr2_node *node, enum trace2_fact fact)
{
	enum answer answer = UNKNOWN;

	for (const struct tr2_node *up = node; up && answer != YES;
	     up = up->parent)
		if (up->kind == TR2_NODE_PROCESS &&
		    tr2_cause_same_repo(up, node) &&
		    answer_of(up->process, fact) != UNKNOWN)
			answer = answer_of(up->process, fact);
	return answer;
}

/* Git looked for a bitmap, also in all alternates, and found none. */
static bool found_no_bitmap(const struct tr2_node *node)
{
	const struct tr2_datum *why = tr2_cause_datum(node, "bitmap/not-used");

	return ask(node, TRACE2_FACT_BITMAP) == NO ||
	       (why && why->text && !strcmp(why->text, "no-bitmap"));
}

/* Git does not even look for a commit-graph if there are grafts. */
static enum answer has_grafts(const struct tr2_node *node)
{
	return ask(node, TRACE2_FACT_COMMIT_GRAPH) == UNKNOWN ? UNKNOWN : NO;
}

/* Begin a test that skips the rest of the line if it prints something. */
static void add_unless(struct strbuf *out, const struct store *store,
		       const char *test)
{
	tr2_cure_add_git(out, store->path);
	strbuf_addf(out, "%s || ", test);
}

/* The same for a test of the shell, which has the path of `file` in $f. */
static void add_unless_file(struct strbuf *out, const struct store *store,
			    const char *file, const char *test)
{
	tr2_cure_add_git(out, store->path);
	strbuf_addf(out,
		    "rev-parse --path-format=absolute --git-path %s | "
		    "{ read -r f; %s; } || ",
		    file, test);
}

#define FIND_BITMAP "find \"$f/pack\" -name '*.bitmap' | grep ."

/* Ask what the input does not tell, and what may have changed since. */
static void add_questions(struct strbuf *out, const struct store *store,
			  bool wants_bitmap)
{
	if (wants_bitmap && store->shallow == UNKNOWN)
		add_unless(out, store,
			   "rev-parse --is-shallow-repository | grep true");
	if (wants_bitmap && store->partial == UNKNOWN)
		add_unless(out, store,
			   "config --get-regexp 'promisor$|partialclone$'");
	if (wants_bitmap && store->borrows != YES && store->grafts == UNKNOWN)
		add_unless_file(out, store, "info/grafts", "grep -s . \"$f\"");

	if (!wants_bitmap || store->borrows == YES)
		add_unless_file(out, store, "objects", FIND_BITMAP);
	else if (store->borrows == UNKNOWN)
		add_unless_file(out, store, "objects",
				"test -s \"$f/info/alternates\" && " FIND_BITMAP);
}

/*
 * Every way of repacking here keeps unreachable objects, which a fork may need.
 * What is left to decide is the bitmap:
 *
 *  - A repack that does not write a bitmap deletes the one that is there. So
 *    ask for one wherever that can work, even if the record saw none: another
 *    cure may have written one since.
 *
 *  - In a shallow repository Git would write it, and go on trusting it after
 *    the history was deepened. Clones would then lack objects. The same holds
 *    for grafts that are removed.
 *
 *  - In a partial clone, writing it fails.
 *
 *  - In a repository that borrows, -l makes Git ignore -b. That is harmless
 *    unless it has a bitmap of its own.
 */
static void add_repack(struct strbuf *out, const struct store *store,
		       enum tr2_upkeep_repack what)
{
	bool wants_bitmap = store->shallow != YES && store->partial != YES;
	bool may_lose_bitmap = store->has_bitmap != NO &&
			       (!wants_bitmap || store->borrows == YES);
	size_t start;
	bool asks;

	if (may_lose_bitmap && what != TR2_UPKEEP_LOOSE_OBJECTS) {
		tr2_cure_comment(
			out,
			store->has_bitmap == YES ?
				_("Merging its packs would help, but would cost it its bitmap.") :
				_("Merging its packs would help, but would cost it any bitmap it has."));
		return;
	}

	strbuf_complete_line(out);
	start = out->len;

	/* If it is no repository, Git would go on to one that is around it. */
	if (store->is_guess)
		add_unless(out, store, "rev-parse --git-dir | grep -vFx .");

	if (may_lose_bitmap ||
	    (what == TR2_UPKEEP_LOOSE_OBJECTS && store->borrows == UNKNOWN)) {
		/* This leaves all packs, and thus their bitmaps, as they are. */
		tr2_cure_add_git(out, store->path);
		strbuf_addstr(out, "repack -d -l --no-write-bitmap-index");
		return;
	}

	add_questions(out, store, wants_bitmap);
	asks = out->len > start;

	tr2_cure_add_git(out, store->path);
	strbuf_addf(out, "repack -d -l %s",
		    what == TR2_UPKEEP_ALL_PACKS ? "-a --keep-unreachable" :
						   "--geometric=2");

	/*
	 * One pack needs no index but to carry a bitmap. In the fork of a partial
	 * clone, -a also writes an empty pack, which the index would choke on.
	 */
	if (what != TR2_UPKEEP_ALL_PACKS ||
	    (wants_bitmap && store->borrows != YES))
		strbuf_addstr(out, " --write-midx");
	strbuf_addstr(out, wants_bitmap ? " -b" : " --no-write-bitmap-index");
	if (asks)
		tr2_cure_comment(
			out,
			_("If a repack is not safe there, that line prints why and skips it."));
}

/*
 * Gitaly goes by the number of packs and loose objects. It does not notice that
 * deltas are spread over a few packs, or that a multi-pack index has no bitmap.
 */
static enum tr2_housekeeping housekeeping_for(const struct tr2_node *node,
					      enum tr2_upkeep_repack what)
{
	return what == TR2_UPKEEP_ALL_PACKS ||
			       (what == TR2_UPKEEP_BITMAP &&
				ask(node, TRACE2_FACT_MULTI_PACK_INDEX) != NO) ?
		       TR2_HOUSEKEEPING_EAGER :
		       TR2_HOUSEKEEPING_ROUTINE;
}

/* If the repository of `node` is Gitaly's, add that cure and return true. */
static bool leave_to_gitaly(struct strbuf *out, const struct tr2_node *node,
			    enum tr2_housekeeping how)
{
	if (!tr2_gitaly_owns(node, tr2_cure_repo(node)))
		return false;
	tr2_housekeeping_add(out, node, tr2_cure_repo(node), how);
	return true;
}

void tr2_upkeep_repack(struct strbuf *out, const struct tr2_node *node,
		       enum tr2_upkeep_repack what)
{
	const struct tr2_process *process = tr2_cause_store(node);
	struct store store = {
		.path = tr2_cure_repo(node),
		.shallow = ask(node, TRACE2_FACT_SHALLOW),
		.partial = ask(node, TRACE2_FACT_PARTIAL),
		.grafts = has_grafts(node),
		.has_bitmap = found_no_bitmap(node) ?
				      NO :
				      ask(node, TRACE2_FACT_OWN_BITMAP),
	};

	if (leave_to_gitaly(out, node, housekeeping_for(node, what)))
		return;
	if (tr2_facts_has(process, TRACE2_FACT_ALTERNATES))
		store.borrows = tr2_facts_number(process, TRACE2_FACT_ALTERNATES) ?
					YES :
					NO;
	add_repack(out, &store, what);
}

void tr2_upkeep_repack_lender(struct strbuf *out, const struct tr2_node *node,
			      enum tr2_upkeep_repack what, const char *objects)
{
	struct store store = {
		.has_bitmap = found_no_bitmap(node) ? NO : UNKNOWN,
		.is_guess = true,
	};
	char *path;
	size_t len;

	/* An alternate may also be a mere folder of objects, with any name. */
	if (!objects || *objects != '/' || !tr2_cure_can_quote(objects) ||
	    !strip_suffix(objects, "/objects", &len) || !len) {
		tr2_cure_comment(
			out,
			_("It borrows objects, so the repository to mend may be one that its\n"
			  "objects/info/alternates names. Trace the command in that one."));
		return;
	}

	store.path = path = xmemdupz(objects, len);
	if (tr2_gitaly_owns(node, path)) {
		tr2_housekeeping_add(out, node, path, housekeeping_for(node, what));
	} else {
		tr2_cure_comment(
			out,
			_("The repository to mend is one that it borrows from. As its owner:"));
		add_repack(out, &store, what);
	}
	free(path);
}

void tr2_upkeep_repack_where_due(struct strbuf *out, const struct tr2_node *node,
				 enum tr2_upkeep_repack what, int64_t own,
				 int64_t borrowed, const char *lender)
{
	if (own > 1 && own >= borrowed / 3)
		tr2_upkeep_repack(out, node, what);
	if (borrowed > 1 && borrowed >= own / 3)
		tr2_upkeep_repack_lender(out, node, what, lender);
}

void tr2_upkeep_set(struct strbuf *out, const struct tr2_node *node,
		    const char *key, const char *value)
{
	if (tr2_gitaly_owns(node, tr2_cure_repo(node))) {
		tr2_cure_comment(out, _("Set %s to %s in the config of Gitaly or the repository."),
				 key, value);
		return;
	}
	tr2_cure_command(out, node);
	strbuf_addf(out, "config %s %s", key, value);
}

/*
 * While a graph or an index was switched off, gc did not keep it in step. It may
 * name commits or packs that are gone, and fsck would then fail.
 */
static void verify_and_switch_on(struct strbuf *out, const struct tr2_node *node,
				 const char *key, const char *command)
{
	tr2_cure_command(out, node);
	strbuf_addf(out, "-c %s=true %s verify && ", key, command);
	tr2_cure_add_git(out, tr2_cure_repo(node));
	strbuf_addf(out, "config %s true", key);
}

void tr2_upkeep_allow_midx(struct strbuf *out, const struct tr2_node *node)
{
	if (!tr2_cause_fact_is(node, TRACE2_FACT_MIDX_UNUSED, "disabled"))
		return;
	if (tr2_gitaly_owns(node, tr2_cure_repo(node)))
		tr2_upkeep_set(out, node, "core.multiPackIndex", "true");
	else
		verify_and_switch_on(out, node, "core.multiPackIndex", "multi-pack-index");
}

/* Undo the settings that keep Git from reading that part of a graph. */
static void allow_graph_part(struct strbuf *out, const struct tr2_node *node,
			     enum tr2_upkeep_graph what)
{
	const char *filters = tr2_facts_text(node->process, TRACE2_FACT_BLOOM_FILTERS_UNUSED);

	if (what == TR2_UPKEEP_GENERATIONS &&
	    tr2_cause_fact_is(node, TRACE2_FACT_GENERATIONS_UNUSED, "disabled"))
		tr2_upkeep_set(out, node, "commitGraph.generationVersion", "2");
	if (what != TR2_UPKEEP_FILTERS || !filters)
		return;
	if (!strcmp(filters, "disabled"))
		tr2_upkeep_set(out, node, "commitGraph.readChangedPaths", "true");
	else
		tr2_upkeep_set(out, node, "commitGraph.changedPathsVersion", "-1");
}

static void add_graph_write(struct strbuf *out, const struct tr2_node *node,
			    enum tr2_upkeep_graph what, const char *how)
{
	/* Filters need all trees, which a clone without them would fetch. */
	if (ask(node, TRACE2_FACT_PARTIAL) != NO &&
	    (what == TR2_UPKEEP_FILTERS ||
	     ask(node, TRACE2_FACT_BLOOM_FILTERS) == YES))
		strbuf_addstr(out, "--no-lazy-fetch ");

	/* Without a date, Git deletes every layer that is not in the new chain. */
	strbuf_addf(out,
		    "commit-graph write --reachable%s%s --expire-time=1980-01-01",
		    what == TR2_UPKEEP_FILTERS ? " --changed-paths" : "", how);
}

/* Gitaly notices that a graph or its filters are missing, but not their age. */
static bool leave_graph_to_gitaly(struct strbuf *out, const struct tr2_node *node,
				  enum tr2_upkeep_graph what)
{
	enum trace2_fact lacking = what == TR2_UPKEEP_FILTERS ?
					   TRACE2_FACT_BLOOM_FILTERS :
					   TRACE2_FACT_COMMIT_GRAPH;

	if (!leave_to_gitaly(out, node,
			     tr2_cause_fact_is(node, lacking, "yes") ?
				     TR2_HOUSEKEEPING_EAGER :
				     TR2_HOUSEKEEPING_ROUTINE))
		return false;
	if (tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "disabled"))
		tr2_cure_comment(out, _("First remove core.commitGraph=false from the "
					"config of Gitaly or the repository."));
	return true;
}

/*
 * The chain of a fork can stand on the layers of this one's, and breaks when
 * they go. So a chain only gets another layer. Nothing can stand on a graph
 * that is a single file, so that is rewritten, and keeps the commits it has.
 */
void tr2_upkeep_write_graph(struct strbuf *out, const struct tr2_node *node,
			    enum tr2_upkeep_graph what)
{
	bool has_none = tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "no");
	enum answer split = has_none ? NO :
				       answer_of(node->process,
						 TRACE2_FACT_SPLIT_GRAPH);

	if (tr2_unused_advise_history(out, node))
		return;
	allow_graph_part(out, node, what);
	if (leave_graph_to_gitaly(out, node, what))
		return;
	if (tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "disabled"))
		verify_and_switch_on(out, node, "core.commitGraph", "commit-graph");
	tr2_cure_command(out, node);
	add_graph_write(out, node, what,
			split != NO ? " --split=no-merge" :
			has_none    ? "" :
				      " --append");
	if (split == NO || what == TR2_UPKEEP_COMMITS)
		return;

	tr2_cure_comment(
		out,
		_("That covers only commits that are new to the graph. This covers all,\n"
		  "but a fork that builds on the old layers needs it too, before gc runs:"));
	tr2_cure_advice(out, node);
	add_graph_write(out, node, what, " --split=replace");
}

void tr2_upkeep_pack_refs(struct strbuf *out, const struct tr2_node *node)
{
	if (leave_to_gitaly(out, node, TR2_HOUSEKEEPING_ROUTINE))
		return;
	tr2_cure_command(out, node);
	strbuf_addstr(out, "pack-refs --all");
}
