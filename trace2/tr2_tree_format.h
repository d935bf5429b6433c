#ifndef TR2_TREE_FORMAT_H
#define TR2_TREE_FORMAT_H

#include "trace2/tr2_tree_keys.h"

/*
 * What the writer and the readers of tree records must agree on.
 * Documentation/gitformat-trace2-tree.adoc is the specification.
 */

#define TR2_TREE_VERSION 1

/* How every line starts. Quotes are escaped in strings, so it is unique. */
#define TR2_TREE_MAGIC "{\"" TR2_TREE_KEY_TREE "\":"

#define TR2_TREE_REPLACEMENT "\xef\xbf\xbd"
#define TR2_TREE_ELLIPSIS    "\xe2\x80\xa6"

/* The values of "link" in a record that was written back. */
#define TR2_TREE_LINK_INFERRED	"inferred"
#define TR2_TREE_LINK_AMBIGUOUS "ambiguous"

/* The kinds of "subjects". */
#define TR2_TREE_SUBJECT_PATH	"path"
#define TR2_TREE_SUBJECT_FOLDER "folder"
#define TR2_TREE_SUBJECT_REF	"ref"
#define TR2_TREE_SUBJECT_OBJECT "object"

/* While a folder has a file of this name, no record is left there. */
#define TR2_TREE_DISCARD "git-trace2-discard"

enum tr2_tree_kind {
	TR2_TREE_REGION = 'r',
	TR2_TREE_CHILD = 'c',
	TR2_TREE_THREAD = 't',
};

/* The elements of "ru", in order. */
enum tr2_tree_usage {
	TR2_TREE_USER_US,
	TR2_TREE_SYS_US,
	TR2_TREE_MAX_RSS_KB,
	TR2_TREE_MINOR_FAULTS,
	TR2_TREE_MAJOR_FAULTS,
	TR2_TREE_BLOCKS_IN,
	TR2_TREE_BLOCKS_OUT,
	TR2_TREE_VOLUNTARY_SWITCHES,
	TR2_TREE_INVOLUNTARY_SWITCHES,
	TR2_TREE_USAGE_NR
};

/*
 * The columns of "waits", after the node. From the disk on they are inferred.
 */
enum tr2_tree_wait {
	TR2_WAIT_RUN_QUEUE,
	TR2_WAIT_FSYNC,
	TR2_WAIT_LOCK,
	TR2_WAIT_OUTPUT,
	TR2_WAIT_INPUT,
	TR2_WAIT_OTHER,
	TR2_WAIT_DISK,
	TR2_WAIT_CHILD,
	TR2_WAIT_THREADS,
	TR2_WAIT_BUFFERED_OUTPUT,
	TR2_WAIT_NR
};

/* The members of "dropped". */
enum tr2_dropped {
	TR2_DROPPED_REGIONS,
	TR2_DROPPED_CHILDREN,
	TR2_DROPPED_THREADS,
	TR2_DROPPED_DATA,
	TR2_DROPPED_ERRORS,
	TR2_DROPPED_PARAMS,
	TR2_DROPPED_NR
};

/* Their keys, to initialize an array with. */
#define TR2_DROPPED_KEYS                                        \
	{                                                       \
		[TR2_DROPPED_REGIONS] = TR2_TREE_KEY_REGIONS,   \
		[TR2_DROPPED_CHILDREN] = TR2_TREE_KEY_CHILDREN, \
		[TR2_DROPPED_THREADS] = TR2_TREE_KEY_THREADS,   \
		[TR2_DROPPED_DATA] = TR2_TREE_KEY_DATA,         \
		[TR2_DROPPED_ERRORS] = TR2_TREE_KEY_ERRORS,     \
		[TR2_DROPPED_PARAMS] = TR2_TREE_KEY_PARAMS,     \
	}

enum tr2_tree_limit {
	TR2_TREE_MAX_NODES = 2048,
	TR2_TREE_MAX_DEPTH = 64,
	TR2_TREE_MAX_RUNNING = 256,
	TR2_TREE_MAX_DATA = 1024,
	TR2_TREE_MAX_CATEGORIES = 128,
	TR2_TREE_MAX_ERRORS = 16,
	TR2_TREE_MAX_PARAMS = 128,
	TR2_TREE_MAX_FACTS = 128,
	TR2_TREE_MAX_METERS = 256,
	TR2_TREE_MAX_WAITS = 256,
	TR2_TREE_MAX_CALLS = 3584,
	TR2_TREE_MAX_SUBJECTS = 128,
	TR2_TREE_MAX_SETTINGS = 512,
	TR2_TREE_MAX_STRING = 1024,
	TR2_TREE_MAX_SID = 4096,
	TR2_TREE_MAX_ARGV = 4096,
	TR2_TREE_MAX_CHILD_ARGV = 1024,
	TR2_TREE_MAX_TEXT = 128 * 1024,
	TR2_TREE_MAX_RECORD = 768 * 1024,
	TR2_TREE_MAX_STATUS = 64 * 1024,
	TR2_TREE_MAX_UNDELIVERED = 10000,
	TR2_TREE_MAX_DIGITS = 18,

	/* How many equal siblings get a node each before the rest fold. */
	TR2_TREE_CHILDREN_APART = 32,
	TR2_TREE_THREADS_APART = 64,
};

#endif /* TR2_TREE_FORMAT_H */
