#include "git-compat-util.h"
#include "strvec.h"
#include "trace2/read/part.h"
#include "trace2/read/perf_line.h"
#include "trace2/read/perf_normal.h"
#include "trace2/read/plain_log.h"

#define LOOKAHEAD     32 /* lines */
#define MAX_PROCESSES 64
#define MAX_RUNNING   32 /* children of one process */
#define MAX_DEPTH     99
#define MAX_MESSAGE   (64 * 1024)

/*
 * A line goes to the process for which it costs least. Each microsecond by
 * which a duration is off costs 1, and each other thing that does not fit this.
 */
#define MISFIT ((int64_t)50000)

struct held {
	struct tr2_perf_line line;
	int64_t child_id, elapsed_us;
	unsigned name; /* a hash of the command that the line is about */
	unsigned path, parent_path; /* of "push/gc" and "push"; 0 for none */
	int depth; /* going by the path */
};

struct process {
	int depth;
	int64_t origin_us; /* the time of day of its first line */
	int64_t now_us; /* since then */
	int64_t id; /* as a child of its parent, or TR2_UNKNOWN */
	int64_t next_child;
	unsigned name, path;
	bool started, exited, ended;
	struct child {
		int64_t id, start_us;
		unsigned name;
	} running[MAX_RUNNING];
	size_t nr_running;
};

struct tr2_perf_normal {
	struct held held[LOOKAHEAD]; /* a ring */
	size_t first, nr_held;
	bool is_sure; /* there was a line that other text does not look like */

	/* The last line that had a clock, in case it goes on in the next. */
	struct strbuf last;
	size_t last_width, max_width;
	bool last_is_held;

	struct process processes[MAX_PROCESSES]; /* the last heard of is last */
	size_t nr;
	bool is_cut; /* some process began before the log does */
};

struct tr2_perf_normal *tr2_perf_normal_new(void)
{
	struct tr2_perf_normal *log = xcalloc(1, sizeof(*log));

	for (size_t i = 0; i < LOOKAHEAD; i++)
		strbuf_init(&log->held[i].line.text, 0);
	strbuf_init(&log->last, 0);
	return log;
}

void tr2_perf_normal_free(struct tr2_perf_normal *log)
{
	if (!log)
		return;
	for (size_t i = 0; i < LOOKAHEAD; i++)
		strbuf_release(&log->held[i].line.text);
	strbuf_release(&log->last);
	free(log);
}

static struct held *held_at(struct tr2_perf_normal *log, size_t i)
{
	return &log->held[(log->first + i) % LOOKAHEAD];
}

static unsigned hash_name(const char *name, size_t len)
{
	skip_prefix_mem(name, len, "git-", &name, &len);
	return tr2_hash(name, len, 0) | 1;
}

/* What a perf log would say of a child. This one has only its arguments. */
static void add_class(struct strbuf *out, const struct strvec *argv,
		      const char *name, size_t len)
{
	const char *last = argv->nr ? argv->v[argv->nr - 1] : "";
	const char *first = argv->nr ? argv->v[0] : "";

	if (strstr(first, "hooks/") || strstr(first, ".husky/"))
		strbuf_addf(out, "hook hook:%.*s", (int)len, name);
	else if (starts_with(last, "git-upload-pack ") ||
		 starts_with(last, "git-receive-pack "))
		strbuf_addf(out, "transport/%s", argv->nr > 1 ? "ssh" : "file");
	else if (starts_with(name, "remote-"))
		strbuf_add(out, name, len);
	else if (argv->nr == 2 &&
		 (ends_with(last, "_EDITMSG") || ends_with(last, "MERGE_MSG") ||
		  ends_with(last, "git-rebase-todo")))
		strbuf_addstr(out, "editor");
	else if (!xstrncmpz("less", name, len) || !xstrncmpz("pager", name, len))
		strbuf_addstr(out, "pager");
	else
		strbuf_addch(out, '?');
}

static void parse_command(struct held *held, const char *p)
{
	struct strbuf *out = &held->line.text;
	struct strvec argv = STRVEC_INIT;
	const char *name;
	size_t len;

	if (starts_with(p, "cd ") && strstr(p, "; "))
		p = strstr(p, "; ") + 2;
	tr2_perf_line_words(p, &argv);
	name = tr2_part_command_name(argv.v, &len);
	held->name = hash_name(name, len);
	if (tr2_perf_line_is(&held->line, "start")) {
		strbuf_addstr(out, p);
	} else {
		strbuf_addstr(out, "class:");
		add_class(out, &argv, name, len);
		strbuf_addf(out, " argv:[%s]", p);
	}
	strvec_clear(&argv);
}

/* Like "gc (push/receive-pack/gc)". */
static void parse_name(struct held *held, const char *p)
{
	const char *path = strchrnul(p, '('), *slash = strrchr(path, '/');

	held->name = hash_name(p, strcspn(p, " "));
	held->path = hash_name(path, strcspn(path, ")"));
	if (slash)
		held->parent_path = hash_name(path, slash - path);
	for (; *path; path++)
		held->depth += *path == '/';
	strbuf_addstr(&held->line.text, p);
}

/* Like "pid:18317 code:0 elapsed:1.017189", in any order. */
static void parse_end(struct held *held, const char *p)
{
	const char *elapsed = strstr(p, "elapsed:"), *code = strstr(p, "code:");

	if (elapsed && (code || strstr(p, "ready:")))
		held->elapsed_us = tr2_perf_line_seconds(
			elapsed + strlen("elapsed:"), &elapsed);
	if (code && tr2_perf_line_is(&held->line, "signal"))
		strbuf_addf(&held->line.text, "signo:%s",
			    code + strlen("code:"));
	else
		strbuf_addstr(&held->line.text, p);
}

/* Like "st -> status -s". */
static void parse_alias(struct held *held, const char *p)
{
	const char *arrow = strstr(p, " -> ");

	strbuf_addf(&held->line.text, "alias:%.*s argv:[%s]",
		    (int)strcspn(p, " "), p, arrow ? arrow + 4 : "");
}

static void parse_worktree(struct held *held, const char *p)
{
	held->line.event = "def_repo";
	strbuf_addf(&held->line.text, "worktree:%s", p);
}

static void parse_text(struct held *held, const char *p)
{
	strbuf_addstr(&held->line.text, p);
}

static const struct kind {
	const char *event;
	void (*parse)(struct held *held, const char *rest);
	bool has_id;
} kinds[] = {
	{ "version", parse_text },
	{ "start", parse_command },
	{ "worktree", parse_worktree },
	{ "cmd_name", parse_name },
	{ "cmd_mode", parse_text },
	{ "alias", parse_alias },
	{ "error", parse_text },
	{ "exec", parse_command, true },
	{ "child_start", parse_command, true },
	{ "child_exit", parse_end, true },
	{ "child_ready", parse_end, true },
	{ "exit", parse_end },
	{ "atexit", parse_end },
	{ "signal", parse_end },
};

static const struct kind *find_kind(const char *text, size_t len)
{
	const char *rest;
	size_t left;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (skip_prefix_mem(text, len, kinds[i].event, &rest, &left) &&
		    left > 1 && *rest == (kinds[i].has_id ? '[' : ' '))
			return &kinds[i];
	return NULL;
}

static bool parse(struct held *held, const struct kind *kind, const char *p)
{
	struct tr2_perf_line *line = &held->line;
	char *end;

	line->event = kind->event;
	strbuf_reset(&line->text);
	p += strlen(kind->event);
	if (kind->has_id) {
		held->child_id = strtol(p + 1, &end, 10);
		if (*end != ']' || held->child_id < 0 ||
		    held->child_id >= INT_MAX)
			return false;
		strbuf_addf(&line->text, "[ch%" PRId64 "] ", held->child_id);
		p = end + 1;
	}
	kind->parse(held, tr2_perf_line_skip_blanks(p));
	line->message = line->text.buf;
	return kind->parse != parse_end || held->elapsed_us >= 0;
}

/* Without a clock, "start" or "error" may be the first word of any text. */
static bool is_unmistakable(const struct held *held, const char *message)
{
	const struct tr2_perf_line *line = &held->line;

	return held->elapsed_us >= 0 || tr2_perf_line_is(line, "child_start") ||
	       (line->clock_us >= 0 && tr2_perf_line_is(line, "start")) ||
	       starts_with(message, "version 2.") ||
	       starts_with(message, "version 3.");
}

static bool take_whole(struct tr2_perf_normal *log, uint64_t line_nr,
		       const char *text, size_t len)
{
	struct held *held = held_at(log, log->nr_held);
	struct strbuf message = STRBUF_INIT;
	int64_t clock_us;
	const char *p = tr2_plain_log_message(text, len, &clock_us);
	const struct kind *kind = find_kind(p, text + len - p);
	bool found;

	if (!kind || len > MAX_MESSAGE)
		return false;
	*held = (struct held){
		.line = { .text = held->line.text,
			  .line_nr = line_nr,
			  .clock_us = clock_us,
			  .t_abs = TR2_UNKNOWN,
			  .t_rel = TR2_UNKNOWN,
			  .thread = "main",
			  .category = "" },
		.elapsed_us = TR2_UNKNOWN,
	};
	strbuf_add(&message, p, text + len - p);
	strbuf_rtrim(&message);
	strbuf_strip_suffix(&message, "\033[K");
	found = parse(held, kind, message.buf) &&
		(log->is_sure || is_unmistakable(held, message.buf));
	strbuf_release(&message);
	log->is_sure |= found;
	log->nr_held += found;
	return found;
}

/* Mail programs wrap lines at no more than this. */
#define MAIL_WIDTH 80

/*
 * A line without a clock continues the last if no line has been too wide for a
 * mail, and its first word would not have fitted at the end of that one.
 */
static bool is_wrapped(const struct tr2_perf_normal *log, const char *word,
		       const char *limit)
{
	const char *end = memchr(word, ' ', limit - word);

	return log->last.len && log->last.len < MAX_MESSAGE && word < limit &&
	       log->max_width <= MAIL_WIDTH &&
	       log->last_width + 1 + ((end ? end : limit) - word) > log->max_width;
}

bool tr2_perf_normal_take(struct tr2_perf_normal *log, uint64_t line_nr,
			  const char *text, size_t len)
{
	const char *word = text, *limit = text + len;
	int64_t clock_us;

	tr2_plain_log_message(text, len, &clock_us);
	while (word < limit && (*word == '>' || *word == ' '))
		word++;
	if (clock_us < 0 && is_wrapped(log, word, limit)) {
		log->nr_held -= log->last_is_held && log->nr_held;
		strbuf_rtrim(&log->last);
		strbuf_addch(&log->last, ' ');
		strbuf_add(&log->last, word, limit - word);
	} else {
		strbuf_reset(&log->last);
		if (clock_us < 0 || len > MAX_MESSAGE)
			return take_whole(log, line_nr, text, len);
		strbuf_add(&log->last, text, len);
	}
	log->last_width = len;
	log->max_width = tr2_max(log->max_width, len);
	log->last_is_held = take_whole(log, line_nr, log->last.buf, log->last.len);
	return log->last_is_held;
}

/* The "cmd_name" line of the process that `held` starts, or NULL. */
static const struct held *find_name(struct tr2_perf_normal *log,
				    const struct held *held)
{
	bool is_next = tr2_perf_line_is(&held->line, "start");
	const struct held *next = NULL;

	for (size_t i = 0; i < log->nr_held; i++) {
		const struct held *later = held_at(log, i);

		if (later->path && later->name == held->name &&
		    (!next || !is_next))
			return later;
		if (later->path && is_next && !next)
			next = later;
		if (tr2_perf_line_is(&later->line, "start")) {
			if (next)
				break;
			is_next = false;
		}
	}

	/* Its name is not that of its program, as with "remote-curl". */
	return next;
}

/* A parent reports the end of its child right after that has exited. */
static const struct held *find_child_exit(struct tr2_perf_normal *log)
{
	for (size_t i = 0; i < log->nr_held; i++) {
		const struct held *later = held_at(log, i);

		if (tr2_perf_line_is(&later->line, "exit"))
			break;
		if (tr2_perf_line_is(&later->line, "child_exit"))
			return later;
	}
	return NULL;
}

/* A later line that tells more about the process of `held`, or NULL. */
static const struct held *find_hint(struct tr2_perf_normal *log,
				    const struct held *held)
{
	if (ends_with(held->line.event, "start"))
		return find_name(log, held);
	return tr2_perf_line_is(&held->line, "exit") ? find_child_exit(log) :
						       NULL;
}

static bool is_child_end(const struct held *held)
{
	return held->elapsed_us >= 0 && starts_with(held->line.event, "child_");
}

static struct child *find_child(struct process *process, int64_t id)
{
	for (size_t i = 0; i < process->nr_running; i++)
		if (process->running[i].id == id)
			return &process->running[i];
	return NULL;
}

/* The time of a line since its process began, as far as that is known. */
static int64_t time_in(const struct process *process, const struct held *held)
{
	if (held->line.clock_us < 0 || process->origin_us < 0)
		return process->now_us;
	return tr2_max(tr2_perf_line_between(process->origin_us,
					     held->line.clock_us),
		       process->now_us);
}

/* How far the duration on a line is from what its clock gives. */
static int64_t error_of(const struct process *process, const struct held *held,
			int64_t start_us)
{
	int64_t off = time_in(process, held) - start_us - held->elapsed_us;

	/* Then all that is known is how long it has taken at least. */
	if (held->line.clock_us < 0 || (!process->started && !start_us))
		return off > 0 ? tr2_min(off, MISFIT) : 0;
	return tr2_min(off < 0 ? -off : off, 4 * MISFIT);
}

static bool is_running(const struct tr2_perf_normal *log,
		       const struct process *parent, const struct child *child)
{
	for (size_t i = 0; i < log->nr; i++) {
		const struct process *process = &log->processes[i];

		if (process->depth == parent->depth + 1 &&
		    process->id == child->id && process->name == child->name &&
		    !process->exited)
			return true;
	}
	return false;
}

/* A fork of it may go on after it has ended, and end once more. */
static bool may_detach(const struct process *process)
{
	return process->name == hash_name("gc", strlen("gc")) ||
	       process->name == hash_name("maintenance", strlen("maintenance"));
}

/* Of one that was cut off, only the depth can show whose parent it is. */
static bool is_at_other_depth(const struct process *process,
			      const struct held *name)
{
	return !process->started && name && name->parent_path &&
	       name->depth != process->depth + 1;
}

/* For "start", this is the cost of being its parent. */
static int64_t cost_of(const struct tr2_perf_normal *log,
		       struct process *process, const struct held *held,
		       const struct held *hint)
{
	const struct tr2_perf_line *line = &held->line;
	const struct child *child = find_child(process, held->child_id);
	bool is_waiting = process->nr_running;
	int64_t misfits = process->ended * (may_detach(process) ? 1 : 6);
	int64_t error = 0;

	if (tr2_perf_line_is(line, "start")) {
		misfits += 8 * (hint && hint->parent_path != process->path) +
			   !is_waiting;
	} else if (tr2_perf_line_is(line, "child_start")) {
		misfits += 4 * (held->child_id != process->next_child) +
			   2 * (hint && hint->parent_path != process->path) +
			   8 * is_at_other_depth(process, hint) +
			   process->exited;
	} else if (is_child_end(held) && !child) {
		misfits += 12 + process->started;
	} else if (is_child_end(held)) {
		misfits += is_running(log, process, child);
		error = error_of(process, held, child->start_us);
	} else if (held->elapsed_us >= 0) {
		misfits += 2 * is_waiting + (hint && hint->child_id != process->id) +
			   2 * (process->exited != tr2_perf_line_is(line, "atexit"));
		error = error_of(process, held, 0);
	} else if (held->path) {
		/* An alias gives its process a second, longer path. */
		if (process->path != held->path)
			misfits += 1 + (process->path != held->parent_path);
	} else {
		misfits += is_waiting;
	}
	return misfits * MISFIT + error;
}

static struct process *cheapest(struct tr2_perf_normal *log,
				const struct held *held,
				const struct held *hint)
{
	struct process *best = NULL;
	int64_t least = INT64_MAX;

	for (size_t i = 0; i < log->nr; i++) {
		int64_t cost = cost_of(log, &log->processes[i], held, hint);

		if (cost <= least) {
			least = cost;
			best = &log->processes[i];
		}
	}
	return best;
}

static struct process *move_to_end(struct tr2_perf_normal *log,
				   struct process *process)
{
	struct process moved = *process, *last = &log->processes[log->nr - 1];

	MOVE_ARRAY(process, process + 1, last - process);
	*last = moved;
	return last;
}

static struct process *add_process(struct tr2_perf_normal *log, int depth,
				   int64_t origin_us)
{
	size_t i = 0;

	if (log->nr == MAX_PROCESSES) {
		while (i < log->nr && !log->processes[i].ended)
			i++;
		move_to_end(log, &log->processes[i % log->nr]);
		log->nr--;
	}
	log->processes[log->nr] =
		(struct process){ .depth = depth, .origin_us = origin_us, .id = TR2_UNKNOWN };
	return &log->processes[log->nr++];
}

/* `parent` is the likeliest one, if there is any. */
static struct process *start_process(struct tr2_perf_normal *log,
				     const struct process *parent,
				     const struct held *held,
				     const struct held *name)
{
	int64_t id = TR2_UNKNOWN;
	int depth = name ? name->depth : 0;
	struct process *process;

	if (parent && (name ? name->parent_path && name->parent_path == parent->path :
			      !parent->ended && parent->nr_running)) {
		depth = parent->depth + 1;
		for (size_t i = 0; i < parent->nr_running; i++)
			if (parent->running[i].name == held->name)
				id = parent->running[i].id;
	} else if (depth) {
		log->is_cut = true;
	}
	process = add_process(log, tr2_min(depth, MAX_DEPTH), held->line.clock_us);
	process->started = true;
	process->id = id;
	process->name = held->name;
	process->path = name ? name->path : 0;
	return process;
}

/* One whose start was cut off. It is above those that have ended before. */
static struct process *add_cut_process(struct tr2_perf_normal *log,
				       struct held *held,
				       const struct held *hint)
{
	int64_t origin_us = held->line.clock_us;
	int depth = log->nr ? MAX_DEPTH : held->depth;

	for (size_t i = 0; i < log->nr; i++)
		depth = tr2_min(depth, tr2_max(log->processes[i].depth - 1, 0));
	if (hint && hint->depth)
		depth = hint->depth - 1;
	if (origin_us >= 0)
		origin_us = tr2_max(origin_us - tr2_max(held->elapsed_us, 0), 0);
	log->is_cut = held->line.is_first = true;
	return add_process(log, tr2_min(depth, MAX_DEPTH), origin_us);
}

static bool can_be_of(struct process *process, const struct held *held,
		      const struct held *hint)
{
	if (process->ended && (!may_detach(process) ||
			       error_of(process, held, 0) > MISFIT))
		return false;
	if (is_child_end(held))
		return !process->started || find_child(process, held->child_id);
	return !is_at_other_depth(process, hint);
}

static struct process *find_process(struct tr2_perf_normal *log,
				    struct held *held)
{
	const struct held *hint = find_hint(log, held);
	struct process *process = cheapest(log, held, hint);

	if (tr2_perf_line_is(&held->line, "start"))
		return start_process(log, process, held, hint);
	if (!process || (log->is_cut && !can_be_of(process, held, hint)))
		return add_cut_process(log, held, hint);
	return move_to_end(log, process);
}

/* Give the line its depth and its times, and note what it says. */
static void place(struct process *process, struct held *held)
{
	struct tr2_perf_line *line = &held->line;
	struct child *child = find_child(process, held->child_id);

	line->depth = process->depth;
	line->t_abs = time_in(process, held);
	if (tr2_perf_line_is(line, "child_start")) {
		process->next_child = held->child_id + 1;
		if (process->nr_running < MAX_RUNNING)
			process->running[process->nr_running++] =
				(struct child){ held->child_id, line->t_abs, held->name };
	} else if (is_child_end(held)) {
		line->t_rel = held->elapsed_us;
		line->t_abs = tr2_max(line->t_abs,
				      (child ? child->start_us : 0) + line->t_rel);
		if (child)
			*child = process->running[--process->nr_running];
	} else if (held->elapsed_us >= 0) {
		line->t_abs = held->elapsed_us;
		process->exited = true;
		process->ended = !tr2_perf_line_is(line, "exit");
	} else if (held->path) {
		process->path = held->path;
	}
	process->now_us = tr2_min(line->t_abs, TR2_MAX_AMOUNT);
}

struct tr2_perf_line *tr2_perf_normal_next(struct tr2_perf_normal *log,
					   bool at_end)
{
	struct held *held = held_at(log, 0);

	if (log->nr_held < (at_end ? 1 : LOOKAHEAD))
		return NULL;
	log->first++;
	log->nr_held--;
	if (!tr2_perf_line_is(&held->line, "version"))
		place(find_process(log, held), held);
	return &held->line;
}
