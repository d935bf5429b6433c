#include "git-compat-util.h"
#include "hash.h"
#include "trace2/tr2_rate.h"
#include "trace2/tr2_subject.h"

/* Below this size, a new object takes far less time than lies between samples. */
#define LARGE_OBJECT (64 * 1024)

/* The fields of `current`. A length above the maximum means that it was cut. */
#define CURRENT(kind, start, len) ((uint32_t)((start) << 16 | (len) << 8 | (kind)))
#define KIND_OF(current)	  ((current)&0xff)
#define LEN_OF(current)		  ((current) >> 8 & 0xff)
#define START_OF(current)	  ((current) >> 16)

#if TR2_CAN_SAMPLE
/* Keeps the compiler from moving a store past the one that a handler goes by. */
#define signal_fence()	   __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define increment(counter) __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED)
#else
#define signal_fence()	   ((void)0)
#define increment(counter) (++*(counter))
#endif

struct tr2_subject_hooks tr2_subject_hooks;

void tr2_subject_set(struct trace2_subject *subject, enum tr2_subject_kind kind,
		     const void *bytes, size_t len)
{
	struct tr2_subject_stack *stack = subject->stack;
	size_t start, shared;

	if (!stack) {
		stack = subject->stack = tr2_subject_hooks.own_stack();
		if (!stack)
			return;
		subject->outer = stack->current;
	}
	stack->current = subject->outer;
	if (!kind)
		return;
	if (len > TR2_SUBJECT_MAX)
		len = TR2_SUBJECT_MAX + 1;

	/*
	 * Folders nest to any depth, but "a/b/" needs only two more bytes after
	 * "a/". If there is no room even so, the outer subject stays.
	 */
	start = START_OF(subject->outer);
	shared = LEN_OF(subject->outer);
	if (shared &&
	    (shared > len || memcmp(stack->bytes + start, bytes, shared))) {
		start += shared;
		shared = 0;
	}
	if (start + len > sizeof(stack->bytes))
		return;

	signal_fence();
	if (len)
		memcpy(stack->bytes + start + shared,
		       (const char *)bytes + shared, len - shared);
	signal_fence();
	stack->current = CURRENT(kind, start, len);
}

void tr2_subject_string(struct trace2_subject *subject,
			enum tr2_subject_kind kind, const char *string)
{
	size_t len = string ? strlen(string) : 0;

	if (!len)
		kind = TR2_SUBJECT_NONE;
	else if (kind == TR2_SUBJECT_PATH && string[len - 1] == '/')
		kind = TR2_SUBJECT_FOLDER;
	tr2_subject_set(subject, kind, string, len);
}

void tr2_subject_object(struct trace2_subject *subject,
			const struct object_id *oid)
{
	size_t len = oid->algo == GIT_HASH_SHA256 ? GIT_SHA256_RAWSZ :
						    GIT_SHA1_RAWSZ;

	tr2_subject_set(subject, TR2_SUBJECT_OBJECT, oid->hash, len);
}

void tr2_subject_new_object(struct trace2_subject *subject, size_t size)
{
	static unsigned int nr_new_objects;
	unsigned int number;

	if (size < LARGE_OBJECT)
		return;
	number = increment(&nr_new_objects);
	tr2_subject_set(subject, TR2_SUBJECT_NEW_OBJECT, &number,
			sizeof(number));
}

void tr2_subject_identify(struct trace2_subject *subject,
			  const struct object_id *oid)
{
	struct tr2_subject_text before, after;

	if (!subject->stack ||
	    KIND_OF(subject->stack->current) != TR2_SUBJECT_NEW_OBJECT)
		return;
	tr2_subject_get(subject->stack, &before);
	tr2_subject_object(subject, oid);
	tr2_subject_get(subject->stack, &after);
	tr2_subject_hooks.rename(&before, &after);
}

void tr2_subject_get(const struct tr2_subject_stack *stack,
		     struct tr2_subject_text *text)
{
	uint32_t current = stack->current;

	text->kind = KIND_OF(current);
	text->is_cut = LEN_OF(current) > TR2_SUBJECT_MAX;
	text->len = LEN_OF(current) - text->is_cut;
	memcpy(text->bytes, stack->bytes + START_OF(current), text->len);
}
