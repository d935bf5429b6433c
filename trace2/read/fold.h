#ifndef TR2_READ_FOLD_H
#define TR2_READ_FOLD_H

#include "trace2/read/event.h"
#include "trace2/read/part.h"

/* Private to event.c and the two files that fold its events. */

enum key {
	KEY_TYPE = 1,
	KEY_SID,
	KEY_THREAD,
	KEY_TIME,
	KEY_T_ABS,
	KEY_T_REL,
	KEY_NESTING,
	KEY_CATEGORY,
	KEY_LABEL,
	KEY_MSG,
	KEY_KEY,
	KEY_VALUE,
	KEY_NAME,
	KEY_ARGV,
	KEY_CODE,
	KEY_CHILD_ID,
	KEY_PID,
	KEY_FILE,
	KEY_LINE,
	KEY_REPO,
	KEY_NR
};

enum type {
	VERSION = 1,
	START,
	EXIT,
	ATEXIT,
	SIGNAL,
	EXEC,
	EXEC_RESULT,
	CMD_NAME,
	CMD_MODE,
	ALIAS,
	DEF_PARAM,
	DEF_REPO,
	CHILD_EXIT,
	CHILD_READY,
	TIMER,
	COUNTER,

	/* These happen on a thread. */
	CHILD_START,
	REGION_ENTER,
	REGION_LEAVE,
	DATA,
	DATA_JSON,
	PRINTF,
	ERROR_MESSAGE,
	THREAD_START,
	THREAD_EXIT,
	TH_TIMER,
	TH_COUNTER,
	TYPE_NR
};

#define POOL_BLOCK 2000

/* One repeat of a region, child or thread that has not ended yet. */
struct span {
	struct span *next;
	struct tr2_node *node;
	int64_t start;
	int64_t id; /* a child's id, or a region's nesting */
};

struct thread {
	struct thread *next;
	struct span self, *regions;
	int64_t now;
	unsigned depth;
	uint64_t hidden; /* open regions that were dropped */
	bool announced; /* by thread_start, so thread_exit is due */
	size_t name_len;
	char name[32];
};

/* Text that is replaced again and again, without taking more memory. */
struct cell {
	char *buf;
	size_t alloc;
};

struct tr2_folder {
	struct thread main, *spare_threads;
	struct span *children, *spare_spans;
	struct tr2_error **last_error;
	struct cell last_message;
	bool has_origin;
	unsigned nr_nodes, nr_threads, nr_children, nr_data, nr_meters;
	unsigned nr_errors, nr_params;
};

static inline const struct tr2_json_token *member(const struct tr2_event *event, const char *key)
{
	return tr2_json_get(event->object, key);
}

/* A member that must be a string; empty if it is not. */
static inline const struct tr2_json_token *string(const struct tr2_event *event, enum key key)
{
	const struct tr2_json_token *token = event->value[key];

	return token->type == TR2_JSON_STRING ? token : &tr2_json_missing;
}

static inline bool is_pair(const char *name, const struct tr2_json_token *first,
			   const struct tr2_json_token *second)
{
	if (*name != *first->text && first->len)
		return false;
	if (strncmp(name, first->text, first->len) || name[first->len] != '/')
		return false;
	name += first->len + 1;
	return !strncmp(name, second->text, second->len) && !name[second->len];
}

static inline struct tr2_node *innermost(const struct thread *thread)
{
	return thread->regions ? thread->regions->node : thread->self.node;
}

/* fold_values.c */

/* Seconds as microseconds, or TR2_UNKNOWN. */
int64_t tr2_event_seconds(const struct tr2_json_token *token);

/* Set event->text to a redacted value. */
void tr2_event_clean(struct tr2_event *event, const struct tr2_json_token *token);

/* A redacted copy of a string; NULL for anything else. */
const char *tr2_event_keep(struct tr2_event *event, struct tr2_part *part,
			   const struct tr2_json_token *token);

/* The command line of the event, after `first` unless that is NULL. */
const char **tr2_event_keep_argv(struct tr2_event *event, struct tr2_part *part,
				 const char *first, size_t limit);

void tr2_fold_datum(struct tr2_event *event, struct tr2_part *part,
		    struct thread *thread);
void tr2_fold_meter(struct tr2_event *event, struct tr2_part *part, struct tr2_node *node);
void tr2_fold_error(struct tr2_event *event, struct tr2_part *part,
		    struct thread *thread);
void tr2_fold_param(struct tr2_event *event, struct tr2_part *part);

/* fold_spans.c */

void tr2_fold_region_enter(struct tr2_event *event, struct tr2_part *part,
			   struct thread *thread);
void tr2_fold_region_leave(struct tr2_event *event, struct tr2_part *part,
			   struct thread *thread);
void tr2_fold_child_start(struct tr2_event *event, struct tr2_part *part,
			  struct thread *thread);
void tr2_fold_child_end(struct tr2_event *event, struct tr2_part *part);

/* Find or start the thread, other than main, of the event. NULL if dropped. */
struct thread *tr2_fold_thread(struct tr2_event *event, struct tr2_part *part);
void tr2_fold_thread_end(struct tr2_part *part, struct thread *thread, int64_t wall);

#endif /* TR2_READ_FOLD_H */
