#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"

/* Git waited for another process to give up a lock file. */

static int64_t find_cost(const struct tr2_node *node)
{
	return tr2_cause_waited(node, TR2_STATE_LOCK, "wait/lock");
}

static const char *lock_path(const struct tr2_node *node)
{
	const struct tr2_datum *path = tr2_cause_datum(node, "wait/lock-path");

	return path ? path->text : NULL;
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cause_add_wait(out, _("for "), find_cost(node), node);
	if (lock_path(node))
		tr2_cause_add_lock(out, node, lock_path(node));
	else
		strbuf_addstr(out, _("a lock"));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	const char *path = lock_path(node);

	if (path)
		skip_prefix(path, "./", &path);
	tr2_cure_comment(
		out,
		_("Find who else writes %s, with git trace2 ps.\n"
		  "Remove its lock file only if nobody does, or an update may be lost."),
		path && tr2_cure_is_plain(path) ? path : _("that file"));
}

const struct tr2_cause tr2_cause_lock_wait = {
	.name = "lock-wait",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_WAIT,
	.per_repo = true,
	.adds_up = true,
	.cost = find_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = lock_path,
};
