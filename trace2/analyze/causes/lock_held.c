#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/causes/causes.h"
#include "trace2/analyze/cure.h"

/* Git gave up, because a lock file was there and stayed there. */

/* Writers meet now and then on a busy server, but none holds a lock this long. */
#define STALE_SECONDS 600

/* The file whose lock it was refused, or NULL. */
static const char *refused_path(const struct tr2_node *node)
{
	const struct tr2_datum *path = tr2_cause_datum(node, "wait/lock-refused");

	return path ? path->text : NULL;
}

/* receive-pack tells its client of a failure, and itself exits with 0. */
static bool has_failed(const struct tr2_node *node)
{
	return tr2_process_failed(node->process) ||
	       tr2_cause_is_named(node, "receive-pack");
}

static bool is_stale(const struct tr2_node *node)
{
	return tr2_cause_lock_age(node) >= STALE_SECONDS;
}

static int64_t find_cost(const struct tr2_node *node)
{
	if (!has_failed(node) || !refused_path(node) || !is_stale(node))
		return 0;
	return tr2_max(node->process->busy_us, 1);
}

static int64_t find_minor_cost(const struct tr2_node *node)
{
	if (!has_failed(node) || !refused_path(node))
		return 0;
	return tr2_max(node->process->busy_us, 1);
}

static void add_evidence(struct strbuf *out, const struct tr2_node *node)
{
	strbuf_addstr(out, _("gave up on "));
	tr2_cause_add_lock(out, node, refused_path(node));
}

static void add_cure(struct strbuf *out, const struct tr2_node *node)
{
	tr2_cure_comment(
		out,
		is_stale(node) ?
			_("It looks stale. Make sure with git trace2 ps that nobody holds it;\n"
			  "only then remove it, or an update may be lost.") :
			_("Find who holds it, with git trace2 ps. If nobody does, it is stale.\n"
			  "Only then remove it, or an update may be lost."));
}

const struct tr2_cause tr2_cause_lock_held = {
	.name = "lock-held",
	.scope = TR2_CAUSE_PROCESS,
	TR2_CAUSE_FATAL,
	.cost = find_cost,
	.minor_cost = find_minor_cost,
	.evidence = add_evidence,
	.cure = add_cure,
	.subject = refused_path,
};
