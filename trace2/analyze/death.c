#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/cure.h"
#include "trace2/analyze/death.h"
#include "trace2/analyze/incident.h"
#include "wildmatch.h"

/* An exit code is this much above the signal that ended the child. */
#define SIGNAL_CODE 128

#define OUT_OF_MEMORY(pattern)                   \
	{                                        \
		pattern,                         \
		{                                \
			.kind = TR2_DEATH_MEMORY \
		}                                \
	}
#define LIMIT(what, what_to_do)                                                  \
	{                                                                        \
		.kind = TR2_DEATH_LIMIT, .limit = (what), .advice = (what_to_do) \
	}

#define FILE_SIZE                                    \
	LIMIT(N_("the limit on the size of a file"), \
	      N_("Raise it: ulimit -f, LimitFSIZE in systemd. For packs, see pack.packSizeLimit."))
#define DISK_FULL                \
	LIMIT(N_("a full disk"), \
	      N_("Free space or inodes there; look for tmp_* files in objects/pack."))
#define PROCESSES                                       \
	LIMIT(N_("the limit on processes and threads"), \
	      N_("Raise ulimit -u or TasksMax, or ulimit -v for stacks. Or lower pack.threads."))
#define STALLED_TRANSFER        \
	LIMIT(N_("a time-out"), \
	      N_("Look at the other end and the network; see http.lowSpeedLimit and lowSpeedTime."))

/*
 * A message may quote what the user typed, so a pattern is tied to the start,
 * where Git speaks, or to the end, where the system does. The first one wins.
 */
/* clang-format off */
static const struct {
	const char *pattern;
	struct tr2_death death;
} last_words[] = {
	OUT_OF_MEMORY("Out of memory*"),
	OUT_OF_MEMORY("*: [Oo]ut of memory"),
	OUT_OF_MEMORY("*flate*: out of memory (*)"),
	OUT_OF_MEMORY("*: Cannot allocate memory"),
	OUT_OF_MEMORY("Data too large to fit into virtual memory*"),
	{ "attempting to allocate * over limit *",
	  LIMIT(N_("the limit on one allocation"),
		N_("Raise GIT_ALLOC_LIMIT, or lower core.bigFileThreshold to stream large files.")) },
	{ "attempting to mmap * over limit *",
	  LIMIT(N_("the limit on one mapping"),
		N_("Raise GIT_MMAP_LIMIT, or lower core.packedGitWindowSize.")) },
	{ "pack exceeds maximum allowed size*",
	  LIMIT(N_("the limit on the size of a push"),
		N_("Push fewer commits at a time, or raise receive.maxInputSize.")) },
	{ "request was larger than our maximum size*",
	  LIMIT(N_("the limit on the size of a request"),
		N_("Raise http.maxRequestBuffer on the server.")) },
	{ "exceeded maximum allowed tree depth*",
	  LIMIT(N_("the limit on the depth of trees"),
		N_("Raise core.maxTreeDepth, if you trust that tree.")) },
	{ "*: File too large", FILE_SIZE },
	{ "*: No space left on device", DISK_FULL },
	{ "*write error. Out of diskspace", DISK_FULL },
	{ "*: D*quota exceeded",
	  LIMIT(N_("a disk quota"), N_("Raise the quota, or free space within it.")) },
	{ "*: Too many open files*",
	  LIMIT(N_("the limit on open files"),
		N_("Raise it: ulimit -n, LimitNOFILE in systemd. Each pack and each locked ref takes one.")) },
	{ "*thread*: Resource temporarily unavailable", PROCESSES },
	{ "*fork*: Resource temporarily unavailable", PROCESSES },
	{ "*Operation too slow. Less than *", STALLED_TRANSFER },
	{ "*[ (]* timed out after *seconds*", STALLED_TRANSFER },
	{ "*: Connection timed out", STALLED_TRANSFER },
};

/* A record may be from another machine. These are Linux's numbers. */
static const struct tr2_death signals[] = {
	[4] = { .kind = TR2_DEATH_CRASH },
	[6] = { .kind = TR2_DEATH_CRASH },
	[7] = { .kind = TR2_DEATH_CRASH },
	[8] = { .kind = TR2_DEATH_CRASH },
	[9] = { .kind = TR2_DEATH_KILL },
	[11] = { .kind = TR2_DEATH_CRASH },
	[14] = { .kind = TR2_DEATH_LIMIT, .limit = N_("a time-out"),
		 .advice = N_("An alarm went off, as with --timeout in upload-pack or the daemon."),
		 .may_be_routine = true },
	[24] = LIMIT(N_("the limit on CPU time"),
		     N_("Raise it: ulimit -t, LimitCPU in systemd.")),
	[25] = FILE_SIZE,
	[31] = { .kind = TR2_DEATH_CRASH },
};
/* clang-format on */

static struct tr2_death of_signal(int64_t signo)
{
	struct tr2_death death = { 0 };

	if (signo > 0 && signo < (int64_t)ARRAY_SIZE(signals)) {
		death = signals[signo];
		death.signo = signo;
	}
	return death;
}

/* The node after `node` among the regions, threads and children of a process. */
static const struct tr2_node *next_own(const struct tr2_node *node,
				       const struct tr2_node *process)
{
	if (node->children && (node == process || node->kind == TR2_NODE_REGION ||
			       node->kind == TR2_NODE_THREAD))
		return node->children;
	while (node != process && !node->next)
		node = node->parent;
	return node == process ? NULL : node->next;
}

static struct tr2_death of_last_words(const struct tr2_node *process)
{
	for (const struct tr2_node *node = process; node;
	     node = next_own(node, process)) {
		if (node->process != process->process)
			continue;
		for (const struct tr2_error *e = node->errors; e; e = e->next)
			for (size_t i = 0; i < ARRAY_SIZE(last_words); i++) {
				struct tr2_death death = last_words[i].death;

				death.message = e->message;
				if (!wildmatch(last_words[i].pattern, e->message, 0))
					return death;
			}
	}
	return (struct tr2_death){ 0 };
}

/* The signal that its parent has seen it die of, or 0. */
static int64_t signal_seen(const struct tr2_process *process)
{
	const struct tr2_node *child = process->node.parent;

	if (!child || !child->spawn || child->count != 1 || process->handed_off ||
	    child->spawn->pid != process->pid ||
	    child->spawn->code <= SIGNAL_CODE)
		return 0;
	return child->spawn->code - SIGNAL_CODE;
}

/*
 * Of a process that has left no last record. A server puts Git away together
 * with its children, so a kill that a parent has lived to see is not routine.
 */
static struct tr2_death of_silence(const struct tr2_process *process)
{
	if (process->put_away)
		return (struct tr2_death){ 0 };
	if (signal_seen(process))
		return of_signal(signal_seen(process));

	/* An event log that just stops may be that of a process which runs. */
	if (process->end != TR2_END_DEAD || process->outcome != TR2_OUTCOME_KILLED)
		return (struct tr2_death){ 0 };
	return (struct tr2_death){
		.kind = TR2_DEATH_KILL,
		.may_be_routine = !tr2_incident_of_kill(process),
	};
}

static struct tr2_death of_process(const struct tr2_process *process)
{
	struct tr2_death death = { 0 };

	if (process->end == TR2_END_SIGNAL)
		death = of_signal(process->code);
	else if (process->end == TR2_END_DEAD || process->end == TR2_END_UNKNOWN)
		death = of_silence(process);

	/* It may also have crashed because it got no memory. */
	if (process->outcome == TR2_OUTCOME_ERROR || death.kind == TR2_DEATH_CRASH) {
		struct tr2_death said = of_last_words(&process->node);

		if (said.kind)
			death = said;
	}
	death.victim = &process->node;
	return death;
}

/* Whether a process or child below this child tells of the death itself. */
static bool is_told_below(const struct tr2_node *child)
{
	for (const struct tr2_node *node = child->children; node;
	     node = tr2_node_next(node, child))
		if (node->spawn ? node->spawn->code == child->spawn->code :
				  node->kind == TR2_NODE_PROCESS &&
					  of_process(node->process).kind)
			return true;
	return false;
}

struct tr2_death tr2_death_of(const struct tr2_node *process)
{
	struct tr2_death death = of_process(process->process);

	for (const struct tr2_node *node = process; node && !death.kind;
	     node = next_own(node, process)) {
		if (!node->spawn || node->spawn->code <= SIGNAL_CODE)
			continue;
		death = of_signal(node->spawn->code - SIGNAL_CODE);
		death.victim = node;
		if (death.kind && is_told_below(node))
			death.kind = TR2_DEATH_NONE;
	}
	return death;
}

int64_t tr2_death_cost(const struct tr2_node *process, enum tr2_death_kind kind,
		       bool may_be_routine)
{
	struct tr2_death death = tr2_death_of(process);

	if (death.kind != kind || death.may_be_routine != may_be_routine)
		return 0;
	return tr2_max(death.victim == process ? process->process->busy_us :
						 death.victim->wall_us,
		       1);
}

/* The innermost region that it never left, or NULL. */
static const struct tr2_node *last_region(const struct tr2_node *process)
{
	const struct tr2_node *last = NULL;

	for (const struct tr2_node *node = process; node;
	     node = tr2_region_next(node, process))
		if (node != process && node->unfinished &&
		    !starts_with(node->name, "progress/"))
			last = node;
	return last;
}

static const char *last_error(const struct tr2_node *process)
{
	const struct tr2_error *last = NULL;

	for (const struct tr2_node *node = process; node;
	     node = tr2_region_next(node, process))
		for (const struct tr2_error *e = node->errors; e; e = e->next)
			if (!last || e->time_us >= last->time_us)
				last = e;
	return last ? last->message : NULL;
}

void tr2_death_add_evidence(struct strbuf *out, const struct tr2_node *process,
			    const char *fate)
{
	struct tr2_death death = tr2_death_of(process);
	const struct tr2_node *region = last_region(process);
	const int64_t *usage = process->process->usage;

	if (death.victim != process) {
		tr2_cause_add_traced(out, _("lost its child "), death.victim->name);
		strbuf_addf(out, _(", which %s after %" PRId64 " ms"), fate,
			    death.victim->max_us / 1000);
	} else {
		strbuf_addstr(out, fate);
		if (region) {
			strbuf_addch(out, ' ');
			tr2_cause_add_traced(out, _("in "), region->name);
		}
		if ((death.kind == TR2_DEATH_MEMORY || death.kind == TR2_DEATH_KILL) &&
		    tr2_process_knows(process->process, TR2_TREE_MAX_RSS_KB))
			strbuf_addf(out, _(", with a peak of %" PRId64 " MiB"),
				    DIV_ROUND_UP(usage[TR2_TREE_MAX_RSS_KB], 1024));
		if (death.kind == TR2_DEATH_CRASH)
			death.message = last_error(process);
	}
	if (death.signo)
		strbuf_addf(out, _(" (signal %d)"), death.signo);
	if (death.message) {
		strbuf_addstr(out, "; ");
		tr2_cause_add_traced(out, _("it said: "), death.message);
	}
}

/*
 * The first row counts whose pattern fits "<command> <region> <last words>".
 * Some commands are listed only for when their regions are not known.
 */
/* clang-format off */
static const struct {
	const char *pattern, *settings[5];
} memory_bounds[] = {
	{ "* mmap failed*", { "core.packedGitLimit", "core.packedGitWindowSize" } },
	{ "* cannot be mapped*", { "core.packedGitLimit", "core.packedGitWindowSize" } },
	{ "pack-objects pack-objects/write*",
	  { "core.bigFileThreshold", "core.deltaBaseCacheLimit", "pack.deltaCacheSize", "core.packedGitLimit" } },
	{ "pack-objects *",
	  { "pack.windowMemory", "pack.threads", "pack.deltaCacheSize", "core.bigFileThreshold", "core.deltaBaseCacheLimit" } },
	{ "index-pack *", { "pack.threads", "core.deltaBaseCacheLimit", "core.bigFileThreshold" } },
	{ "unpack-objects *", { "transfer.unpackLimit", "core.bigFileThreshold" } },
	{ "remote-* *", { "http.postBuffer" } },
	{ "http-backend *", { "http.maxRequestBuffer" } },
	{ "grep *", { "grep.threads", "core.bigFileThreshold", "core.deltaBaseCacheLimit" } },
	{ "* *rename*", { "diff.renameLimit", "merge.renameLimit", "core.bigFileThreshold" } },
	{ "*", { "core.bigFileThreshold", "core.deltaBaseCacheLimit", "core.packedGitLimit" } },
};
/* clang-format on */

void tr2_death_advise_memory(struct strbuf *out, const struct tr2_node *process)
{
	struct tr2_death death = tr2_death_of(process);
	const struct tr2_node *region = last_region(death.victim);
	const char *const *settings;
	struct strbuf text = STRBUF_INIT;
	size_t row = 0;

	if (death.victim->spawn &&
	    (!*death.victim->spawn->argv ||
	     strcmp(*death.victim->spawn->argv, "git")))
		return;

	strbuf_addf(&text, "%s %s %s", death.victim->name,
		    region ? region->name : "", death.message ? death.message : "");
	while (wildmatch(memory_bounds[row].pattern, text.buf, 0))
		row++;
	settings = memory_bounds[row].settings;

	strbuf_reset(&text);
	for (size_t i = 0; i < ARRAY_SIZE(memory_bounds[0].settings) && settings[i]; i++) {
		const char *value = tr2_cause_setting(process, settings[i]);

		strbuf_addf(&text, "%s%s", !i ? "" : i == 2 ? ",\n" :
							      ", ",
			    settings[i]);
		if (value && tr2_cure_is_plain(value))
			strbuf_addf(&text, _(" (now %.20s)"), value);
	}
	tr2_cure_comment(out, _("To need less, set or lower %s."), text.buf);
	strbuf_release(&text);
}
