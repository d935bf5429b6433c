#ifndef TR2_TREE_UNWIND_H
#define TR2_TREE_UNWIND_H

/*
 * Walks the stack of a thread that a signal has interrupted.
 *
 * Frame pointers miss the caller of a leaf, and end in any library that was
 * built without them. So this follows the tables that the ABI has every
 * function carry for C++ exceptions. Unlike the unwinder of the compiler, it
 * takes no lock, and reads no address that it found unless that lies between
 * the stack pointer and the top of the stack, or in a module.
 *
 * Some code has no tables: musl, the vDSO of AArch64, and what is compiled at
 * run time. There it looks for the nearest caller that has.
 */

#define TR2_MAX_STACK 192

struct tr2_stack {
	size_t nr;
	bool whole; /* it ends with main(), or the function of its thread */
	uintptr_t functions[TR2_MAX_STACK]; /* their starts, innermost first */
};

/* If the stack pointer is between these, all from there to `top` is mapped. */
struct tr2_stack_bounds {
	uintptr_t low, top;
};

/* Those of the calling thread; zeros if they are not known. Not for a handler. */
struct tr2_stack_bounds tr2_unwind_bounds(bool is_main_thread);

/* `context` is that of a handler with SA_SIGINFO. Needs tr2_modules_load(). */
void tr2_unwind(struct tr2_stack *stack, void *context,
		const struct tr2_stack_bounds *bounds);

#endif /* TR2_TREE_UNWIND_H */
