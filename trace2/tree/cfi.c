#include "git-compat-util.h"
#include "trace2/tree/modules.h"

#if TR2_CAN_SAMPLE

#include "trace2/tree/cfi.h"

/*
 * The tables are described in section 6.4 of DWARF 5, "Call Frame
 * Information", and in the chapter "Exception Frames" of the LSB. They are
 * mapped read-only with the code, and trusted as that is.
 */

/* The encodings of addresses that linkers use on 64-bit systems. */
#define ENCODING_UDATA4		0x03
#define ENCODING_PCREL_SDATA4	0x1b
#define ENCODING_DATAREL_SDATA4 0x3b

enum instruction {
	CFA_NOP = 0x00,
	CFA_ADVANCE_LOC1 = 0x02,
	CFA_ADVANCE_LOC2 = 0x03,
	CFA_ADVANCE_LOC4 = 0x04,
	CFA_OFFSET_EXTENDED = 0x05,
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
	CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
	CFA_NEGATE_RA_STATE = 0x2d,
	CFA_GNU_ARGS_SIZE = 0x2e,
	/* These have an operand in their low six bits. */
	CFA_ADVANCE_LOC = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
};

struct program {
	uintptr_t at; /* the address that the rules have reached */
	uint64_t code_factor;
	int64_t data_factor;
	struct tr2_cfi_rules rules, initial, remembered[4];
	size_t nr_remembered;
};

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
	high = (uint32_t)tr2_processor_int(index + 8);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)index + tr2_processor_int(table + 8 * middle) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? index + tr2_processor_int(table + 8 * low - 4) : NULL;
}

static void set_saved(struct program *program, uint64_t reg, uint64_t factored)
{
	if (reg < TR2_NR_REGISTERS)
		program->rules.saved[reg] = factored * program->data_factor;
}

static void restore(struct program *program, uint64_t reg)
{
	if (reg < TR2_NR_REGISTERS)
		program->rules.saved[reg] = program->initial.saved[reg];
}

/* Run one instruction. Return false if it is not one that we know. */
static bool step(struct program *program, const unsigned char **p)
{
	struct tr2_cfi_rules *rules = &program->rules;
	unsigned int op = *(*p)++;
	uint64_t reg;

	switch (op & 0xc0 ? op & 0xc0 : op) {
	case CFA_NOP:
	/* Return addresses are stripped whether they are signed or not. */
	case CFA_NEGATE_RA_STATE:
	case CFA_NEGATE_RA_STATE_WITH_PC:
		break;
	case CFA_ADVANCE_LOC:
		program->at += (op & 0x3f) * program->code_factor;
		break;
	case CFA_ADVANCE_LOC1:
	case CFA_ADVANCE_LOC2:
	case CFA_ADVANCE_LOC4:
		for (int i = 0; i < 1 << (op - CFA_ADVANCE_LOC1); i++)
			program->at += *(*p)++ * program->code_factor << 8 * i;
		break;
	case CFA_OFFSET:
		set_saved(program, op & 0x3f, take(p));
		break;
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_EXTENDED_SF:
		reg = take(p);
		set_saved(program, reg, take_leb(p, op == CFA_OFFSET_EXTENDED_SF));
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
		if (op == CFA_UNDEFINED && reg == TR2_RETURN_ADDRESS)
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
		rules->base = TR2_NR_REGISTERS;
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
	const unsigned char *end = entry + 4 + tr2_processor_int(entry);

	skip_block(&p);
	while (p < end && program->at <= pc)
		if (!step(program, &p))
			return false;
	return true;
}

bool tr2_cfi_find(struct tr2_cfi_rules *rules, uintptr_t pc)
{
	const unsigned char *entry = find_description(pc), *common, *p;
	struct program program = { 0 };
	uintptr_t start;
	uint32_t size;

	if (!entry || tr2_processor_int(entry) < 13)
		return false;

	/* In any other encoding, this range would not hold `pc`. */
	start = program.at = (uintptr_t)entry + 8 + tr2_processor_int(entry + 8);
	size = tr2_processor_int(entry + 12);
	if (pc - start >= size)
		return false;

	common = entry + 4 - tr2_processor_int(entry + 4);
	if (common[8] != 1 || common[9] != 'z')
		return false;
	p = common + 9 + strlen((const char *)common + 9) + 1;
	program.code_factor = take(&p);
	program.data_factor = take_leb(&p, true);
	if (*p++ != TR2_RETURN_ADDRESS || !run(&program, common, p, pc))
		return false;
	program.initial = program.rules;
	if (!run(&program, entry, entry + 16, pc))
		return false;
	*rules = program.rules;
	rules->start = start;
	rules->size = size;
	return true;
}

#endif /* TR2_CAN_SAMPLE */
