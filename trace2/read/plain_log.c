#include "git-compat-util.h"
#include "parse.h"
#include "strvec.h"
#include "trace2/read/part.h"
#include "trace2/read/perf_line.h"
#include "trace2/read/plain_log.h"
#include "trace2/read/redact.h"

#define MIN_SILENCE_US 1000
#define MAX_TEXT       4096

/* A log is named after the first of these that it has lines of. */
enum kind { KIND_TRACE,
	    KIND_CURL,
	    KIND_PACKET,
	    KIND_PERFORMANCE,
	    KIND_OTHER };

static const char *const variables[] = {
	[KIND_TRACE] = "GIT_TRACE",
	[KIND_CURL] = "GIT_TRACE_CURL",
	[KIND_PACKET] = "GIT_TRACE_PACKET",
	[KIND_PERFORMANCE] = "GIT_TRACE_PERFORMANCE",
	[KIND_OTHER] = "GIT_TRACE",
};

static const struct opening {
	const char *text;
	enum kind kind;
	bool has_argv, starts_child;
} openings[] = {
	{ "trace: built-in:", KIND_TRACE, true },
	{ "trace: run_command:", KIND_TRACE, true, true },
	{ "trace: start_command:", KIND_TRACE, true, true },
	{ "trace: exec:", KIND_TRACE, true, true },
	{ "trace: alias expansion:", KIND_TRACE, true, true },
	{ "performance: ", KIND_PERFORMANCE },
	{ "packet: ", KIND_PACKET },
	{ "=> Send ", KIND_CURL },
	{ "<= Recv ", KIND_CURL },
	{ "== Info: ", KIND_CURL },
	{ "", KIND_OTHER },
};

static const struct opening *find_opening(const char *text, size_t len)
{
	const struct opening *opening = openings;

	while (!skip_prefix_mem(text, len, opening->text, &text, &len))
		opening++;
	return opening;
}

/* Past a word like "git.c:460", or NULL if there is none at `p`. */
static const char *skip_location(const char *p, const char *limit)
{
	const char *end = p, *number;

	while (end < limit && !isspace(*end) && isascii(*end))
		end++;
	for (number = end; number > p && isdigit(number[-1]); number--)
		; /* nothing */
	if (number == end || number == p || number[-1] != ':' ||
	    !memchr(p, '.', number - p))
		return NULL;
	return end;
}

const char *tr2_plain_log_message(const char *text, size_t len,
				  int64_t *clock_us)
{
	const char *limit = text + len, *p, *end;

	for (p = text; (size_t)(limit - p) > TR2_PERF_CLOCK_LEN; p++) {
		if (p[2] != ':' || (*clock_us = tr2_perf_line_clock(p)) < 0)
			continue;
		end = tr2_perf_line_skip_blanks(p + TR2_PERF_CLOCK_LEN);

		/* Git LFS, and Git from some compilers, name no file. */
		if (starts_with(end, "trace:") || starts_with(end, "trace git"))
			return end;
		end = skip_location(end, limit);
		if (end)
			return tr2_perf_line_skip_blanks(end);
	}

	*clock_us = TR2_UNKNOWN;
	for (p = tr2_perf_line_skip_blanks(text);
	     skip_prefix(p, ">", &p) || skip_prefix(p, "remote:", &p);)
		p = tr2_perf_line_skip_blanks(p);
	return p;
}

static void add_clean(struct strbuf *out, const char *text, size_t len,
		      bool redact)
{
	struct tr2_json_token token = { .text = text, .len = len };
	struct strbuf clean = STRBUF_INIT;

	tr2_redact_text(&clean, &token, redact);
	strbuf_addbuf(out, &clean);
	strbuf_release(&clean);
}

/* Past the "cd dir; unset A B; C=d" that may come before a command. */
static const char **skip_environment(const char **argv)
{
	while (*argv && (!strcmp(*argv, "cd") || !strcmp(*argv, "unset")))
		while (*argv && !ends_with(*argv++, ";"))
			; /* nothing */
	while (*argv && argv[1] && strchr(*argv, '='))
		argv++;
	return argv;
}

static void add_command(struct strbuf *out, const char *text, bool redact)
{
	struct tr2_secret_command command = TR2_SECRET_COMMAND_INIT;
	struct strvec argv = STRVEC_INIT;

	tr2_perf_line_words(text, &argv);
	for (const char **arg = skip_environment(argv.v);
	     *arg && out->len < MAX_TEXT; arg++) {
		if (out->len)
			strbuf_addch(out, ' ');
		if (redact &&
		    tr2_secret_is_argument(&command, *arg, strlen(*arg)))
			strbuf_addstr(out, TR2_REDACTED);
		else
			add_clean(out, *arg, strlen(*arg), redact);
	}
	strvec_clear(&argv);
}

/* Replace the text of an item by what may be shown of it. */
static void clean_item(struct tr2_plain_item *item, bool is_command)
{
	const char *text = item->text, *data = strstr(text, " data:");
	const struct opening *opening = find_opening(text, strlen(text));
	bool redact = git_env_bool("GIT_TRACE2_REDACT", 1);
	struct strbuf out = STRBUF_INIT;

	if (is_command) {
		add_command(&out, text, redact);
	} else if (opening->has_argv) {
		strbuf_addstr(&out, opening->text + strlen("trace: "));
		add_command(&out, text + strlen(opening->text), redact);
	} else if (opening->kind == KIND_CURL && data) {
		/* The body of a request may be anything. */
		add_clean(&out, text, data + strlen(" data") - text, redact);
	} else {
		add_clean(&out, text, strlen(text), redact);
	}
	free(item->text);
	item->text = strbuf_detach(&out, NULL);
}

/* Keep `item`, with a copy of `text`, if it is among the longest. */
static void rank(struct tr2_plain_list *list, struct tr2_plain_item item,
		 const char *text)
{
	size_t at = list->nr;

	while (at && list->items[at - 1].us < item.us)
		at--;
	if (at == TR2_PLAIN_LOG_TOP)
		return;
	if (list->nr == TR2_PLAIN_LOG_TOP)
		free(list->items[--list->nr].text);
	MOVE_ARRAY(list->items + at + 1, list->items + at, list->nr++ - at);
	item.text = xstrdup(text);
	list->items[at] = item;
}

static void name_command(struct tr2_plain_log *log, const char *text)
{
	struct strvec argv = STRVEC_INIT;
	const char *name;
	size_t len;

	tr2_perf_line_words(text, &argv);
	name = tr2_part_command_name(argv.v, &len);
	skip_prefix_mem(name, len, "git-", &name, &len);
	if (len < sizeof(log->command) && islower(*name) &&
	    strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-") >= len &&
	    xstrncmpz("git", name, len))
		xsnprintf(log->command, sizeof(log->command), "%.*s", (int)len,
			  name);
	strvec_clear(&argv);
}

/* Like "performance: 0.017025315 s: git command: git status". */
static void take_duration(struct tr2_plain_log *log, uint64_t line_nr,
			  const char *p)
{
	struct tr2_plain_item item = { .line_nr = line_nr };

	item.us = tr2_perf_line_seconds(p + strlen("performance: "), &p);
	if (item.us < 0 || !skip_prefix(p + strspn(p, "0123456789"), " s:", &p))
		return;
	p = tr2_perf_line_skip_blanks(p);
	if (skip_prefix(p, "git command:", &p))
		rank(&log->commands, item, p);
	else
		rank(&log->steps, item, p);
}

/* Whether the line may be the first of a command that someone typed. */
static bool may_follow_pause(const char *line, const char *before)
{
	return (starts_with(line, "trace: built-in:") ||
		starts_with(line, "trace: resolved executable")) &&
	       !find_opening(before, strlen(before))->starts_child;
}

static void take_silence(struct tr2_plain_log *log,
			 const struct tr2_plain_side *side, const char *line,
			 int64_t clock_us)
{
	struct tr2_plain_item item = { .line_nr = side->line_nr };

	if (!side->text || side->clock_us < 0 || clock_us < 0)
		return;
	item.us = tr2_perf_line_between(side->clock_us, clock_us);
	item.before_command = may_follow_pause(line, side->text);
	if (item.us >= MIN_SILENCE_US)
		rank(&log->silences, item, side->text);
}

static bool take_line(struct tr2_plain_log *log, uint64_t line_nr,
		      const char *text, size_t len)
{
	int64_t clock_us;
	const char *p = tr2_plain_log_message(text, len, &clock_us);
	const char *limit = text + len;
	const struct opening *opening = find_opening(p, limit - p);
	struct tr2_plain_side *side = &log->local;
	char *line;

	/* A bar here is that of a perf log. */
	if (p == limit || *p == '|' ||
	    (clock_us < 0 && opening->kind == KIND_OTHER))
		return false;
	if (memmem(text, p - text, "remote:", strlen("remote:")))
		side = &log->remote;
	strip_suffix_mem(text, &len, "\033[K");
	for (limit = text + len; limit > p && isspace(limit[-1]); limit--)
		; /* nothing */
	line = xmemdupz(p, limit > p ? limit - p : 0);

	if (!log->variable || (int)opening->kind < log->kind) {
		log->kind = opening->kind;
		log->variable = variables[opening->kind];
	}
	log->has_clock |= clock_us >= 0;
	if (starts_with(line, "performance: "))
		take_duration(log, line_nr, line);
	if (!*log->command && side == &log->local &&
	    skip_prefix(line, "trace: built-in:", &p))
		name_command(log, p);

	take_silence(log, side, line, clock_us);
	free(side->text);
	*side = (struct tr2_plain_side){ line, clock_us, line_nr };
	return true;
}

bool tr2_plain_log_take(struct tr2_plain_log *log, uint64_t line_nr,
			const char *text, size_t len)
{
	const char *limit = text + len, *end;
	bool found = false;

	/* Progress meters end their lines with CR, and so do some terminals. */
	for (; (end = memchr(text, '\r', limit - text)); text = end + 1)
		found |= take_line(log, line_nr, text, end - text);
	return take_line(log, line_nr, text, limit - text) || found;
}

static void clear_list(struct tr2_plain_list *list)
{
	while (list->nr)
		free(list->items[--list->nr].text);
}

void tr2_plain_log_finish(struct tr2_plain_log *log)
{
	const struct tr2_plain_side *side =
		log->remote.line_nr > log->local.line_nr ? &log->remote :
							   &log->local;

	if (!*log->command && log->commands.nr)
		name_command(log, log->commands.items[0].text);

	/* Such lines are written at an end, so what precedes one says nothing. */
	if (log->kind == KIND_PERFORMANCE) {
		clear_list(&log->silences);
	} else if (side->text) {
		log->last.line_nr = side->line_nr;
		log->last.text = xstrdup(side->text);
		clean_item(&log->last, false);
	}
	for (size_t i = 0; i < log->silences.nr; i++)
		clean_item(&log->silences.items[i], false);
	for (size_t i = 0; i < log->commands.nr; i++)
		clean_item(&log->commands.items[i], true);
	for (size_t i = 0; i < log->steps.nr; i++)
		clean_item(&log->steps.items[i], false);
}

void tr2_plain_log_release(struct tr2_plain_log *log)
{
	clear_list(&log->silences);
	clear_list(&log->commands);
	clear_list(&log->steps);
	free(log->last.text);
	free(log->local.text);
	free(log->remote.text);
}
