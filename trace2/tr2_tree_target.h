#ifndef TR2_TR2_TREE_TARGET_H
#define TR2_TR2_TREE_TARGET_H

/* The target needs POSIX, and the compiler's __atomic built-ins. */
#if !defined(NO_POSIX_GOODIES) && defined(__ATOMIC_RELAXED)
#define TR2_HAVE_TREE_TARGET 1
#else
#define TR2_HAVE_TREE_TARGET 0
#endif

/*
 * The value of trace2.treeTarget, as the writer and "git trace2" both read it.
 */

enum tr2_tree_target_kind {
	TR2_TARGET_OFF,
	TR2_TARGET_UNKNOWN,
	TR2_TARGET_FD,
	TR2_TARGET_PATH, /* a file, a directory, a FIFO or a device */
	TR2_TARGET_SOCKET, /* of either type */
	TR2_TARGET_STREAM,
	TR2_TARGET_DATAGRAM,
};

struct tr2_tree_target {
	enum tr2_tree_target_kind kind;
	int fd;
	const char *path; /* points into the value */
};

/* `value` may be NULL. */
struct tr2_tree_target tr2_tree_target_parse(const char *value);

#endif /* TR2_TR2_TREE_TARGET_H */
