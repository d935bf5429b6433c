#ifndef TR2_TREE_UNWIND_H
#define TR2_TREE_UNWIND_H

/*
 * Walks the stack of a thread that a signal has interrupted.
 *
 * Frame pointers miss the caller of a leaf, and end in any library that was
 * built without them. So this follows the tables that the ABI has every
 * function carry for C++ exceptions. Unlike the unwinder of the compiler, it
 * takes no lock, and reads no address that it found unless that lies between
 * the stack pointer and the top of the stack.
 */

#define TR2_MAX_STACK 192

struct tr2_stack {
	size_t nr;
	bool whole; /* it ends with main(), or the function of its thread */
	uintptr_t functions[TR2_MAX_STACK]; /* their starts, innermost first */
};

/* The top of the stack of the calling thread, or 0. Not for a handler. */
uintptr_t tr2_unwind_top(bool is_main_thread);

/* `context` is that of a handler with SA_SIGINFO. Needs tr2_modules_load(). */
void tr2_unwind(struct tr2_stack *stack, const void *context, uintptr_t top);

#endif /* TR2_TREE_UNWIND_H */
