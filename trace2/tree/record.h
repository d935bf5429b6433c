#ifndef TR2_TREE_RECORD_H
#define TR2_TREE_RECORD_H

#include "trace2/tree/spots.h"

/*
 * Turns a tree into the line that gitformat-trace2-tree(5) describes.
 * Allocates nothing, and may be called from a signal handler.
 */

/* The members of a record that are known before the process ends. */
enum tr2_record_member {
	TR2_RECORD_SID,
	TR2_RECORD_VERSION,
	TR2_RECORD_FROM,
	TR2_RECORD_TRACEPARENT,
	TR2_RECORD_TRACESTATE,
	TR2_RECORD_ARGV,
	TR2_RECORD_COMMAND,
	TR2_RECORD_MODE,
	TR2_RECORD_ALIAS,
	TR2_RECORD_REPOSITORY,
	TR2_RECORD_MEMBER_NR
};

enum tr2_record_end {
	TR2_RECORD_EXIT,
	TR2_RECORD_SIGNAL,
	TR2_RECORD_DETACH,
	TR2_RECORD_EXEC,
	TR2_RECORD_LIVE,
};

struct tr2_record {
	int pid, part;

	/* Where the tree's times are 0, as Unix and as monotonic time. */
	uint64_t unix_origin, monotonic_origin;
	/* The stretch of those times that this part covers. */
	uint64_t start, end;

	enum tr2_record_end how;
	int code; /* exit code, signal, or pid of the background process */
	const char **exec_argv;
	uint64_t usage[TR2_TREE_USAGE_NR];

	/* For a status: the CPU clock at `end`, and whether there is work. */
	int64_t cpu;
	uint64_t busy_since;
	enum tr2_idle_state idle;

	/* The members as JSON, one after the other. */
	uint16_t member_len[TR2_RECORD_MEMBER_NR];
	size_t members_len, members_alloc;
	char *members;
};

/* Set a member, or replace its value. */
void tr2_record_set(struct tr2_record *record, enum tr2_record_member member,
		    const struct tr2_text *json);
void tr2_record_set_string(struct tr2_record *record,
			   enum tr2_record_member member, const char *value);
void tr2_record_set_argv(struct tr2_record *record,
			 enum tr2_record_member member, const char *first,
			 const char **argv);
void tr2_record_set_sid(struct tr2_record *record, const char *sid);

/*
 * Write the final record of a tree that was stopped. The caller may add members
 * of its own, and closes the object.
 */
void tr2_record_write(struct tr2_text *out, const struct tr2_record *record,
		      const struct tr2_tree *tree,
		      const struct tr2_values *values);

/*
 * Write a record of a tree that goes on, leaving out what does not fit. Note in
 * `spots` how the text can follow repeats.
 */
void tr2_record_write_status(struct tr2_text *out,
			     const struct tr2_record *record,
			     const struct tr2_tree *tree,
			     const struct tr2_values *values,
			     struct tr2_spots *spots);

/* The pieces that both are made of. A final record has no spots. */
void tr2_record_write_process(struct tr2_text *out,
			      const struct tr2_record *record);
void tr2_record_write_categories(struct tr2_text *out,
				 const struct tr2_tree *tree);
void tr2_record_write_node(struct tr2_text *out,
			   const struct tr2_record *record,
			   const struct tr2_tree *tree,
			   const struct tr2_tree_node *node,
			   struct tr2_spot *spot);
void tr2_record_write_tree(struct tr2_text *out,
			   const struct tr2_record *record,
			   const struct tr2_tree *tree,
			   const struct tr2_values *values,
			   struct tr2_spots *spots);

#endif /* TR2_TREE_RECORD_H */
