#include "git-compat-util.h"
#include "thread-utils.h"
#include "trace2/tree/modules.h"
#include "trace2/tree/unwind.h"

#if TR2_CAN_SAMPLE

#include <sys/auxv.h>
#include <ucontext.h>

/*
 * The tables are described in section 6.4 of DWARF 5, "Call Frame
 * Information", and in the chapter "Exception Frames" of the LSB. They are
 * mapped read-only with the code, and trusted as that is.
 */

/* As DWARF numbers them on x86-64. */
enum {
	STACK_POINTER = 7,
	RETURN_ADDRESS = 16,
	NR_REGISTERS
};

/* A leaf may keep its values this far below the stack pointer. */
#define RED_ZONE 128

/* The encodings of addresses that linkers use on this architecture. */
#define ENCODING_UDATA4		0x03
#define ENCODING_PCREL_SDATA4	0x1b
#define ENCODING_DATAREL_SDATA4 0x3b

enum instruction {
	CFA_NOP = 0x00,
	CFA_ADVANCE_LOC1 = 0x02,
	CFA_ADVANCE_LOC2 = 0x03,
	CFA_ADVANCE_LOC4 = 0x04,
	CFA_RESTORE_EXTENDED = 0x06,
	CFA_UNDEFINED = 0x07,
	CFA_SAME_VALUE = 0x08,
	CFA_REGISTER = 0x09,
	CFA_REMEMBER_STATE = 0x0a,
	CFA_RESTORE_STATE = 0x0b,
	CFA_DEF_CFA = 0x0c,
	CFA_DEF_CFA_REGISTER = 0x0d,
	CFA_DEF_CFA_OFFSET = 0x0e,
	CFA_DEF_CFA_EXPRESSION = 0x0f,
	CFA_EXPRESSION = 0x10,
	CFA_OFFSET_EXTENDED_SF = 0x11,
	CFA_GNU_ARGS_SIZE = 0x2e,
	/* These have an operand in their low six bits. */
	CFA_ADVANCE_LOC = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
};

/* How to get from a frame to that of its caller. */
struct rules {
	/* The caller's stack pointer is a register plus an offset. */
	uint64_t base, offset;
	/* Where each register is saved, from there; 0 if it is not. */
	int32_t saved[NR_REGISTERS];
	bool outermost;
};

struct program {
	uintptr_t at; /* the address that the rules have reached */
	int64_t data_factor;
	struct rules rules, initial, remembered[4];
	size_t nr_remembered;
};

static int32_t int_at(const unsigned char *p)
{
	int32_t value;

	memcpy(&value, p, sizeof(value));
	return value;
}

static uint64_t take_leb(const unsigned char **p, bool is_signed)
{
	unsigned int shift = 0;
	uint64_t value = 0;
	unsigned char byte;

	do {
		byte = *(*p)++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while ((byte & 0x80) && shift < 63);
	return is_signed && (byte & 0x40) ? value | UINT64_MAX << shift : value;
}

static uint64_t take(const unsigned char **p)
{
	return take_leb(p, false);
}

static void skip_block(const unsigned char **p)
{
	uint64_t len = take(p);

	*p += len;
}

/* The description of the last function that starts at or before `pc`. */
static const unsigned char *find_description(uintptr_t pc)
{
	const struct tr2_module *module = tr2_modules_find(pc);
	const unsigned char *index = module ? module->frame_index : NULL;
	const unsigned char *table;
	size_t low = 0, high;

	if (!index || index[0] != 1 || index[1] != ENCODING_PCREL_SDATA4 ||
	    index[2] != ENCODING_UDATA4 || index[3] != ENCODING_DATAREL_SDATA4)
		return NULL;
	table = index + 12;
	high = (uint32_t)int_at(index + 8);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)index + int_at(table + 8 * middle) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? index + int_at(table + 8 * low - 4) : NULL;
}

static void set_saved(struct program *program, uint64_t reg, uint64_t factored)
{
	if (reg < NR_REGISTERS)
		program->rules.saved[reg] = factored * program->data_factor;
}

static void restore(struct program *program, uint64_t reg)
{
	if (reg < NR_REGISTERS)
		program->rules.saved[reg] = program->initial.saved[reg];
}

/* Run one instruction. Return false if it is not one that we know. */
static bool step(struct program *program, const unsigned char **p)
{
	struct rules *rules = &program->rules;
	unsigned int op = *(*p)++;
	uint64_t reg;

	switch (op & 0xc0 ? op & 0xc0 : op) {
	case CFA_NOP:
		break;
	case CFA_ADVANCE_LOC:
		program->at += op & 0x3f;
		break;
	case CFA_ADVANCE_LOC1:
	case CFA_ADVANCE_LOC2:
	case CFA_ADVANCE_LOC4:
		for (int i = 0; i < 1 << (op - CFA_ADVANCE_LOC1); i++)
			program->at += (uintptr_t)(*(*p)++) << 8 * i;
		break;
	case CFA_OFFSET:
		set_saved(program, op & 0x3f, take(p));
		break;
	case CFA_OFFSET_EXTENDED_SF:
		reg = take(p);
		set_saved(program, reg, take_leb(p, true));
		break;
	case CFA_RESTORE:
		restore(program, op & 0x3f);
		break;
	case CFA_RESTORE_EXTENDED:
		restore(program, take(p));
		break;
	case CFA_UNDEFINED:
	case CFA_SAME_VALUE:
	case CFA_REGISTER:
	case CFA_EXPRESSION:
		reg = take(p);
		set_saved(program, reg, 0);
		if (op == CFA_UNDEFINED && reg == RETURN_ADDRESS)
			rules->outermost = true;
		else if (op == CFA_REGISTER)
			take(p);
		else if (op == CFA_EXPRESSION)
			skip_block(p);
		break;
	case CFA_REMEMBER_STATE:
		if (program->nr_remembered == ARRAY_SIZE(program->remembered))
			return false;
		program->remembered[program->nr_remembered++] = *rules;
		break;
	case CFA_RESTORE_STATE:
		if (!program->nr_remembered)
			return false;
		*rules = program->remembered[--program->nr_remembered];
		break;
	case CFA_DEF_CFA:
		rules->base = take(p);
		rules->offset = take(p);
		break;
	case CFA_DEF_CFA_REGISTER:
		rules->base = take(p);
		break;
	case CFA_DEF_CFA_OFFSET:
		rules->offset = take(p);
		break;
	case CFA_DEF_CFA_EXPRESSION:
		skip_block(p);
		rules->base = NR_REGISTERS;
		break;
	case CFA_GNU_ARGS_SIZE:
		take(p);
		break;
	default:
		return false;
	}
	return true;
}

/* Run what follows the augmentation data at `p`, to the end of its entry. */
static bool run(struct program *program, const unsigned char *entry,
		const unsigned char *p, uintptr_t pc)
{
	const unsigned char *end = entry + 4 + int_at(entry);

	skip_block(&p);
	while (p < end && program->at <= pc)
		if (!step(program, &p))
			return false;
	return true;
}

/* Return the start of the function at `pc`, or 0 if there are no rules. */
static uintptr_t find_rules(struct rules *rules, uintptr_t pc)
{
	const unsigned char *entry = find_description(pc), *common, *p;
	struct program program = { 0 };
	uintptr_t start;

	if (!entry || int_at(entry) < 13)
		return 0;

	/* In any other encoding, this range would not hold `pc`. */
	start = program.at = (uintptr_t)entry + 8 + int_at(entry + 8);
	if (pc - start >= (uint32_t)int_at(entry + 12))
		return 0;

	common = entry + 4 - int_at(entry + 4);
	if (common[8] != 1 || common[9] != 'z')
		return 0;
	p = common + 9 + strlen((const char *)common + 9) + 1;
	if (take(&p) != 1)
		return 0;
	program.data_factor = take_leb(&p, true);
	if (*p++ != RETURN_ADDRESS || !run(&program, common, p, pc))
		return 0;
	program.initial = program.rules;
	if (!run(&program, entry, entry + 16, pc))
		return 0;
	*rules = program.rules;
	return start;
}

/* A guess may lead to the poison between the variables of a frame. */
__attribute__((no_sanitize_address)) static uintptr_t word_at(uintptr_t address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return *(const uintptr_t *)address;
}

static bool go_to_caller(uintptr_t *registers, const struct rules *rules,
			 uintptr_t bottom, uintptr_t top)
{
	uintptr_t frame;

	if (rules->base >= NR_REGISTERS || !rules->saved[RETURN_ADDRESS])
		return false;
	frame = registers[rules->base] + rules->offset;
	if (frame <= registers[STACK_POINTER] || frame > top)
		return false;
	for (size_t i = 0; i < NR_REGISTERS; i++) {
		uintptr_t slot = frame + rules->saved[i];

		if (!rules->saved[i])
			continue;
		if (slot < bottom || slot > top - sizeof(slot) ||
		    slot % sizeof(slot))
			return false;
		registers[i] = word_at(slot);
	}
	registers[STACK_POINTER] = frame;
	return true;
}

void tr2_unwind(struct tr2_stack *stack, const void *context, uintptr_t top)
{
	static const unsigned char in_context[NR_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
		REG_RBP, REG_RSP, REG_R8, REG_R9, REG_R10, REG_R11,
		REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP
	};
	/* As just after a call, which holds in the stubs of the linker. */
	static const struct rules frameless = {
		.base = STACK_POINTER,
		.offset = 8,
		.saved[RETURN_ADDRESS] = -8,
	};
	const ucontext_t *interrupted = context;
	uintptr_t registers[NR_REGISTERS], bottom;

	for (size_t i = 0; i < NR_REGISTERS; i++)
		registers[i] = interrupted->uc_mcontext.gregs[in_context[i]];
	bottom = registers[STACK_POINTER] - RED_ZONE;

	/* From the stack for signals, the way to `top` is not all mapped. */
	if (registers[STACK_POINTER] - (uintptr_t)interrupted->uc_stack.ss_sp <=
	    interrupted->uc_stack.ss_size)
		top = 0;

	stack->nr = 0;
	stack->whole = false;
	while (stack->nr < ARRAY_SIZE(stack->functions)) {
		/* A call may be the last instruction of its function. */
		uintptr_t pc = registers[RETURN_ADDRESS] - !!stack->nr;
		struct rules rules = frameless;
		uintptr_t start = find_rules(&rules, pc);

		if (!start && stack->nr)
			break;
		stack->whole = rules.outermost;
		if (stack->whole)
			break;
		if (!stack->nr && rules.base >= NR_REGISTERS)
			rules = frameless;
		stack->functions[stack->nr++] = start ? start : pc;
		if (!go_to_caller(registers, &rules, bottom, top))
			break;
	}

	/* Leave out how the C library starts a program or a thread. */
	for (size_t nr = stack->nr; stack->whole && nr; nr--) {
		if (tr2_modules_find(stack->functions[nr - 1]) ==
		    tr2_modules_at(0)) {
			stack->nr = nr;
			break;
		}
	}
}

uintptr_t tr2_unwind_top(bool is_main_thread)
{
#ifndef NO_PTHREADS
	pthread_attr_t attributes;
	void *low = NULL;
	size_t size = 0;

	if (!is_main_thread) {
		if (pthread_getattr_np(pthread_self(), &attributes))
			return 0;
		pthread_attr_getstack(&attributes, &low, &size);
		pthread_attr_destroy(&attributes);
		return (uintptr_t)low + size;
	}
#endif
	/* The kernel puts these bytes above the first frame. */
	return is_main_thread ? getauxval(AT_RANDOM) : 0;
}

#endif /* TR2_CAN_SAMPLE */
