#include "git-compat-util.h"
#include "gettext.h"
#include "parse.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"

/*
 * The untracked cache spares "git status" the folders that have not changed.
 * It serves only the one question that it was made for, and only if it was
 * saved in the index. Who has not turned it on gets advice from the account.
 */

/* Of fewer folders, it is not their number that takes the time. */
#define MANY_FOLDERS 100

static bool is_turned_on(const struct tr2_node *node)
{
	const char *value = tr2_cause_setting(node, "core.untrackedCache");

	if (!value)
		value = tr2_cause_setting(node, "feature.manyFiles");
	return value && git_parse_maybe_bool(value) == 1;
}

static int64_t folders_visited(const struct tr2_node *node)
{
	return tr2_cause_number(node, "read_directory/directories-visited");
}

/* Git counts the folders that it had to open only if it used the cache. */
static bool was_bypassed(const struct tr2_node *node)
{
	return !tr2_cause_datum(node, "read_directory/opendir");
}

/* Git filled the cache, and the next command will have to do so again. */
static bool was_not_saved(const struct tr2_node *node)
{
	return tr2_cause_number(node, "read_directory/opendir") > folders_visited(node) / 2 &&
	       !tr2_cause_datum(node, "index/write/cache_nr");
}

static int64_t find_cost(const struct tr2_node *node)
{
	static const char *const steps[] = { "status/untracked", NULL };

	if (!tr2_cause_is_named(node, "status") || !is_turned_on(node) ||
	    folders_visited(node) < MANY_FOLDERS ||
	    !(was_bypassed(node) || was_not_saved(node)))
		return 0;
	return tr2_cause_work(node, steps);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addf(out, _("went through %" PRId64 " folders; %s"), folders_visited(node),
		    was_bypassed(node) ?
			    _("the untracked cache is on, but cannot be used with these arguments") :
			    _("the untracked cache was out of date, and was not saved"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	if (was_bypassed(node))
		tr2_cure_comment(out, _("It serves no pathspec and no --ignored, and only the -u mode that is\n"
					"in status.showUntrackedFiles. Set that to all for callers with -uall."));
	else
		tr2_cure_comment(out, _("Run git status now and then as a user who may write the index,\n"
					"without --no-optional-locks or GIT_OPTIONAL_LOCKS=0."));
}

const struct tr2_cause tr2_cause_no_untracked_cache = {
	.name = "no-untracked-cache",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_IN_REPOSITORY,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
};
