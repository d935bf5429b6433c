#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/modules.h"
#include "trace2/tree/profiler.h"
#include "trace2/tree/subjects.h"
#include "trace2/tree/usage.h"

#if TR2_CAN_SAMPLE

#include <sys/syscall.h>

/*
 * Beyond the first limit, a call stands for those that are left out below its
 * caller. Beyond the second, there is room only for one such call in each node.
 */
#define MAX_REAL_CALLS (TR2_TREE_MAX_CALLS - 512)
#define MAX_DEEP_CALLS (TR2_TREE_MAX_CALLS - 256)

#define NR_FUNCTIONS 1024

/* The table that finds a function by its address fits on a page. */
#define SLOT_BITS 11
#define NR_SLOTS  (1 << SLOT_BITS)

/* Nobody asks what a quick command was working on. */
#define MIN_CPU_FOR_SUBJECTS_US 50000

enum pseudo_function {
	BROKEN_STACK = 1,
	NO_ROOM,
	UNKNOWN_CODE,
};

#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define SET(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_RELEASE)

/*
 * Calls are kept in the order in which they were first seen, so each comes after
 * its caller, and a process with one sample touches one page. Call 0 stands for
 * the process. Its callees are the roots, whose `function` is a node plus 1.
 */
static struct call {
	uintptr_t function; /* 0 while the call is not in the tree */
	uint32_t count;
	uint16_t caller, first_callee, next_sibling;
} calls[1 + TR2_TREE_MAX_CALLS];
static unsigned int nr_calls;

static tr2_tick_fn *on_tick;
static uint64_t kernel_tick_ns, ticks_in_period;
static int64_t cpu_before_ns;

static size_t spread(uint64_t value)
{
	return value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

/* Return a call that is not in use, or 0 if there are `limit` already. */
static uint16_t reserve_call(unsigned int limit)
{
	unsigned int nr = GET(nr_calls);

	while (nr < limit)
		if (__atomic_compare_exchange_n(&nr_calls, &nr, nr + 1, false,
						__ATOMIC_ACQ_REL,
						__ATOMIC_ACQUIRE))
			return nr + 1;
	return 0;
}

static uint16_t find_sibling(uint16_t at, uintptr_t function)
{
	/* A list that is cleared while we walk it could lead in a circle. */
	for (size_t steps = 0; at && steps < ARRAY_SIZE(calls); steps++) {
		if (GET(calls[at].function) == function)
			return at;
		at = GET(calls[at].next_sibling);
	}
	return 0;
}

/*
 * Return the index of a call, or 0 if it is new and there are `limit`. Two
 * threads that add the same call at once get one each, which readers add up.
 */
static uint16_t find_call(uint16_t caller, uintptr_t function, unsigned int limit)
{
	uint16_t *first = &calls[caller].first_callee;
	uint16_t next = GET(*first), at = find_sibling(next, function);

	if (at)
		return at;
	at = reserve_call(limit);
	if (!at)
		return 0;
	SET(calls[at].caller, caller);
	SET(calls[at].function, function);
	do {
		SET(calls[at].next_sibling, next);
	} while (!__atomic_compare_exchange_n(first, &next, at, false,
					      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
	return at;
}

void tr2_profiler_sample(const struct tr2_profiler_thread *thread,
			 uint16_t node, unsigned int periods, void *context)
{
	uint16_t root = find_call(0, node + 1, TR2_TREE_MAX_CALLS), at = root;
	struct tr2_stack stack;

	if (!root)
		return;
	tr2_unwind(&stack, context, &thread->stack);
	if (!stack.whole || !stack.nr)
		at = find_call(at, BROKEN_STACK, MAX_DEEP_CALLS);
	while (at && stack.nr--) {
		uintptr_t function = stack.functions[stack.nr];
		uint16_t caller = at;

		if (!tr2_modules_find(function))
			function = UNKNOWN_CODE;
		at = find_call(caller, function, MAX_REAL_CALLS);
		if (!at) {
			at = find_call(caller, NO_ROOM, MAX_DEEP_CALLS);
			break;
		}
	}
	if (!at)
		at = find_call(root, NO_ROOM, TR2_TREE_MAX_CALLS);
	if (!at)
		return;
	__atomic_add_fetch(&calls[at].count, periods, __ATOMIC_RELAXED);
	tr2_subjects_sample(&thread->subjects, at, periods);
}

/*
 * The kernel looks at CPU timers only on its own ticks. One that expires just
 * after a random one of those gives a short command its fair chance.
 */
static int arm(struct tr2_profiler_thread *thread, int tid)
{
	uint64_t first = spread(getnanotime() + tid) % ticks_in_period;

	if (tr2_tick_create(&thread->tick, tid, on_tick))
		return -1;
	tr2_tick_set(&thread->tick, first * kernel_tick_ns + 1,
		     ticks_in_period * kernel_tick_ns);
	return 0;
}

int tr2_profiler_start(struct tr2_profiler_thread *main_thread, int tid,
		       int rate, tr2_tick_fn *fn)
{
	struct timespec tick;

	on_tick = NULL;

	/* The vDSO would answer this from a page that nothing else needs. */
	if (syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick))
		return -1;
	kernel_tick_ns = tick.tv_nsec < 1000000 ? 1000000 : tick.tv_nsec;
	ticks_in_period = (1000000000 / rate + kernel_tick_ns / 2) /
			  kernel_tick_ns;
	if (!ticks_in_period)
		ticks_in_period = 1;

	tr2_modules_load();
	main_thread->stack = tr2_unwind_bounds(true);
	cpu_before_ns = tr2_usage_cpu(tr2_usage_process_clock());
	tr2_subject_hooks.rename = tr2_subjects_rename;
	on_tick = fn;
	if (!arm(main_thread, tid))
		return 0;
	on_tick = NULL;
	return -1;
}

void tr2_profiler_thread_start(struct tr2_profiler_thread *thread, int tid)
{
	if (!on_tick)
		return;
	thread->stack = tr2_unwind_bounds(false);
	arm(thread, tid);
}

void tr2_profiler_thread_exit(struct tr2_profiler_thread *thread)
{
	tr2_tick_delete(&thread->tick);
}

/*
 * What follows is for one caller at a time, who holds the lock on the tree.
 * Other threads may still add samples.
 */

static struct function {
	uintptr_t address;
	char name[TR2_MAX_SYMBOL];
} functions[NR_FUNCTIONS];
static size_t nr_functions;
static uint16_t function_numbers[NR_SLOTS]; /* from 1 */

/* The number of each call in the record, from 1; 0 if it is not there. */
static uint16_t call_numbers[ARRAY_SIZE(calls)];

static uint16_t *function_number(uintptr_t address)
{
	size_t slot = spread(address);

	while (function_numbers[slot] &&
	       functions[function_numbers[slot] - 1].address != address)
		slot = (slot + 1) % NR_SLOTS;
	return &function_numbers[slot];
}

static size_t index_of_function(uintptr_t address)
{
	uint16_t *number = function_number(address);

	if (!*number && nr_functions >= NR_FUNCTIONS - 1)
		number = function_number(address = NO_ROOM);
	if (!*number) {
		functions[nr_functions].address = address;
		functions[nr_functions].name[0] = '\0';
		*number = ++nr_functions;
	}
	return *number - 1;
}

static char *name_if_wanted(uintptr_t address)
{
	uint16_t number = *function_number(address);
	char *name = number ? functions[number - 1].name : NULL;

	/* Of several names, "read" says more than "__libc_read". */
	return name && (!*name || *name == '_') ? name : NULL;
}

static void write_calls(struct tr2_text *out, size_t nr_nodes)
{
	size_t nr = GET(nr_calls), nr_written = 0;

	tr2_text_open(out, TR2_TREE_KEY_CALLS, '[');
	for (size_t at = 1; at <= nr; at++) {
		uintptr_t function = GET(calls[at].function);
		uint16_t caller = GET(calls[at].caller);
		int64_t up;

		call_numbers[at] = 0;
		if (!function || !caller || caller >= at)
			continue; /* a root, or one that is just being added */
		up = call_numbers[caller];
		if (!up && !GET(calls[caller].caller)) {
			uintptr_t node = GET(calls[caller].function) - 1;

			up = node <= nr_nodes ? -(int64_t)node : 0;
		}
		tr2_text_put(out, "[");
		tr2_text_put_int(out, up);
		tr2_text_put_int(out, index_of_function(function));
		tr2_text_put_int(out, GET(calls[at].count));
		tr2_text_add_raw(out, "]");
		call_numbers[at] = ++nr_written;
	}
	tr2_text_add_raw(out, "]");
}

static void write_name(struct tr2_text *out, const char *name)
{
	tr2_text_add_escaped(out, name, strlen(name), TR2_MAX_SYMBOL);
}

static void write_function(struct tr2_text *out,
			   const struct function *function)
{
	static const char pseudo_names[][16] = {
		[BROKEN_STACK] = "(broken stack)",
		[NO_ROOM] = "(no room)",
		[UNKNOWN_CODE] = "(unknown)",
	};
	const struct tr2_module *module = tr2_modules_find(function->address);

	tr2_text_put(out, "\"");
	if (*function->name) {
		write_name(out, function->name);
	} else if (module) {
		write_name(out, module->name);
		tr2_text_add_raw(out, "+0x");
		tr2_text_add_hex(out, function->address - module->bias, 1);
	} else if (function->address <= UNKNOWN_CODE) {
		write_name(out, pseudo_names[function->address]);
	}
	tr2_text_add_raw(out, "\"");
}

/* Return whether there are any. */
static bool find_nameless(const struct tr2_module *module,
			  struct tr2_modules_sieve *sieve)
{
	bool any = false;

	memset(sieve, 0, sizeof(*sieve));
	for (size_t i = 0; i < nr_functions; i++) {
		if (*functions[i].name ||
		    tr2_modules_find(functions[i].address) != module)
			continue;
		tr2_modules_sieve_add(sieve, functions[i].address - module->bias);
		any = true;
	}
	return any;
}

/* Name the functions, and give the build ids that the rest can be found by. */
static void write_builds(struct tr2_text *out)
{
	const struct tr2_module *module;
	struct tr2_modules_sieve sieve;

	for (size_t i = 0; (module = tr2_modules_at(i)); i++) {
		if (!find_nameless(module, &sieve))
			continue;
		tr2_modules_name_functions(module, &sieve, name_if_wanted);
		if (!module->build_id || !find_nameless(module, &sieve))
			continue;
		tr2_text_put(out, "[\"");
		write_name(out, module->name);
		tr2_text_add_raw(out, "\"");
		tr2_text_put(out, "\"");
		for (size_t j = 0; j < module->build_id_len; j++)
			tr2_text_add_hex(out, module->build_id[j], 2);
		tr2_text_add_raw(out, "\"]");
	}
}

void tr2_profiler_write(struct tr2_text *out, size_t nr_nodes,
			uint64_t cpu_us)
{
	size_t mark = out->len;

	if (!on_tick || out->overflow)
		return;
	tr2_text_open(out, TR2_TREE_KEY_PROFILE, '{');
	tr2_text_put_member(out, TR2_TREE_KEY_PERIOD,
			    ticks_in_period * kernel_tick_ns / 1000);
	tr2_text_put_member(out, TR2_TREE_KEY_BEFORE,
			    cpu_before_ns > 0 ? cpu_before_ns / 1000 : 0);
	if (GET(nr_calls)) {
		write_calls(out, nr_nodes);
		tr2_text_open(out, TR2_TREE_KEY_BUILDS, '[');
		write_builds(out);
		tr2_text_add_raw(out, "]");
		tr2_text_open(out, TR2_TREE_KEY_FUNCTIONS, '[');
		for (size_t i = 0; i < nr_functions; i++)
			write_function(out, &functions[i]);
		tr2_text_add_raw(out, "]");
		if (cpu_us >= MIN_CPU_FOR_SUBJECTS_US)
			tr2_subjects_write(out, call_numbers);
	}
	tr2_text_add_raw(out, "}");
	tr2_text_keep_if_room(out, mark);
}

void tr2_profiler_clear(void)
{
	cpu_before_ns = 0;
	if (!GET(nr_calls))
		return;
	for (size_t at = 0; at <= GET(nr_calls); at++) {
		SET(calls[at].function, 0);
		SET(calls[at].count, 0);
		SET(calls[at].first_callee, 0);
		call_numbers[at] = 0;
	}
	memset(function_numbers, 0, sizeof(function_numbers));
	nr_functions = 0;
	tr2_subjects_clear();
	SET(nr_calls, 0);
}

#else

int tr2_profiler_start(struct tr2_profiler_thread *main_thread UNUSED,
		       int tid UNUSED, int rate UNUSED, tr2_tick_fn *fn UNUSED)
{
	errno = ENOSYS;
	return -1;
}

void tr2_profiler_thread_start(struct tr2_profiler_thread *thread UNUSED,
			       int tid UNUSED)
{
}

void tr2_profiler_thread_exit(struct tr2_profiler_thread *thread UNUSED)
{
}

void tr2_profiler_sample(const struct tr2_profiler_thread *thread UNUSED,
			 uint16_t node UNUSED, unsigned int periods UNUSED,
			 void *context UNUSED)
{
}

void tr2_profiler_write(struct tr2_text *out UNUSED, size_t nr_nodes UNUSED,
			uint64_t cpu_us UNUSED)
{
}

void tr2_profiler_clear(void)
{
}

#endif /* TR2_CAN_SAMPLE */
