#include "git-compat-util.h"
#include "date.h"
#include "hex-ll.h"
#include "parse.h"
#include "trace2/read/fold.h"

/* The keys of frequent events, used or not; others are looked up when needed. */
static const char key_names[KEY_NR][16] = {
	[KEY_TYPE] = "event",
	[KEY_SID] = "sid",
	[KEY_THREAD] = "thread",
	[KEY_TIME] = "time",
	[KEY_T_ABS] = "t_abs",
	[KEY_T_REL] = "t_rel",
	[KEY_NESTING] = "nesting",
	[KEY_CATEGORY] = "category",
	[KEY_LABEL] = "label",
	[KEY_MSG] = "msg",
	[KEY_KEY] = "key",
	[KEY_VALUE] = "value",
	[KEY_NAME] = "name",
	[KEY_ARGV] = "argv",
	[KEY_CODE] = "code",
	[KEY_CHILD_ID] = "child_id",
	[KEY_PID] = "pid",
	[KEY_FILE] = "file",
	[KEY_LINE] = "line",
	[KEY_REPO] = "repo",
};

static const char type_names[TYPE_NR][16] = {
	[VERSION] = "version",
	[START] = "start",
	[EXIT] = "exit",
	[ATEXIT] = "atexit",
	[SIGNAL] = "signal",
	[EXEC] = "exec",
	[EXEC_RESULT] = "exec_result",
	[CMD_NAME] = "cmd_name",
	[CMD_MODE] = "cmd_mode",
	[ALIAS] = "alias",
	[DEF_PARAM] = "def_param",
	[DEF_REPO] = "def_repo",
	[CHILD_EXIT] = "child_exit",
	[CHILD_READY] = "child_ready",
	[TIMER] = "timer",
	[COUNTER] = "counter",
	[CHILD_START] = "child_start",
	[REGION_ENTER] = "region_enter",
	[REGION_LEAVE] = "region_leave",
	[DATA] = "data",
	[DATA_JSON] = "data_json",
	[PRINTF] = "printf",
	[ERROR_MESSAGE] = "error",
	[THREAD_START] = "thread_start",
	[THREAD_EXIT] = "thread_exit",
	[TH_TIMER] = "th_timer",
	[TH_COUNTER] = "th_counter",
};

void tr2_event_init(struct tr2_event *event, struct tr2_json *json)
{
	static struct tr2_json_words keys = TR2_JSON_WORDS_INIT(key_names);

	memset(event, 0, sizeof(*event));
	json->keys = &keys;
	event->value = json->values;
	strbuf_init(&event->text, 0);
	event->redact = git_env_bool("GIT_TRACE2_REDACT", 1);
}

void tr2_event_release(struct tr2_event *event)
{
	strbuf_release(&event->text);
}

static bool is_number_or_missing(const struct tr2_json_token *token)
{
	return token == &tr2_json_missing || token->type == TR2_JSON_INTEGER ||
	       token->type == TR2_JSON_REAL;
}

int tr2_event_parse(struct tr2_event *event, const struct tr2_json_token *object)
{
	static struct tr2_json_words types = TR2_JSON_WORDS_INIT(type_names);

	event->object = object;
	event->sid = event->value[KEY_SID];
	event->type = tr2_json_word(&types, event->value[KEY_TYPE]);
	event->is_first = event->type == VERSION;
	if (event->sid->type != TR2_JSON_STRING ||
	    event->value[KEY_TYPE]->type != TR2_JSON_STRING)
		return 0;
	if (event->type && !(is_number_or_missing(event->value[KEY_T_ABS]) &&
			     is_number_or_missing(event->value[KEY_T_REL]) &&
			     is_number_or_missing(event->value[KEY_CODE])))
		return -1;
	return 1;
}

/* The value of `nr` digits, or -1. */
static int digits(const char *p, int nr)
{
	int value = 0;

	while (nr--) {
		unsigned digit = (unsigned char)*p++ - '0';

		if (digit > 9)
			return -1;
		value = value * 10 + digit;
	}
	return value;
}

/* "2019-04-08T19:16:10.507018Z", of which the minute rarely changes. */
static int64_t parse_time(struct tr2_event *event)
{
	const struct tr2_json_token *time = string(event, KEY_TIME);
	const char *p = time->text;
	int second, micro = 0;

	if (time->len < strlen("2019-04-08T19:16:10"))
		return TR2_UNKNOWN;
	if (memcmp(event->minute, p, sizeof(event->minute))) {
		struct tm tm = {
			.tm_year = digits(p, 4) - 1900,
			.tm_mon = digits(p + 5, 2) - 1,
			.tm_mday = digits(p + 8, 2),
			.tm_hour = digits(p + 11, 2),
			.tm_min = digits(p + 14, 2),
		};

		memcpy(event->minute, p, sizeof(event->minute));
		event->minute_us = (int64_t)tm_to_time_t(&tm) * 1000000;
	}
	second = digits(p + 17, 2);
	if (time->len > 26)
		micro = digits(p + 20, 6);
	if (second < 0 || micro < 0 || event->minute_us < 0)
		return TR2_UNKNOWN;
	return event->minute_us + second * 1000000 + micro;
}

int64_t tr2_sid_pid(const char *sid, const char *end)
{
	int64_t pid = 0;

	if (end - sid < 10 || end[-10] != '-' || end[-9] != 'P')
		return 0;
	for (const char *p = end - 8; p < end; p++) {
		if (hexval(*p) > 15)
			return 0;
		pid = pid << 4 | hexval(*p);
	}
	return pid;
}

struct tr2_part *tr2_event_new_part(const struct tr2_event *event)
{
	struct tr2_part *part = tr2_part_new(event->sid, POOL_BLOCK);
	struct tr2_process *process = &part->process;

	part->folder = tr2_part_alloc(part, sizeof(*part->folder));
	part->folder->main.self.node = &process->node;
	process->from_events = true;
	process->argv = tr2_part_alloc(part, sizeof(*process->argv));
	process->pid = tr2_sid_pid(process->sid, process->sid + part->sid_len);
	return part;
}

static void apply_to_thread(struct tr2_event *event, struct tr2_part *part)
{
	struct thread *main_thread = &part->folder->main, *thread = main_thread;
	const struct tr2_json_token *name = string(event, KEY_THREAD);

	if (name->len && (name->len != 4 || memcmp(name->text, "main", 4)))
		thread = tr2_fold_thread(event, part);
	if (!thread)
		return;
	if (!part->process.estimated || event->value[KEY_T_ABS]->len)
		thread->now = tr2_max(thread->now, main_thread->now);

	/* Work after atexit is that of a fork, which has the same sid. */
	if (part->done && thread == main_thread && part->process.end == TR2_END_EXIT) {
		part->done = false;
		part->process.end = TR2_END_DETACH;
	}

	switch (event->type) {
	case REGION_ENTER:
		tr2_fold_region_enter(event, part, thread);
		break;
	case REGION_LEAVE:
		tr2_fold_region_leave(event, part, thread);
		break;
	case CHILD_START:
		tr2_fold_child_start(event, part, thread);
		break;
	case DATA:
	case DATA_JSON:
	case PRINTF:
		tr2_fold_datum(event, part, thread);
		break;
	case ERROR_MESSAGE:
		tr2_fold_error(event, part, thread);
		break;
	case THREAD_EXIT:
		if (thread != main_thread)
			tr2_fold_thread_end(part, thread, tr2_event_seconds(event->value[KEY_T_REL]));
		break;
	case TH_TIMER:
	case TH_COUNTER:
		if (thread != main_thread)
			tr2_fold_meter(event, part, thread->self.node);
		break;
	}
}

static void apply_to_process(struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_process *process = &part->process;
	const struct tr2_json_token **value = event->value;

	switch (event->type) {
	case VERSION:
		process->version = tr2_part_string(part, member(event, "exe"));
		break;
	case START:
		process->argv = tr2_event_keep_argv(event, part, NULL, TR2_TREE_MAX_ARGV);
		break;
	case EXIT:
	case ATEXIT:
		process->end = TR2_END_EXIT;
		process->code = tr2_integer(value[KEY_CODE], 0);
		part->done = event->type == ATEXIT;
		break;
	case SIGNAL:
		process->end = TR2_END_SIGNAL;
		process->code = tr2_integer(member(event, "signo"), 0);
		part->done = true;
		break;
	case EXEC:
		process->end = TR2_END_EXEC;
		process->exec_argv = tr2_event_keep_argv(event, part, NULL, TR2_TREE_MAX_ARGV);
		break;
	case EXEC_RESULT:
		process->end = TR2_END_UNKNOWN;
		process->exec_argv = NULL;
		break;
	case CMD_NAME:
		process->cmd_name = tr2_part_string(part, value[KEY_NAME]);
		break;
	case CMD_MODE:
		process->mode = tr2_part_string(part, value[KEY_NAME]);
		break;
	case ALIAS:
		process->alias = tr2_event_keep_argv(event, part,
						     tr2_event_keep(event, part, member(event, "alias")),
						     TR2_TREE_MAX_ARGV);
		break;
	case DEF_PARAM:
		tr2_fold_param(event, part);
		break;
	case DEF_REPO:
		if (!process->repo)
			process->repo = tr2_event_keep(event, part, member(event, "worktree"));
		break;
	case CHILD_EXIT:
	case CHILD_READY:
		tr2_fold_child_end(event, part);
		break;
	case TIMER:
	case COUNTER:
		tr2_fold_meter(event, part, &process->node);
		break;
	}
}

/* Move the clock of the process, which is that of its main thread. */
static void advance(struct tr2_event *event, struct tr2_part *part)
{
	struct tr2_folder *folder = part->folder;
	struct tr2_node *node = &part->process.node;
	int64_t now = parse_time(event), t_abs = tr2_event_seconds(event->value[KEY_T_ABS]);

	if (now < 0)
		part->process.estimated = true;
	if (!folder->has_origin && !folder->nr_nodes && (now >= 0 || t_abs >= 0)) {
		if (now < 0)
			now = folder->main.now;
		if (t_abs >= 0 || !node->start_us)
			node->start_us = tr2_max(now - tr2_max(t_abs, 0), 0);
		folder->has_origin = t_abs >= 0;
	}
	if (t_abs >= 0 && (now < 0 || event->type == ATEXIT || event->type == SIGNAL))
		now = node->start_us + t_abs;
	if (now >= 0)
		folder->main.now = now;
}

void tr2_event_apply(struct tr2_event *event, struct tr2_part *part)
{
	advance(event, part);
	if (event->type >= CHILD_START)
		apply_to_thread(event, part);
	else
		apply_to_process(event, part);
	part->process.node.end_us = tr2_max(part->folder->main.now,
					    part->process.node.start_us);
}
