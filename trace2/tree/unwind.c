#include "git-compat-util.h"
#include "thread-utils.h"
#include "trace2/tree/modules.h"
#include "trace2/tree/unwind.h"

#if TR2_CAN_SAMPLE

#include "trace2/tree/cfi.h"
#include <sys/auxv.h>

#define WORD sizeof(uintptr_t)

/* The kernel maps nothing else this close to the top of the main stack. */
#define MAIN_STACK_ROOM ((uintptr_t)128 << 20)

/* The frames of musl's realpath() and printf() have some 8 KiB. */
#define MAX_GAP 16384

/* A C library needs no more stack than this to start a thread. */
#define MAX_THREAD_START 256

/*
 * These bound the time that one sample takes, whatever is on the stack. Were it
 * longer than the timer's period, the thread would never get back to its work.
 */
#define MAX_GUESSES	    256
#define MAX_PLACES_SEARCHED 16384
#define MAX_TAIL_CALLER_LEN 1024

/* Where a stack is whole. A program that only links our library may have none. */
int main(int argc, const char **argv) __attribute__((weak));

struct frame {
	uintptr_t pc, registers[TR2_NR_REGISTERS];
};

struct ascent {
	struct frame frame;
	uintptr_t bottom, top; /* what may be read */
	bool is_innermost;
	unsigned int guesses, places_searched;
};

/* A guess may lead to the poison between the variables of a frame. */
__attribute__((no_sanitize_address)) static bool
read_word(const struct ascent *walk, uintptr_t address, uintptr_t *word)
{
	if (address < walk->bottom || address >= walk->top || address % WORD)
		return false;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	*word = *(const uintptr_t *)address;
	return true;
}

static bool go_to_caller(const struct ascent *walk, struct frame *frame,
			 const struct tr2_cfi_rules *rules)
{
	uintptr_t *registers = frame->registers, caller_sp;
	/* Only a function that is in no call can still have it in the register. */
	bool is_leaf = !TR2_CALL_PUSHES && walk->is_innermost &&
		       !rules->saved[TR2_RETURN_ADDRESS];

	if (rules->base >= TR2_NR_REGISTERS ||
	    (!is_leaf && !rules->saved[TR2_RETURN_ADDRESS]))
		return false;
	caller_sp = registers[rules->base] + rules->offset;
	if (caller_sp < registers[TR2_STACK_POINTER] + !is_leaf ||
	    caller_sp > walk->top)
		return false;
	for (size_t i = 0; i < TR2_NR_REGISTERS; i++)
		if (rules->saved[i] &&
		    !read_word(walk, caller_sp + rules->saved[i], &registers[i]))
			return false;
	registers[TR2_STACK_POINTER] = caller_sp;
	frame->pc = tr2_processor_strip(registers[TR2_RETURN_ADDRESS]);
	return true;
}

static bool has_rules(uintptr_t pc)
{
	struct tr2_cfi_rules rules;

	return tr2_cfi_find(&rules, pc);
}

/* Decode the instruction that ends at `end`. */
static enum tr2_branch branch_before(uintptr_t end, uintptr_t *target)
{
	unsigned char code[TR2_CODE_BYTES];

	if (!tr2_modules_copy(tr2_modules_find(end - 1), code, end - sizeof(code),
			      sizeof(code)))
		return TR2_BRANCH_NONE;
	return tr2_processor_branch(code, end, target);
}

/* Count one more word of the stack, or byte of code, that is searched. */
static bool may_search(struct ascent *walk)
{
	return ++walk->places_searched <= MAX_PLACES_SEARCHED;
}

/*
 * Return false if `target` is in no module. If it is a stub, make it the function
 * behind that, or 0 if that is not known.
 */
static bool skip_stub(uintptr_t *target)
{
	const struct tr2_module *module = tr2_modules_find(*target);
	unsigned char code[TR2_CODE_BYTES];
	uintptr_t slot;

	if (!tr2_modules_copy(module, code, *target, sizeof(code)))
		return false;
	slot = tr2_processor_stub_slot(code, *target);
	if (slot && !tr2_modules_copy(module, target, slot, WORD))
		*target = 0;
	return true;
}

/*
 * Return false if there is no call before this return address. Else `callee` is
 * the function that it calls, be it through a stub, or 0 if that is not known.
 */
static bool find_callee(uintptr_t return_address, uintptr_t *callee)
{
	enum tr2_branch branch = branch_before(return_address, callee);

	if (branch == TR2_BRANCH_CALL)
		return skip_stub(callee);
	*callee = 0;
	return branch == TR2_BRANCH_INDIRECT_CALL;
}

/* As the target of a tail call, any code that has no tables. */
#define INTO_GAP 0

/* Whether the function at `from` is a short one that ends by jumping to `to`. */
static bool has_tail_call(struct ascent *walk, uintptr_t from, uintptr_t to)
{
	struct tr2_cfi_rules rules;
	uintptr_t target;

	if (!tr2_cfi_find(&rules, from) || rules.size > MAX_TAIL_CALLER_LEN)
		return false;
	for (uintptr_t end = from + rules.size; end > from && may_search(walk); end--) {
		if (branch_before(end, &target) != TR2_BRANCH_JUMP ||
		    target - from < rules.size)
			continue;
		if (to == INTO_GAP ? skip_stub(&target) && !has_rules(target) :
				     target == to)
			return true;
	}
	return false;
}

/*
 * Between the variables of a frame are the return addresses of calls that ended
 * long ago, even whole chains of them. So believe a guess only if its function
 * is calling code that has no tables, and if the return address in its own frame
 * follows a call that may be of that very function.
 */
static bool is_plausible(struct ascent *walk, struct frame guess,
			 const struct tr2_cfi_rules *rules, uintptr_t its_callee)
{
	uintptr_t callee;

	if (!go_to_caller(walk, &guess, rules) || !find_callee(guess.pc, &callee))
		return false;
	if (callee && callee != rules->start &&
	    !has_tail_call(walk, callee, rules->start))
		return false;
	return !has_rules(its_callee) || has_tail_call(walk, its_callee, INTO_GAP) ||
	       rules->start == (uintptr_t)main;
}

/*
 * Try the return address in `slot`. The frame pointer of its function is either
 * still in the register, or was pushed somewhere below.
 */
static bool try_return_address(struct ascent *walk, uintptr_t slot)
{
	uintptr_t sp = walk->frame.registers[TR2_STACK_POINTER], callee;
	struct frame guess = walk->frame;
	uintptr_t *fp = &guess.registers[TR2_FRAME_POINTER];
	struct tr2_cfi_rules rules;

	if (!read_word(walk, slot, &guess.pc) || !find_callee(guess.pc, &callee) ||
	    !tr2_cfi_find(&rules, guess.pc - 1))
		return false;
	guess.registers[TR2_STACK_POINTER] = slot + WORD;

	for (uintptr_t below = slot; ++walk->guesses < MAX_GUESSES;) {
		if (is_plausible(walk, guess, &rules, callee)) {
			walk->frame = guess;
			return true;
		}
		if (rules.base != TR2_FRAME_POINTER)
			return false;
		do {
			below -= WORD;
			if (below < sp || !may_search(walk) || !read_word(walk, below, fp))
				return false;
		} while (*fp <= slot || *fp >= walk->top);
	}
	return false;
}

/* The way out of code with no tables where calls push their return address. */
static bool search_stack(struct ascent *walk)
{
	uintptr_t sp = walk->frame.registers[TR2_STACK_POINTER];

	for (uintptr_t slot = sp; slot - sp < MAX_GAP && slot < walk->top &&
				  walk->guesses < MAX_GUESSES && may_search(walk);
	     slot += WORD) {
		uintptr_t word;

		if (read_word(walk, slot, &word) && tr2_modules_find(word) &&
		    try_return_address(walk, slot))
			return true;
	}
	return false;
}

/*
 * The way out where they do not. There, each function that calls another keeps a
 * record of its caller's frame pointer and its own return address, and has the
 * frame pointer point to that.
 */
static bool follow_records(struct ascent *walk, bool is_innermost)
{
	struct frame *frame = &walk->frame;
	uintptr_t *sp = &frame->registers[TR2_STACK_POINTER];
	uintptr_t *fp = &frame->registers[TR2_FRAME_POINTER];
	uintptr_t link = tr2_processor_strip(frame->registers[TR2_RETURN_ADDRESS]);
	struct tr2_cfi_rules rules;
	uintptr_t saved = 0;

	/* A leaf has made no record, and the register still has its caller. */
	read_word(walk, *fp + WORD, &saved);
	if (is_innermost)
		frame->pc = link != tr2_processor_strip(saved) ? link : 0;

	while (!tr2_cfi_find(&rules, frame->pc - 1)) {
		uintptr_t record = *fp;

		if (record < *sp || ++walk->guesses >= MAX_GUESSES ||
		    !read_word(walk, record + WORD, &saved) ||
		    !read_word(walk, record, fp))
			return false;
		frame->pc = tr2_processor_strip(saved);
		*sp = record + 2 * WORD;
	}

	/* The caller's rules say where in its frame its own record is. */
	if (rules.base == TR2_STACK_POINTER && rules.saved[TR2_FRAME_POINTER]) {
		uintptr_t its_sp = *fp - rules.saved[TR2_FRAME_POINTER] - rules.offset;

		if (its_sp >= *sp && its_sp < walk->top)
			*sp = its_sp;
	}
	return true;
}

/*
 * Get from code that has no tables to the nearest caller that has, and add one
 * function for all that lies between: the one that was called, if we can tell.
 */
static bool cross_gap(struct ascent *walk, struct tr2_stack *stack)
{
	uintptr_t function = walk->frame.pc, callee;
	uintptr_t sp = walk->frame.registers[TR2_STACK_POINTER];
	bool is_innermost = walk->is_innermost, crossed;

	walk->is_innermost = false;
	crossed = TR2_CALL_PUSHES ? search_stack(walk) :
				    follow_records(walk, is_innermost);

	/* musl does not mark the outermost frame of a thread. */
	stack->whole = !crossed && !is_innermost && walk->top - sp <= MAX_THREAD_START;
	if (stack->whole)
		return false;

	if (crossed && tr2_modules_find(function) &&
	    find_callee(walk->frame.pc, &callee) && callee && !has_rules(callee))
		function = callee;
	if (crossed || is_innermost)
		stack->functions[stack->nr++] = function;
	return crossed;
}

/* Leave out how glibc starts a thread, whose outermost function is `first`. */
static void drop_thread_start(struct tr2_stack *stack, uintptr_t first)
{
	const struct tr2_module *program = tr2_modules_at(0);
	size_t nr = stack->nr;

	/* In a static link, we can only go by there being one such function. */
	if (tr2_modules_find(first) == program && nr > 1)
		nr--;
	while (nr && tr2_modules_find(stack->functions[nr - 1]) != program)
		nr--;
	if (nr)
		stack->nr = nr;
}

/* Add the function of the current frame. Return false if it is the last. */
static bool step(struct ascent *walk, struct tr2_stack *stack)
{
	/* A call may be the last instruction of its function. */
	uintptr_t pc = walk->frame.pc - !walk->is_innermost;
	struct tr2_cfi_rules rules;
	bool has_caller;

	if (!tr2_cfi_find(&rules, pc))
		return cross_gap(walk, stack);
	if (rules.outermost) {
		stack->whole = true;
		drop_thread_start(stack, rules.start);
		return false;
	}
	stack->functions[stack->nr++] = rules.start;
	if (rules.start == (uintptr_t)main) {
		stack->whole = true;
		return false;
	}

	/* The stubs of the linker are as just after a call. */
	if (walk->is_innermost && rules.base >= TR2_NR_REGISTERS) {
		rules.base = TR2_STACK_POINTER;
		rules.offset = TR2_CALL_PUSHES;
	}
	has_caller = go_to_caller(walk, &walk->frame, &rules);
	walk->is_innermost = false;
	return has_caller;
}

void tr2_unwind(struct tr2_stack *stack, void *context,
		const struct tr2_stack_bounds *bounds)
{
	ucontext_t *interrupted = context;
	struct ascent walk = { .is_innermost = true };
	uintptr_t sp;

	walk.frame.pc = *tr2_processor_pc(&interrupted->uc_mcontext);
	for (size_t i = 0; i < TR2_NR_REGISTERS; i++)
		walk.frame.registers[i] =
			*tr2_processor_register(&interrupted->uc_mcontext, i);
	sp = walk.frame.registers[TR2_STACK_POINTER];

	/* From another stack, such as that for signals, the way is not all mapped. */
	if (sp > bounds->low + TR2_RED_ZONE && sp < bounds->top &&
	    sp - (uintptr_t)interrupted->uc_stack.ss_sp > interrupted->uc_stack.ss_size) {
		walk.bottom = sp - TR2_RED_ZONE;
		walk.top = bounds->top - bounds->top % WORD;
	}

	stack->nr = 0;
	stack->whole = false;
	while (stack->nr < ARRAY_SIZE(stack->functions) && step(&walk, stack))
		; /* nothing */
}

struct tr2_stack_bounds tr2_unwind_bounds(bool is_main_thread)
{
	struct tr2_stack_bounds bounds = { 0 };
#ifndef NO_PTHREADS
	pthread_attr_t attributes;
	void *low = NULL;
	size_t size = 0;

	if (!is_main_thread && !pthread_getattr_np(pthread_self(), &attributes)) {
		pthread_attr_getstack(&attributes, &low, &size);
		pthread_attr_destroy(&attributes);
		bounds.low = (uintptr_t)low;
		bounds.top = bounds.low + size;
	}
#endif
	if (is_main_thread) {
		/* The kernel puts these bytes above the first frame. */
		bounds.top = getauxval(AT_RANDOM);
		if (bounds.top > MAIN_STACK_ROOM)
			bounds.low = bounds.top - MAIN_STACK_ROOM;
	}
	return bounds;
}

#endif /* TR2_CAN_SAMPLE */
