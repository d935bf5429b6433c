#ifndef TR2_READ_FOLD_H
#define TR2_READ_FOLD_H

#include "trace2/read/event.h"
#include "trace2/read/part.h"

/* Private to event.c and the files that fold its events. */

enum tr2_fold_key {
	TR2_KEY_TYPE = 1,
	TR2_KEY_SID,
	TR2_KEY_THREAD,
	TR2_KEY_TIME,
	TR2_KEY_T_ABS,
	TR2_KEY_T_REL,
	TR2_KEY_NESTING,
	TR2_KEY_CATEGORY,
	TR2_KEY_LABEL,
	TR2_KEY_MSG,
	TR2_KEY_UNFINISHED,
	TR2_KEY_KEY,
	TR2_KEY_VALUE,
	TR2_KEY_NAME,
	TR2_KEY_ARGV,
	TR2_KEY_CODE,
	TR2_KEY_CHILD_ID,
	TR2_KEY_PID,
	TR2_KEY_FILE,
	TR2_KEY_LINE,
	TR2_KEY_REPO,
	TR2_KEY_NR
};

enum tr2_fold_type {
	TR2_EVENT_VERSION = 1,
	TR2_EVENT_START,
	TR2_EVENT_EXIT,
	TR2_EVENT_ATEXIT,
	TR2_EVENT_SIGNAL,
	TR2_EVENT_EXEC,
	TR2_EVENT_EXEC_RESULT,
	TR2_EVENT_CMD_NAME,
	TR2_EVENT_CMD_MODE,
	TR2_EVENT_ALIAS,
	TR2_EVENT_DEF_PARAM,
	TR2_EVENT_DEF_REPO,
	TR2_EVENT_CHILD_EXIT,
	TR2_EVENT_CHILD_READY,
	TR2_EVENT_TIMER,
	TR2_EVENT_COUNTER,

	/* These happen on a thread. */
	TR2_EVENT_CHILD_START,
	TR2_EVENT_REGION_ENTER,
	TR2_EVENT_REGION_LEAVE,
	TR2_EVENT_DATA,
	TR2_EVENT_DATA_JSON,
	TR2_EVENT_DATA_JSON_DASHED,
	TR2_EVENT_PRINTF,
	TR2_EVENT_ERROR,
	TR2_EVENT_THREAD_START,
	TR2_EVENT_THREAD_EXIT,
	TR2_EVENT_TH_TIMER,
	TR2_EVENT_TH_COUNTER,
	TR2_EVENT_NR
};

#define TR2_FOLD_BLOCK 2000

/* One repeat of a region, child or thread that has not ended yet. */
struct tr2_fold_span {
	struct tr2_fold_span *next;
	struct tr2_node *node;
	int64_t start;
	int64_t id; /* a child's id, or a region's nesting */

	/* In a perf log: a process is known, or thought, to be this child. */
	bool taken, guessed;
};

struct tr2_fold_thread {
	struct tr2_fold_thread *next;
	struct tr2_fold_span self, *regions;
	int64_t now;
	unsigned depth;
	uint64_t hidden; /* open regions that were dropped */
	bool announced; /* by thread_start, so thread_exit is due */
	size_t name_len;
	char name[32];
};

/* Text that is replaced again and again, without taking more memory. */
struct tr2_fold_cell {
	char *buf;
	size_t alloc;
};

struct tr2_fold {
	struct tr2_fold_thread main, *spare_threads;
	struct tr2_fold_span *children, *spare_spans;
	struct tr2_error **last_error;
	struct tr2_fold_cell last_message;
	bool has_origin;
	bool is_tool, only_errors; /* see fold_tools.c */
	unsigned nr_nodes, nr_threads, nr_children, nr_data, nr_meters;
	unsigned nr_errors, nr_params;
};

static inline const struct tr2_json_token *
tr2_fold_member(const struct tr2_event *event, const char *key)
{
	return tr2_json_get(event->object, key);
}

/* A member that must be a string; empty if it is not. */
static inline const struct tr2_json_token *
tr2_fold_string(const struct tr2_event *event, enum tr2_fold_key key)
{
	const struct tr2_json_token *token = event->value[key];

	return token->type == TR2_JSON_STRING ? token : &tr2_json_missing;
}

static inline bool tr2_fold_is_pair(const char *name,
				    const struct tr2_json_token *first,
				    const struct tr2_json_token *second)
{
	if (*name != *first->text && first->len)
		return false;
	if (strncmp(name, first->text, first->len) || name[first->len] != '/')
		return false;
	name += first->len + 1;
	return !strncmp(name, second->text, second->len) && !name[second->len];
}

static inline struct tr2_node *tr2_fold_innermost(const struct tr2_fold_thread
							  *thread)
{
	return thread->regions ? thread->regions->node : thread->self.node;
}

/* fold_values.c */

/* Seconds as microseconds, or TR2_UNKNOWN. */
int64_t tr2_fold_seconds(const struct tr2_json_token *token);

/* Set event->text to a redacted value. */
void tr2_fold_clean(struct tr2_event *event,
		    const struct tr2_json_token *token);

/* A redacted copy of a string; NULL for anything else. */
const char *tr2_fold_keep(struct tr2_event *event, struct tr2_part *part,
			  const struct tr2_json_token *token);

/* The command line of the event, after `first` unless that is NULL. */
const char **tr2_fold_keep_argv(struct tr2_event *event, struct tr2_part *part,
				const char *first, size_t limit);

void tr2_fold_datum(struct tr2_event *event, struct tr2_part *part,
		    struct tr2_fold_thread *thread);
void tr2_fold_meter(struct tr2_event *event, struct tr2_part *part,
		    struct tr2_node *node);
void tr2_fold_error(struct tr2_event *event, struct tr2_part *part,
		    struct tr2_fold_thread *thread);
void tr2_fold_param(struct tr2_event *event, struct tr2_part *part);

/* fold_spans.c */

void tr2_fold_region_enter(struct tr2_event *event, struct tr2_part *part,
			   struct tr2_fold_thread *thread);
void tr2_fold_region_leave(struct tr2_event *event, struct tr2_part *part,
			   struct tr2_fold_thread *thread);
void tr2_fold_child_start(struct tr2_event *event, struct tr2_part *part,
			  struct tr2_fold_thread *thread);
void tr2_fold_child_end(struct tr2_event *event, struct tr2_part *part);

/* Find or start the thread, other than main, of the event. NULL if dropped. */
struct tr2_fold_thread *tr2_fold_find_thread(struct tr2_event *event,
					     struct tr2_part *part);
void tr2_fold_thread_end(struct tr2_part *part, struct tr2_fold_thread *thread,
			 int64_t wall);

/* fold_tools.c */

/* For a process that is not Git: before its first event, and after each. */
void tr2_fold_tool_init(const struct tr2_event *event, struct tr2_part *part);
void tr2_fold_tool_event(const struct tr2_event *event, struct tr2_part *part);

/* The thread that its event counts for, or NULL if none. */
struct tr2_fold_thread *tr2_fold_tool_thread(struct tr2_event *event,
					     struct tr2_part *part);

#endif /* TR2_READ_FOLD_H */
