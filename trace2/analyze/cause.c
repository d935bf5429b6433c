#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/gitaly.h"
#include "trace2/read/facts.h"

static bool is_among(const char *name, const char *const *names)
{
	while (*names && !tr2_same_name(*names, name))
		names++;
	return *names;
}

const struct tr2_datum *tr2_cause_datum(const struct tr2_node *process,
					const char *name)
{
	const struct tr2_datum *last = NULL;

	for (const struct tr2_node *node = process; node;
	     node = tr2_region_next(node, process)) {
		const struct tr2_datum *datum = tr2_datum_find(node->data, name);

		if (datum)
			last = datum;
	}
	return last;
}

int64_t tr2_cause_number(const struct tr2_node *process, const char *name)
{
	const struct tr2_datum *datum = tr2_cause_datum(process, name);

	return datum && datum->has_sum ? datum->sum : 0;
}

/*
 * The time in which a region computed or read, rather than waited for others.
 * A sleep in a network file system has no state of its own.
 */
static int64_t work_of(const struct tr2_node *region)
{
	const struct tr2_states *states = region->states;
	int64_t us;

	if (!states)
		return region->wall_us;
	us = states->us[TR2_STATE_RUNNING] + states->us[TR2_STATE_THREADS];

	/*
	 * Waiting for its threads counts as work only as far as they were
	 * running. The CPU time of a region includes theirs.
	 */
	if (region->cpu_us >= 0)
		us = tr2_min(us, region->cpu_us);
	return us + states->us[TR2_STATE_DISK] + states->us[TR2_STATE_OTHER];
}

int64_t tr2_cause_work(const struct tr2_node *process, const char *const *regions)
{
	int64_t us = 0;

	for (const struct tr2_node *node = process; node;
	     node = tr2_region_next(node, process))
		if (node != process && is_among(node->name, regions))
			us = tr2_sum(us, work_of(node));
	return us;
}

bool tr2_cause_within(const struct tr2_node *process, const char *const *names)
{
	for (const struct tr2_node *node = process; node; node = node->parent)
		if (node->kind == TR2_NODE_PROCESS && is_among(node->name, names))
			return true;
	return false;
}

bool tr2_cause_has_argument(const char **argv, const char *argument)
{
	return is_among(argument, argv);
}

int64_t tr2_cause_fact(const struct tr2_node *node, enum trace2_fact id)
{
	return tr2_facts_number(node->process, id);
}

int64_t tr2_cause_store_fact(const struct tr2_node *node, enum trace2_fact id)
{
	return tr2_facts_number(tr2_cause_store(node), id);
}

int64_t tr2_cause_lender_packs(const struct tr2_node *node)
{
	int64_t packs = tr2_cause_store_fact(node, TRACE2_FACT_LENDER_PACKS);

	return packs ? packs :
		       tr2_cause_store_fact(node, TRACE2_FACT_BORROWED_PACKS);
}

/*
 * The time in which it slept, and no timer knew why. The writer puts that down
 * to a child or a reader if there is one, but it may have been a slow mount.
 */
static int64_t unexplained_sleep(const struct tr2_node *node)
{
	const struct tr2_states *states = node->states;
	int64_t us = states->us[TR2_STATE_OTHER] + states->us[TR2_STATE_CHILD];

	return us + (states->inferred[TR2_STATE_OUTPUT] ? states->us[TR2_STATE_OUTPUT] : 0);
}

/*
 * The writer's clock also runs while the process waits for a core. A sample of
 * short steps mostly misses such waits, or caps them. Long steps are all timed,
 * and so get their share: of 300 ms in a process that had a core a third of the
 * time, 100 ms count.
 */
int64_t tr2_cause_time(const struct tr2_node *node, enum trace2_fact id,
		       bool long_steps)
{
	int64_t us = tr2_cause_fact(node, id), work, starved;

	if (!us || !node->states)
		return us;
	work = node->states->us[TR2_STATE_RUNNING] +
	       node->states->us[TR2_STATE_DISK];
	if (tr2_cause_slept_in(node, id))
		work += unexplained_sleep(node);
	starved = node->states->us[TR2_STATE_RUN_QUEUE];
	if (long_steps && starved)
		us = (double)us * work / (work + starved);
	return tr2_min(us, work + node->states->us[TR2_STATE_THREADS]);
}

/*
 * Steps of 900 ms in a process that was on a core, waited for one or read the
 * disk for 100 ms in all must have slept for 800 ms.
 */
bool tr2_cause_slept_in(const struct tr2_node *node, enum trace2_fact id)
{
	const struct tr2_states *states = node->states;
	int64_t us = tr2_cause_fact(node, id);

	return us && states && unexplained_sleep(node) >= us / 2 &&
	       states->us[TR2_STATE_RUNNING] + states->us[TR2_STATE_RUN_QUEUE] +
			       states->us[TR2_STATE_DISK] +
			       states->us[TR2_STATE_THREADS] <
		       us - us / 4;
}

void tr2_cause_add_sleep(struct strbuf *out, const struct tr2_node *node,
			 enum trace2_fact id)
{
	if (tr2_cause_slept_in(node, id))
		strbuf_addstr(out, _("; it slept on them, as on a slow file system"));
}

const char *tr2_cause_setting(const struct tr2_node *node, const char *key)
{
	for (const struct tr2_param *p = node->process->settings; p; p = p->next)
		if (!strcasecmp(p->key, key))
			return p->value;
	return NULL;
}

const struct tr2_process *tr2_cause_store(const struct tr2_node *node)
{
	for (const struct tr2_node *up = node->parent; up; up = up->parent)
		if (up->kind == TR2_NODE_PROCESS &&
		    tr2_cause_is_named(up, "receive-pack") &&
		    tr2_cause_same_repo(up, node))
			return up->process;
	return node->process;
}

bool tr2_cause_same_repo(const struct tr2_node *a, const struct tr2_node *b)
{
	const char *one = tr2_facts_own_repo(a->process);
	const char *two = tr2_facts_own_repo(b->process);

	return one && two ? !strcmp(one, two) : a->process == b->process;
}

bool tr2_cause_fact_is(const struct tr2_node *node, enum trace2_fact id,
		       const char *value)
{
	const char *text = tr2_facts_text(node->process, id);

	return text && !strcmp(text, value);
}

bool tr2_cause_is_named(const struct tr2_node *node, const char *name)
{
	return tr2_same_name(node->name, name);
}

bool tr2_cause_sees_new_commits(const struct tr2_node *node)
{
	static const char *const server[] = { "receive-pack", NULL };
	static const char *const client[] = { "clone", "fetch", NULL };

	return tr2_cause_within(node, server) ||
	       (tr2_cause_is_named(node, "rev-list") &&
		tr2_cause_within(node, client));
}

bool tr2_cause_could_use_graph(const struct tr2_node *node)
{
	if (!tr2_facts_text(node->process, TRACE2_FACT_COMMIT_GRAPH) ||
	    tr2_cause_sees_new_commits(node))
		return false;
	return !tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "incompatible") ||
	       tr2_facts_has(node->process, TRACE2_FACT_REPLACED) ||
	       tr2_cause_fact_is(node, TRACE2_FACT_GRAFTS, "yes") ||
	       tr2_cause_fact_is(node, TRACE2_FACT_SHALLOW, "yes");
}

bool tr2_cause_is_pushing(const struct tr2_node *node)
{
	static const char *const names[] = { "push", "send-pack", NULL };

	return tr2_cause_is_named(node, "pack-objects") &&
	       tr2_cause_within(node, names) &&
	       !tr2_cause_sees_new_commits(node);
}

bool tr2_cause_in_maintenance(const struct tr2_node *node)
{
	static const char *const maintenance[] = { "commit-graph",
						   "fsck",
						   "gc",
						   "maintenance",
						   "multi-pack-index",
						   "pack-refs",
						   "prune",
						   "prune-packed",
						   "refs",
						   "repack",
						   NULL };

	return tr2_cause_within(node, maintenance) || tr2_gitaly_is_at_upkeep(node);
}

int64_t tr2_cause_log(double value, double base)
{
	int64_t exponent = 0;

	while (value >= base) {
		value /= base;
		exponent++;
	}
	return exponent;
}

const struct tr2_meter *tr2_cause_timer(const struct tr2_node *node,
					const char *name)
{
	static const struct tr2_meter none;
	const struct tr2_meter *timer = tr2_meter_find(node->timers, name);

	return timer ? timer : &none;
}

int64_t tr2_cause_waited(const struct tr2_node *node, enum tr2_state state,
			 const char *timer)
{
	if (node->states)
		return node->states->us[state];
	return timer ? tr2_cause_timer(node, timer)->total_us : 0;
}

/* A client on a busy machine reads a ref and looks its object up in this time. */
#define CLIENT_US_PER_REF 10

/*
 * The client is slow to read the list, and then slow to make its request. Of a
 * wait of 5 s after 300,000 refs, up to 3 s are put down to those.
 */
int64_t tr2_cause_listing_wait(const struct tr2_node *node)
{
	static const char *const listing[] = { "serve/ls-refs", "upload-pack/advertise",
					       "receive-pack/advertise", NULL };
	int64_t refs = tr2_max(tr2_cause_number(node, "receive-pack/refs"),
			       tr2_max(tr2_cause_number(node, "upload-pack/refs"),
				       tr2_cause_number(node, "ls-refs/refs")));
	int64_t idle = node->wall_us - node->process->busy_us, us;

	if (refs < TR2_CAUSE_MANY_REFS)
		return 0;
	us = tr2_max(tr2_cause_waited(node, TR2_STATE_INPUT, "wait/input") - idle, 0);
	for (const struct tr2_node *region = node; region;
	     region = tr2_region_next(region, node))
		if (is_among(region->name, listing))
			us = tr2_sum(us, tr2_cause_waited(region, TR2_STATE_OUTPUT, NULL));
	return us / CLIENT_US_PER_REF < refs ? us : refs * CLIENT_US_PER_REF;
}

/*
 * While the main thread waits for its workers, it is they who need a core. Take
 * the worker that waited longest, but no more than the main thread has waited
 * in all.
 */
int64_t tr2_cause_without_core(const struct tr2_node *process)
{
	int64_t workers = 0, own;

	if (!process->states)
		return 0;
	for (const struct tr2_node *region = process; region;
	     region = tr2_region_next(region, process))
		for (const struct tr2_node *node = region->children; node;
		     node = node->next)
			if (node->kind == TR2_NODE_THREAD && node->states)
				workers = tr2_max(
					workers,
					node->states->us[TR2_STATE_RUN_QUEUE] /
						tr2_max(node->count, 1));
	own = process->states->us[TR2_STATE_RUN_QUEUE];
	return tr2_max(own,
		       tr2_min(workers,
			       own + process->states->us[TR2_STATE_THREADS]));
}

void tr2_cause_add_wait(struct strbuf *out, const char *what, int64_t us,
			const struct tr2_node *node)
{
	strbuf_addf(out, _("waited %" PRId64 " of %" PRId64 " ms %s"),
		    us / 1000, node->wall_us / 1000, what);
}

bool tr2_cause_finished(const struct tr2_process *process)
{
	return process->end == TR2_END_EXIT || process->end == TR2_END_EXEC ||
	       process->end == TR2_END_DETACH;
}

void tr2_cause_add_traced(struct strbuf *out, const char *before, const char *text)
{
	size_t start = out->len;

	strbuf_addstr(out, before);
	strbuf_addstr(out, text);
	for (size_t i = start; i < out->len; i++)
		if (out->buf[i] == ' ')
			out->buf[i] = TR2_CAUSE_TIE;
}

/* Git works in the top folder of the work tree, or else in the repository. */
void tr2_cause_add_path(struct strbuf *out, const char *before,
			const struct tr2_node *node, const char *path)
{
	const char *repo = tr2_facts_own_repo(node->process);
	char *full;

	if (*path == '/' || !repo) {
		tr2_cause_add_traced(out, before, path);
		return;
	}
	skip_prefix(path, "./", &path);

	/* With --git-dir, the path leads there from wherever the caller was. */
	if (node->process->git_dir && *node->process->git_dir != '/' &&
	    strcmp(node->process->git_dir, ".") && ends_with(repo, node->process->git_dir) &&
	    skip_prefix(path, node->process->git_dir, &path))
		skip_prefix(path, "/", &path);
	full = xstrfmt("%s/%s", repo, path);
	tr2_cause_add_traced(out, before, full);
	free(full);
}

int64_t tr2_cause_lock_age(const struct tr2_node *node)
{
	const struct tr2_datum *age = tr2_cause_datum(node, "wait/lock-age-s");

	return age && !age->text ? tr2_max(age->number, 0) : TR2_UNKNOWN;
}

void tr2_cause_add_lock(struct strbuf *out, const struct tr2_node *node,
			const char *path)
{
	const int64_t minute = 60, hour = 60 * minute, day = 24 * hour;
	int64_t age = tr2_cause_lock_age(node);

	tr2_cause_add_path(out, _("a lock on "), node, path);
	if (age == TR2_UNKNOWN)
		return;

	strbuf_addstr(out, "; ");
	tr2_cause_add_traced(out, _("its "), strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
	if (age >= 2 * day)
		strbuf_addf(out, _(".lock was %" PRId64 " days old"), age / day);
	else if (age >= 2 * hour)
		strbuf_addf(out, _(".lock was %" PRId64 " hours old"), age / hour);
	else if (age >= 2 * minute)
		strbuf_addf(out, _(".lock was %" PRId64 " minutes old"), age / minute);
	else
		strbuf_addf(out, _(".lock was %" PRId64 " s old"), age);
}
