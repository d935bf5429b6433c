#include "git-compat-util.h"
#include "strvec.h"
#include "trace2/read/fold.h"
#include "trace2/read/perf_line.h"
#include "trace2/read/perf_owner.h"
#include "trace2/read/stitch.h"

/* Processes that are remembered; this bounds the work for each line. */
#define MAX_OWNERS 256

/* No process is thought to be later than this in writing a line. */
#define MAX_DELAY_US 1000000

#define NO_FIT INT_MIN

#define for_each_owner(owner, owners)                   \
	for ((owner) = owner_at((owners)->recent.next); \
	     &(owner)->list != &(owners)->recent;       \
	     (owner) = owner_at((owner)->list.next))

static struct tr2_perf_owner *owner_at(struct list_head *pos)
{
	return list_entry(pos, struct tr2_perf_owner, list);
}

void tr2_perf_owners_init(struct tr2_perf_owners *owners)
{
	memset(owners, 0, sizeof(*owners));
	INIT_LIST_HEAD(&owners->recent);
}

static void forget(struct tr2_perf_owners *owners, struct list_head *pos)
{
	list_del(pos);
	free(owner_at(pos));
	owners->nr--;
}

void tr2_perf_owners_release(struct tr2_perf_owners *owners)
{
	struct list_head *pos, *next;

	list_for_each_safe(pos, next, &owners->recent)
		forget(owners, pos);
}

void tr2_perf_owners_next_log(struct tr2_perf_owners *owners)
{
	struct list_head *pos, *next;

	/* In a folder, the children of a process are in the files after it. */
	list_for_each_safe(pos, next, &owners->recent) {
		owner_at(pos)->in_earlier_log = true;
		if (!owner_at(pos)->has_own_file)
			forget(owners, pos);
	}
	owners->started = owners->now_us = 0;
}

/* NULL if it has been handed over, or if a record has taken its place. */
static struct tr2_part *part_of(const struct tr2_perf_owner *owner,
				struct tr2_stitcher *stitcher)
{
	struct tr2_part *part = tr2_stitcher_find(stitcher, owner->sid);

	return part && part->fold ? part : NULL;
}

static unsigned hash_name(const char *name, size_t len)
{
	skip_prefix_mem(name, len, "git-", &name, &len);
	return tr2_hash(name, len, 0);
}

static bool has_span(const struct tr2_fold_span *span, int64_t start_us)
{
	for (; span; span = span->next)
		if (span->start >= start_us - 1 && span->start <= start_us + 1)
			return true;
	return false;
}

/* t_abs less t_rel is when the region, child or thread of a line began. */
static bool has_begun(const struct tr2_part *part, int64_t start_us)
{
	if (!part)
		return false;
	for (const struct tr2_fold_thread *thread = &part->fold->main; thread;
	     thread = thread->next)
		if (has_span(thread->regions, start_us) ||
		    (thread->announced && has_span(&thread->self, start_us)))
			return true;
	return has_span(part->fold->children, start_us);
}

static bool follows_exit(const struct tr2_perf_line *line)
{
	return tr2_perf_line_is(line, "atexit") ||
	       tr2_perf_line_is(line, "timer") ||
	       tr2_perf_line_is(line, "counter");
}

static int fit_of_times(const struct tr2_perf_owner *owner,
			const struct tr2_perf_line *line)
{
	int64_t off;
	int fit = 0;

	if (line->t_abs < 0)
		return 0;

	/* In an excerpt, only this may show that another process has begun. */
	if (line->t_abs < owner->last_us - MAX_DELAY_US &&
	    (owner->ended || !owner->started))
		return NO_FIT;
	if (line->t_abs < owner->last_us && !strcmp(line->thread, "main"))
		fit -= 8;
	if (line->clock_us < 0 || owner->clock_us < 0)
		return fit && owner->ended ? NO_FIT : fit;

	/* One that goes on may have slept with its machine. */
	off = line->clock_us - line->t_abs - owner->clock_us;
	if (off < 0)
		off *= -4; /* a line is stamped late, but never early */
	if (off > MAX_DELAY_US && owner->ended)
		return NO_FIT;

	/* If only regions are left of a log, nothing else ends a process. */
	if (off > MAX_DELAY_US / 10 && !owner->started && !owner->indent &&
	    tr2_perf_line_is(line, "region_enter") && !line->dots &&
	    line->t_abs < owner->last_us)
		return NO_FIT;
	for (off /= 64; off; off /= 2)
		fit -= 2;
	return fit;
}

/* How well the line suits a process. Only the order of the results counts. */
static int fit_of(const struct tr2_perf_owner *owner,
		  const struct tr2_perf_line *line)
{
	size_t indent = line->dots + 2 * tr2_perf_line_is(line, "region_leave");
	int fit = fit_of_times(owner, line);

	if (fit == NO_FIT)
		return fit;

	/* After its end, only a fork in the background can be heard of. */
	if (owner->ended)
		fit -= line->clock_us < 0 ? 24 : 12;
	else if (owner->exited != follows_exit(line))
		fit -= 6;
	if (indent != owner->indent && !strcmp(line->thread, "main"))
		fit -= 6;
	if (tr2_perf_line_is(line, "cmd_name"))
		fit += 2 * !owner->named +
		       2 * (owner->command ==
			    hash_name(line->message,
				      strcspn(line->message, " ")));
	return fit;
}

static bool is_rival(const struct tr2_perf_owner *owner, int depth)
{
	return owner->depth == depth && !owner->in_earlier_log;
}

static void mark(struct tr2_perf_owner *owner, struct tr2_stitcher *stitcher)
{
	struct tr2_part *part = owner->guessed ? NULL :
						 part_of(owner, stitcher);

	owner->guessed = true;
	if (part)
		part->process.inferred = true;
}

struct tr2_perf_owner *tr2_perf_owner_find(struct tr2_perf_owners *owners,
					   struct tr2_stitcher *stitcher,
					   const struct tr2_perf_line *line)
{
	const int proof = 32;
	struct tr2_perf_owner *owner, *best = NULL;
	int best_fit = NO_FIT;

	if (line->is_first || tr2_perf_line_is(line, "start"))
		return NULL;
	for_each_owner(owner, owners)
	{
		int fit = is_rival(owner, line->depth) ? fit_of(owner, line) :
							 NO_FIT;

		if (fit == NO_FIT)
			continue;
		if (line->t_rel >= 0 && fit + proof > best_fit &&
		    has_begun(part_of(owner, stitcher),
			      owner->origin_us + line->t_abs - line->t_rel))
			fit += proof;
		if (fit > best_fit) {
			best_fit = fit;
			best = owner;
		}
	}
	if (!best)
		return NULL;

	/*
	 * That it goes on shows that it overlapped all that were heard of since
	 * its last line. One that was killed is thus held against nobody.
	 */
	for_each_owner(owner, owners)
	{
		if (owner == best)
			break;
		if (is_rival(owner, line->depth)) {
			mark(owner, stitcher);
			mark(best, stitcher);
		}
	}
	return best;
}

/* The search for the process and the child that a new process comes from. */
struct search {
	const struct tr2_perf_line *line;
	unsigned command;
	const char *last_argument;

	struct tr2_perf_owner *parent;
	struct tr2_fold_span *child;
	bool same_name;
	int fit, choices;
};

static void try_children(struct search *search, struct tr2_perf_owner *owner,
			 const struct tr2_part *part)
{
	for (struct tr2_fold_span *span = part->fold->children; span;
	     span = span->next) {
		const struct tr2_node *node = span->node;
		const char **last = node->spawn->argv;
		bool same_name = search->command ==
				 hash_name(node->name, strlen(node->name));
		int fit;

		if (span->taken)
			continue;
		while (*last && last[1])
			last++;
		fit = 1 + 4 * (same_name && !span->guessed) +
		      2 * (*last && !strcmp(*last, search->last_argument)) +
		      !span->guessed;
		search->choices++;

		/* Among equals take the oldest, which is the last here. */
		if (fit < search->fit ||
		    (fit == search->fit && owner != search->parent))
			continue;
		search->fit = fit;
		search->parent = owner;
		search->child = span;
		search->same_name = same_name;
	}
}

static void search_log(struct search *search, struct tr2_perf_owners *owners,
		       struct tr2_stitcher *stitcher)
{
	struct tr2_perf_owner *owner, *nearest = NULL;
	int depth = search->line->depth;

	for_each_owner(owner, owners)
	{
		const struct tr2_part *part;

		if (owner->depth >= depth || owner->in_earlier_log)
			continue;
		part = part_of(owner, stitcher);
		if (!part)
			continue;
		if (!nearest || (nearest->ended && !owner->ended) ||
		    (owner->ended == nearest->ended &&
		     owner->depth > nearest->depth))
			nearest = owner;
		if (owner->depth == depth - 1)
			try_children(search, owner, part);
	}
	if (nearest && nearest->replaced && !nearest->ended) {
		search->parent = nearest;
		search->child = NULL;
	} else if (!search->parent && nearest) {
		/* The process in between may not have been traced. */
		search->parent = nearest;
		try_children(search, nearest, part_of(nearest, stitcher));
	}
}

static bool has_child(const struct tr2_part *part, int64_t pid)
{
	for (const struct tr2_part_child *child = part->children; child;
	     child = child->next)
		if (child->spawn.pid == pid)
			return true;
	return part->process.pid == pid;
}

/* The name of a file gives the start and the pid of its process. */
static void search_folder(struct search *search, struct tr2_perf_owners *owners,
			  struct tr2_stitcher *stitcher, const char *name)
{
	int64_t start_us = tr2_sid_start(name);
	int64_t pid = tr2_event_sid_pid(name, name + strlen(name));
	struct tr2_perf_owner *owner;

	for_each_owner(owner, owners)
	{
		const struct tr2_part *part;

		if (owner->depth != search->line->depth - 1 ||
		    start_us < owner->origin_us)
			continue;
		part = part_of(owner, stitcher);
		if (part && pid && has_child(part, pid)) {
			search->parent = owner;
			search->choices = 1;
			return;
		}
		if ((!owner->ended ||
		     start_us <= owner->origin_us + owner->last_us) &&
		    !search->choices++)
			search->parent = owner;
	}
}

static void make_room(struct tr2_perf_owners *owners)
{
	struct list_head *pos;

	if (owners->nr < MAX_OWNERS)
		return;
	list_for_each_prev(pos, &owners->recent)
		if (owner_at(pos)->ended)
			break;
	forget(owners, pos == &owners->recent ? pos->prev : pos);
}

/* Like Git's own, unless the thread shows that it is another program. */
static void add_sid(struct strbuf *sid, const struct tr2_perf_line *line,
		    int64_t origin_us, const char *path, uint64_t number)
{
	time_t seconds = origin_us / 1000000;
	unsigned hash = tr2_hash(line->message, strlen(line->message), 0);
	struct tm tm = { 0 };

	/* Nothing else sets the processes of two brief logs apart. */
	if (line->clock_us < 0)
		hash = tr2_hash(path, strlen(path), hash + line->t_abs);
	if (tr2_perf_line_is(line, "start") && strcmp(line->thread, "main"))
		strbuf_addstr(sid, "tool-");
	gmtime_r(&seconds, &tm);
	strbuf_addftime(sid, "%Y%m%dT%H%M%S", &tm, 0, 0);
	strbuf_addf(sid, ".%06dZ-H%08x-N%" PRIu64, (int)(origin_us % 1000000),
		    hash, number);
}

static void link_to_parent(struct tr2_perf_owner *owner,
			   const struct search *search)
{
	struct tr2_fold_span *child = search->child;

	owner->levels = 1;
	if (!child) {
		bool is_successor = search->parent->replaced &&
				    !search->parent->ended;

		owner->spawn_id = TR2_UNKNOWN;
		owner->link = is_successor ? TR2_LINK_EXACT :
					     TR2_LINK_AMBIGUOUS;
		search->parent->ended |= is_successor;
		return;
	}
	owner->spawn_id = child->node->spawn->id;
	owner->link = search->choices > 1 ? TR2_LINK_INFERRED : TR2_LINK_EXACT;

	/* A shell or a hook may run any number of commands. */
	if (search->same_name && !child->node->spawn->is_hook) {
		const char *program = *child->node->spawn->argv;

		child->guessed = true;
		child->taken = search->choices == 1 && program &&
			       !strpbrk(program, ";&|\n");
	}
}

struct tr2_perf_owner *tr2_perf_owner_start(struct tr2_perf_owners *owners,
					    struct tr2_stitcher *stitcher,
					    const struct tr2_perf_line *line,
					    const char *path)
{
	const char *slash = find_last_dir_sep(path), *name;
	const char *file = slash ? slash + 1 : path;
	bool has_own_file = !owners->started++ && tr2_sid_start(file);
	int64_t t_abs = tr2_max(line->t_abs, 0), origin_us;
	struct strvec argv = STRVEC_INIT;
	struct strbuf sid = STRBUF_INIT;
	struct search search = { .line = line };
	struct tr2_perf_owner *owner;
	size_t len;

	make_room(owners);
	if (tr2_perf_line_is(line, "start"))
		tr2_perf_line_words(line->message, &argv);
	name = tr2_part_command_name(argv.v, &len);
	search.command = hash_name(name, len);
	search.last_argument = argv.nr ? argv.v[argv.nr - 1] : "";
	if (has_own_file)
		search_folder(&search, owners, stitcher, file);
	else
		search_log(&search, owners, stitcher);

	/* In a brief log, it started no sooner than the lines before allow. */
	if (has_own_file)
		origin_us = tr2_sid_start(file);
	else if (line->clock_us >= 0)
		origin_us = line->clock_us - t_abs;
	else
		origin_us = owners->now_us - (line->depth ? t_abs : 0);
	origin_us = tr2_max(origin_us, search.child ? search.child->start : 0);
	origin_us = tr2_min(origin_us, TR2_MAX_AMOUNT / 2);

	if (search.parent) {
		strbuf_addf(&sid, "%s/", search.parent->sid);
		if (has_own_file)
			list_move(&search.parent->list, &owners->recent);
	}
	if (has_own_file)
		tr2_json_add_utf8(&sid, file, strlen(file));
	else
		add_sid(&sid, line, origin_us, path, owners->started);

	FLEX_ALLOC_STR(owner, sid, sid.buf);
	owner->depth = line->depth;
	owner->origin_us = origin_us;
	owner->clock_us = TR2_UNKNOWN;
	owner->command = search.command;
	owner->started = tr2_perf_line_is(line, "start");
	owner->has_own_file = has_own_file;
	owner->brief = line->clock_us < 0 && !has_own_file;
	owner->guessed = has_own_file && search.choices > 1;
	if (search.parent && !has_own_file)
		link_to_parent(owner, &search);
	list_add(&owner->list, &owners->recent);
	owners->nr++;

	strvec_clear(&argv);
	strbuf_release(&sid);
	return owner;
}

void tr2_perf_owner_place(const struct tr2_perf_owner *owner,
			  struct tr2_stitcher *stitcher)
{
	struct tr2_part *part = part_of(owner, stitcher);

	if (!part)
		return;
	part->process.estimated = owner->brief;
	part->process.inferred = owner->guessed;
	part->process.start_cut_off = !owner->started;
	part->place.levels = owner->levels;
	part->place.spawn_id = owner->spawn_id;
	part->place.link = owner->link;
}

int64_t tr2_perf_owner_note(struct tr2_perf_owners *owners,
			    struct tr2_perf_owner *owner,
			    const struct tr2_perf_line *line)
{
	int64_t t_abs = line->t_abs;

	if (t_abs >= 0 && line->clock_us >= t_abs &&
	    (owner->clock_us < 0 || line->clock_us - t_abs < owner->clock_us))
		owner->clock_us = line->clock_us - t_abs;
	owner->last_us = tr2_max(owner->last_us, t_abs);
	if (t_abs < 0)
		t_abs = tr2_max(owner->last_us,
				owner->clock_us < 0 ?
					0 :
					line->clock_us - owner->clock_us);

	if (!strcmp(line->thread, "main") && line->t_abs >= 0 &&
	    !tr2_perf_line_is(line, "printf"))
		owner->indent = line->dots +
				2 * tr2_perf_line_is(line, "region_enter");
	owner->named |= tr2_perf_line_is(line, "cmd_name");
	owner->exited |= tr2_perf_line_is(line, "exit");
	owner->replaced = tr2_perf_line_is(line, "exec");
	if (tr2_perf_line_is(line, "atexit") ||
	    tr2_perf_line_is(line, "signal") ||
	    (owner->exited && strcmp(line->thread, "main")))
		owner->ended = true;
	else if (owner->ended && line->t_abs >= 0)
		owner->ended = owner->exited = false;

	list_move(&owner->list, &owners->recent);
	t_abs = tr2_min(owner->origin_us + t_abs, TR2_MAX_AMOUNT);
	owners->now_us = tr2_max(owners->now_us, t_abs);
	return t_abs;
}
