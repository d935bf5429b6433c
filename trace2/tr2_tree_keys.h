#ifndef TR2_TREE_KEYS_H
#define TR2_TREE_KEYS_H

/*
 * The keys of a tree record. The writer, the reader and the export of records
 * all take them from here, and a test finds each in gitformat-trace2-tree(5).
 *
 * They are literals and not a table of pointers, which every Git would have to
 * relocate when it starts.
 */

/* The process. */
#define TR2_TREE_KEY_TREE  "tree"
#define TR2_TREE_KEY_SID   "sid"
#define TR2_TREE_KEY_PART  "part"
#define TR2_TREE_KEY_PID   "pid"
#define TR2_TREE_KEY_VER   "ver"
#define TR2_TREE_KEY_ARGV  "argv"
#define TR2_TREE_KEY_CMD   "cmd"
#define TR2_TREE_KEY_MODE  "mode"
#define TR2_TREE_KEY_ALIAS "alias"
#define TR2_TREE_KEY_REPO  "repo"
#define TR2_TREE_KEY_FROM  "from"
#define TR2_TREE_KEY_TP	   "tp"
#define TR2_TREE_KEY_TS	   "ts"
#define TR2_TREE_KEY_T	   "t"
#define TR2_TREE_KEY_RU	   "ru"

/* How the record ended. */
#define TR2_TREE_KEY_EXIT   "exit"
#define TR2_TREE_KEY_SIGNAL "signal"
#define TR2_TREE_KEY_EXEC   "exec"
#define TR2_TREE_KEY_DETACH "detach"
#define TR2_TREE_KEY_LIVE   "live"

/* What the process did. */
#define TR2_TREE_KEY_CATS     "cats"
#define TR2_TREE_KEY_NODES    "nodes"
#define TR2_TREE_KEY_DATA     "data"
#define TR2_TREE_KEY_TIMERS   "timers"
#define TR2_TREE_KEY_COUNTERS "counters"
#define TR2_TREE_KEY_ERRORS   "errors"
#define TR2_TREE_KEY_PARAMS   "params"
#define TR2_TREE_KEY_DROPPED  "dropped"
#define TR2_TREE_KEY_FACTS    "facts"
#define TR2_TREE_KEY_WAITS    "waits"
#define TR2_TREE_KEY_PROFILE  "profile"
#define TR2_TREE_KEY_SETTINGS "settings"

/* In the object at the end of a node. */
#define TR2_TREE_KEY_N	     "n"
#define TR2_TREE_KEY_MIN     "min"
#define TR2_TREE_KEY_MAX     "max"
#define TR2_TREE_KEY_END     "end"
#define TR2_TREE_KEY_FAILED  "failed"
#define TR2_TREE_KEY_OPEN    "open"
#define TR2_TREE_KEY_CARRIED "carried"
#define TR2_TREE_KEY_READY   "ready"
#define TR2_TREE_KEY_MSG     "msg"
#define TR2_TREE_KEY_RUNNING "running"
#define TR2_TREE_KEY_SINCE   "since"

/* In "dropped", beside "data", "errors" and "params". */
#define TR2_TREE_KEY_REGIONS  "regions"
#define TR2_TREE_KEY_CHILDREN "children"
#define TR2_TREE_KEY_THREADS  "threads"

/* In "profile". */
#define TR2_TREE_KEY_PERIOD    "period"
#define TR2_TREE_KEY_BEFORE    "before"
#define TR2_TREE_KEY_CALLS     "calls"
#define TR2_TREE_KEY_FUNCTIONS "functions"
#define TR2_TREE_KEY_BUILDS    "builds"
#define TR2_TREE_KEY_SUBJECTS  "subjects"

/* Only in status files. */
#define TR2_TREE_KEY_ALL      "all"
#define TR2_TREE_KEY_IDLE     "idle"
#define TR2_TREE_KEY_BUSY     "busy"
#define TR2_TREE_KEY_ANSWERED "answered"

/* Only in records that were written back: "kept", and what is in it. */
#define TR2_TREE_KEY_KEPT	"kept"
#define TR2_TREE_KEY_UP		"up"
#define TR2_TREE_KEY_ASKER	"asker"
#define TR2_TREE_KEY_SPAWN	"spawn"
#define TR2_TREE_KEY_LINK	"link"
#define TR2_TREE_KEY_UNKNOWN	"unknown"
#define TR2_TREE_KEY_SEEN	"seen"
#define TR2_TREE_KEY_ESTIMATED	"estimated"
#define TR2_TREE_KEY_INFERRED	"inferred"
#define TR2_TREE_KEY_BACKGROUND "background"
#define TR2_TREE_KEY_REQUEST	"request"

/* In continuation lines. */
#define TR2_TREE_KEY_ID	  "id"
#define TR2_TREE_KEY_SEQ  "seq"
#define TR2_TREE_KEY_TEXT "text"
#define TR2_TREE_KEY_LAST "last"

#endif /* TR2_TREE_KEYS_H */
