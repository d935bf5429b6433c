#ifndef TR2_SUBJECT_H
#define TR2_SUBJECT_H

/*
 * A stack says that Git was searching a diff, but not in which file. So code
 * that works on one path, folder, ref or object after another names it, and the
 * profiler notes that subject with some of its samples:
 *
 *	TRACE2_SUBJECT(subject);
 *
 *	for (i = 0; i < nr; i++) {
 *		trace2_subject_path(&subject, paths[i]);
 *		...
 *	}
 *
 * A subject holds until the next one is named, or until its variable goes out
 * of scope in any way. Then that of the caller holds again.
 *
 * The text is copied to memory that belongs to the thread and is never freed.
 * So the caller may change or free its string at once, and no mistake here can
 * make the profiler read what is gone. That takes about 150 instructions if
 * the thread is being sampled, and one test if no thread is. errno is kept.
 */

struct object_id;

/* Its members are private. */
struct trace2_subject {
	struct tr2_subject_stack *stack; /* NULL until a subject is named */
	uint32_t outer;
};

/* Where the compiler cannot clean up, there is no profiler either. */
#ifdef __GNUC__
#define TRACE2_SUBJECT(name) \
	struct trace2_subject name __attribute__((cleanup(tr2_subject_leave))) = { 0 }
#else
#define TRACE2_SUBJECT(name) struct trace2_subject name = { 0 }
#endif

/* A path that ends in a slash is a folder. NULL or "" names nothing. */
#define trace2_subject_path(subject, path) \
	TR2_SUBJECT_IF(tr2_subject_string(subject, TR2_SUBJECT_PATH, path))
#define trace2_subject_ref(subject, refname) \
	TR2_SUBJECT_IF(tr2_subject_string(subject, TR2_SUBJECT_REF, refname))

/* With or without its last slash. The top of the tree has a `len` of 0. */
#define trace2_subject_folder(subject, path, len) \
	TR2_SUBJECT_IF(tr2_subject_set(subject, TR2_SUBJECT_FOLDER, path, len))

#define trace2_subject_object(subject, oid) \
	TR2_SUBJECT_IF(tr2_subject_object(subject, oid))

/*
 * The id of an object that is being received is known only when the work is
 * done. Call the first before that work and the second after it. They do
 * nothing for a small object.
 */
#define trace2_subject_new_object(subject, size) \
	TR2_SUBJECT_IF(tr2_subject_new_object(subject, size))
#define trace2_subject_identify(subject, oid) \
	TR2_SUBJECT_IF(tr2_subject_identify(subject, oid))

/*
 * The rest is for the profiler, and for the macros above.
 */

enum tr2_subject_kind {
	TR2_SUBJECT_NONE,
	TR2_SUBJECT_PATH,
	TR2_SUBJECT_FOLDER,
	TR2_SUBJECT_REF,
	TR2_SUBJECT_OBJECT, /* the bytes are those of its id */
	TR2_SUBJECT_NEW_OBJECT, /* the bytes tell it from other new objects */
};

#define TR2_SUBJECT_MAX 200

struct tr2_subject_text {
	uint8_t kind, len;
	bool is_cut;
	char bytes[TR2_SUBJECT_MAX];
};

/*
 * The subjects of one thread, with the outermost first. A zeroed struct has
 * none. `current` holds the kind, place and length of the innermost, so that a
 * signal handler sees it change in one store.
 */
struct tr2_subject_stack {
	volatile uint32_t current;
	char bytes[5 * TR2_SUBJECT_MAX];
};

/* Copy the innermost subject. This is for a signal handler of the same thread. */
void tr2_subject_get(const struct tr2_subject_stack *stack,
		     struct tr2_subject_text *text);

/* The profiler sets these before there are threads. */
extern struct tr2_subject_hooks {
	/* NULL if the calling thread is not sampled. */
	struct tr2_subject_stack *(*own_stack)(void);

	/* What was noted as `before` has turned out to be `after`. */
	void (*rename)(const struct tr2_subject_text *before,
		       const struct tr2_subject_text *after);
} tr2_subject_hooks;

#define TR2_SUBJECT_IF(call)                     \
	do {                                     \
		if (tr2_subject_hooks.own_stack) \
			call;                    \
	} while (0)

void tr2_subject_set(struct trace2_subject *subject, enum tr2_subject_kind kind,
		     const void *bytes, size_t len);
void tr2_subject_string(struct trace2_subject *subject,
			enum tr2_subject_kind kind, const char *string);
void tr2_subject_object(struct trace2_subject *subject,
			const struct object_id *oid);
void tr2_subject_new_object(struct trace2_subject *subject, size_t size);
void tr2_subject_identify(struct trace2_subject *subject,
			  const struct object_id *oid);

static inline void tr2_subject_leave(struct trace2_subject *subject)
{
	if (subject->stack)
		subject->stack->current = subject->outer;
}

#endif /* TR2_SUBJECT_H */
