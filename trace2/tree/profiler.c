#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tree/modules.h"
#include "trace2/tree/profiler.h"
#include "trace2/tree/subjects.h"
#include "trace2/tree/unwind.h"
#include "trace2/tree/usage.h"

#if TR2_CAN_SAMPLE

#define SLOT_BITS 12
#define NR_SLOTS  (1 << SLOT_BITS)

/*
 * Beyond the first limit, a call stands for those that are left out below its
 * caller. Beyond the second, there is room only for one such call in each node.
 */
#define MAX_REAL_CALLS (TR2_TREE_MAX_CALLS - 512)
#define MAX_DEEP_CALLS (TR2_TREE_MAX_CALLS - 256)

#define NR_FUNCTIONS 1024

/* Nobody asks what a quick command was working on. */
#define MIN_CPU_FOR_SUBJECTS_US 50000

/*
 * The key of a call is the slot of its caller above the address of its
 * function. A root has a node in place of the address.
 */
#define ADDRESS_BITS 48
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)
#define ROOT	     NR_SLOTS

enum pseudo_function {
	BROKEN_STACK = 1,
	NO_ROOM,
	UNKNOWN_CODE,
};

#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)

static uint64_t keys[NR_SLOTS];
static uint32_t counts[NR_SLOTS];
static unsigned int nr_calls;

static tr2_tick_fn *on_tick;
static uint64_t kernel_tick_ns, ticks_in_period;
static int64_t cpu_before_ns;

static size_t spread(uint64_t value)
{
	return value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

/* Return the slot of a call, or -1 if it is new and there are `limit`. */
static int find_call(int caller, uint64_t function, unsigned int limit)
{
	uint64_t key = (uint64_t)caller << ADDRESS_BITS | function;
	size_t slot = spread(key);

	for (size_t i = 0; i < NR_SLOTS; i++, slot = (slot + 1) % NR_SLOTS) {
		uint64_t found = GET(keys[slot]);

		if (!found) {
			if (GET(nr_calls) >= limit)
				break;
			if (__atomic_compare_exchange_n(&keys[slot], &found,
							key, false,
							__ATOMIC_ACQ_REL,
							__ATOMIC_ACQUIRE)) {
				__atomic_add_fetch(&nr_calls, 1,
						   __ATOMIC_RELAXED);
				return slot;
			}
		}
		if (found == key)
			return slot;
	}
	return -1;
}

void tr2_profiler_sample(const struct tr2_profiler_thread *thread,
			 uint16_t node, unsigned int periods, void *context)
{
	int root = find_call(ROOT, node, TR2_TREE_MAX_CALLS), slot = root;
	struct tr2_stack stack;

	if (root < 0)
		return;
	tr2_unwind(&stack, context, thread->stack_top);
	if (!stack.whole || !stack.nr)
		slot = find_call(slot, BROKEN_STACK, MAX_DEEP_CALLS);
	while (slot >= 0 && stack.nr--) {
		uintptr_t function = stack.functions[stack.nr];
		int caller = slot;

		if (!tr2_modules_find(function) || function > ADDRESS_MASK)
			function = UNKNOWN_CODE;
		slot = find_call(caller, function, MAX_REAL_CALLS);
		if (slot < 0) {
			slot = find_call(caller, NO_ROOM, MAX_DEEP_CALLS);
			break;
		}
	}
	if (slot < 0)
		slot = find_call(root, NO_ROOM, TR2_TREE_MAX_CALLS);
	if (slot < 0)
		return;
	__atomic_add_fetch(&counts[slot], periods, __ATOMIC_RELAXED);
	tr2_subjects_sample(&thread->subjects, slot, periods);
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
	if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
		return -1;
	kernel_tick_ns = tick.tv_nsec < 1000000 ? 1000000 : tick.tv_nsec;
	ticks_in_period = (1000000000 / rate + kernel_tick_ns / 2) /
			  kernel_tick_ns;
	if (!ticks_in_period)
		ticks_in_period = 1;

	tr2_modules_load();
	main_thread->stack_top = tr2_unwind_top(true);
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
	thread->stack_top = tr2_unwind_top(false);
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

/* The number of each call in the record, from 1; 0 if it is not there yet. */
static uint16_t call_numbers[NR_SLOTS];
static size_t nr_written;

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

/* Write a call, after those of its callers that are not written yet. */
static void write_call(struct tr2_text *out, size_t slot, size_t nr_nodes)
{
	static uint16_t chain[TR2_MAX_STACK + 2];
	uint64_t key;
	size_t nr = 0;
	int64_t up;

	for (;; slot = key >> ADDRESS_BITS) {
		key = GET(keys[slot]);
		if (!key || nr == ARRAY_SIZE(chain))
			return; /* it was added while the table was cleared */
		if (call_numbers[slot] || key >> ADDRESS_BITS == ROOT)
			break;
		chain[nr++] = slot;
	}
	up = call_numbers[slot];
	if (!up && (key & ADDRESS_MASK) <= nr_nodes)
		up = -(int64_t)(key & ADDRESS_MASK);

	while (nr-- && nr_written < TR2_TREE_MAX_CALLS) {
		slot = chain[nr];
		tr2_text_put(out, "[");
		tr2_text_put_int(out, up);
		tr2_text_put_int(out, index_of_function(GET(keys[slot]) &
							ADDRESS_MASK));
		tr2_text_put_int(out, GET(counts[slot]));
		tr2_text_add_raw(out, "]");
		up = call_numbers[slot] = ++nr_written;
	}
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

static bool lacks_names(const struct tr2_module *module)
{
	for (size_t i = 0; i < nr_functions; i++)
		if (!*functions[i].name &&
		    tr2_modules_find(functions[i].address) == module)
			return true;
	return false;
}

/* Name the functions, and give the build ids that the rest can be found by. */
static void write_builds(struct tr2_text *out)
{
	const struct tr2_module *module;

	for (size_t i = 0; (module = tr2_modules_at(i)); i++) {
		if (!lacks_names(module))
			continue;
		tr2_modules_name_functions(module, name_if_wanted);
		if (!module->build_id || !lacks_names(module))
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
		tr2_text_open(out, TR2_TREE_KEY_CALLS, '[');
		for (size_t slot = 0; slot < NR_SLOTS; slot++)
			if (GET(counts[slot]))
				write_call(out, slot, nr_nodes);
		tr2_text_add_raw(out, "]");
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
	for (size_t slot = 0; slot < NR_SLOTS; slot++) {
		__atomic_store_n(&keys[slot], 0, __ATOMIC_RELAXED);
		__atomic_store_n(&counts[slot], 0, __ATOMIC_RELAXED);
		call_numbers[slot] = function_numbers[slot] = 0;
	}
	nr_written = nr_functions = 0;
	tr2_subjects_clear();
	__atomic_store_n(&nr_calls, 0, __ATOMIC_RELEASE);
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
