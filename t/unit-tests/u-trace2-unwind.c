#include "unit-test.h"
#include "trace2/tree/modules.h"
#include "trace2/tree/unwind.h"

#if TR2_CAN_SAMPLE && !defined(NO_MMAP)

#include "trace2/tree/cfi.h"

#define STACK_SIZE 65536 /* a multiple of any page size */
#define NR_WORDS   (STACK_SIZE / sizeof(uintptr_t))

static struct tr2_stack stack;
static struct tr2_stack_bounds bounds;
static uint64_t seed;

static uint64_t random_below(uint64_t limit)
{
	seed = seed * UINT64_C(6364136223846793005) + 1;
	return (seed >> 20) % limit;
}

static uintptr_t random_code(void)
{
	const struct tr2_module *module = tr2_modules_at(random_below(tr2_modules_load()));

	return module->code_start + random_below(module->code_end - module->code_start + 1);
}

/* The likes of what is on a stack, and of what would lead just beyond it. */
static uintptr_t random_word(void)
{
	switch (random_below(5)) {
	case 0:
		return random_code();
	case 1:
		return bounds.low + 8 * random_below(NR_WORDS);
	case 2:
		return bounds.top - 64 + random_below(128);
	case 3:
		return random_below(64) - 32;
	default:
		return seed;
	}
}

static void unwind_from(uintptr_t pc, uintptr_t sp)
{
	static ucontext_t context;

	for (size_t i = 0; i < TR2_NR_REGISTERS; i++)
		*tr2_processor_register(&context.uc_mcontext, i) = random_word();
	*tr2_processor_register(&context.uc_mcontext, TR2_STACK_POINTER) = sp;
	*tr2_processor_pc(&context.uc_mcontext) = pc;
	tr2_unwind(&stack, &context, &bounds);
	cl_assert(stack.nr <= TR2_MAX_STACK);
	cl_assert(stack.nr || stack.whole);
}

static void check_garbage(void)
{
	char *memory = mmap(NULL, 3 * (size_t)STACK_SIZE, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uintptr_t *words = (void *)(memory + STACK_SIZE);
	size_t deepest = 0;

	cl_assert(memory != MAP_FAILED);
	cl_must_pass(mprotect(words, STACK_SIZE, PROT_READ | PROT_WRITE));
	bounds.low = (uintptr_t)words;
	bounds.top = bounds.low + STACK_SIZE;
	for (size_t i = 0; i < NR_WORDS; i++)
		words[i] = random_word();

	for (int i = 0; i < 5000; i++) {
		unwind_from(i % 4 ? random_code() : random_word(),
			    i % 3 ? bounds.low + 8 * random_below(NR_WORDS) : random_word());
		if (stack.nr > deepest)
			deepest = stack.nr;
	}
	cl_assert(deepest > 1);

	/* From a stack that is not the thread's, nothing may be read. */
	for (int i = 0; i < 100; i++)
		unwind_from(random_code(), bounds.low - 4096);

	/* Frames that lead in a circle. */
	for (size_t i = 0; i < NR_WORDS; i++)
		words[i] = (uintptr_t)&words[i];
	for (int i = 0; i < 100; i++)
		unwind_from(random_word(), bounds.low + 512);

	munmap(memory, 3 * (size_t)STACK_SIZE);
}

static void take_sample(int signo UNUSED, siginfo_t *info UNUSED, void *context)
{
	tr2_unwind(&stack, context, &bounds);
}

static int compare_and_raise(const void *a UNUSED, const void *b UNUSED)
{
	/* This must be no tail call. */
	return !raise(SIGUSR1);
}

static size_t depth_of(uintptr_t function)
{
	for (size_t i = 0; i < stack.nr; i++)
		if (stack.functions[i] == function)
			return i + 1;
	return 0;
}

/* Make all libraries look as musl does, or undo that. */
static void swap_tables_of_libraries(void)
{
	static const unsigned char *hidden[TR2_MAX_MODULES];

	for (size_t i = 1; i < tr2_modules_load(); i++)
		SWAP(((struct tr2_module *)tr2_modules_at(i))->frame_index, hidden[i]);
}

static void check_callback(bool hide_tables)
{
	struct sigaction old, action = {
		.sa_sigaction = take_sample,
		.sa_flags = SA_SIGINFO,
	};
	/* Keep the compiler from inlining the library's function. */
	void *(*volatile search)(const void *, const void *, size_t, size_t,
				 int (*)(const void *, const void *)) = bsearch;

	tr2_modules_load();
	bounds = tr2_unwind_bounds(true);
	cl_must_pass(sigaction(SIGUSR1, &action, &old));
	if (hide_tables)
		swap_tables_of_libraries();
	search("a", "b", 1, 1, compare_and_raise);
	if (hide_tables)
		swap_tables_of_libraries();
	sigaction(SIGUSR1, &old, NULL);

	cl_assert(stack.whole);
	cl_assert(depth_of((uintptr_t)compare_and_raise) > 1);
	cl_assert(depth_of((uintptr_t)cmd_main) > depth_of((uintptr_t)compare_and_raise));
}

static volatile uintptr_t deepest_frame;

__attribute__((noinline)) static void innermost_call(void)
{
	deepest_frame = (uintptr_t)__builtin_frame_address(0);
}

__attribute__((noinline)) static void finished_call(void)
{
	innermost_call();
	deepest_frame -= 64;
}

/* So far down that what these calls leave behind is not overwritten. */
__attribute__((noinline)) static void call_far_down(void)
{
	volatile char padding[32768];

	padding[0] = 0;
	finished_call();
	padding[1] = padding[0];
}

static void check_stale_frames(void)
{
	const uintptr_t in_no_module = 4096;

	tr2_modules_load();
	bounds = tr2_unwind_bounds(true);
	call_far_down();
	unwind_from(in_no_module, deepest_frame);
	cl_assert(!depth_of((uintptr_t)finished_call));
}

#else
#define check_stale_frames()	    cl_skip()
#define check_garbage()		    cl_skip()
#define check_callback(hide_tables) cl_skip()
#endif

void test_trace2_unwind__survives_any_stack(void)
{
	check_garbage();
}

void test_trace2_unwind__gets_through_the_c_library_twice(void)
{
	check_callback(false);
}

void test_trace2_unwind__gets_through_libraries_with_no_tables(void)
{
	check_callback(true);
}

void test_trace2_unwind__passes_over_calls_that_have_returned(void)
{
	check_stale_frames();
}
