#ifndef TR2_TREE_PROCESSOR_H
#define TR2_TREE_PROCESSOR_H

/*
 * All that the unwinder knows about a processor. To add one, fill in another
 * branch here, and name it in tr2_rate.h. Each has:
 *
 * TR2_FRAME_POINTER, TR2_STACK_POINTER, TR2_RETURN_ADDRESS, TR2_NR_REGISTERS:
 *	The registers, as DWARF numbers them.
 *
 * TR2_CALL_PUSHES:
 *	How many bytes a call pushes; 0 if its return address is in a register.
 *
 * TR2_RED_ZONE:
 *	How far below the stack pointer a leaf may keep its values.
 *
 * tr2_processor_pc(), tr2_processor_register():
 *	Where the context of a signal handler has them.
 *
 * tr2_processor_strip():
 *	A saved return address without its signature.
 *
 * tr2_processor_branch():
 *	Decode the instruction that ends at `end`; `code` has a copy of the
 *	bytes before that. Set `target` unless the branch is indirect.
 *
 * tr2_processor_stub_slot():
 *	If the code at `start` is a stub of the linker, return where that reads
 *	the address of its function, and else 0.
 */

#include <ucontext.h>

enum tr2_branch {
	TR2_BRANCH_NONE,
	TR2_BRANCH_CALL,
	TR2_BRANCH_INDIRECT_CALL,
	TR2_BRANCH_JUMP,
};

/* Enough for any branch, and for the start of any stub. */
#define TR2_CODE_BYTES 12

static inline int32_t tr2_processor_int(const unsigned char *p)
{
	int32_t value;

	memcpy(&value, p, sizeof(value));
	return value;
}

#if defined(__x86_64__)

#define TR2_FRAME_POINTER  6
#define TR2_STACK_POINTER  7
#define TR2_RETURN_ADDRESS 16
#define TR2_NR_REGISTERS   17
#define TR2_CALL_PUSHES	   8
#define TR2_RED_ZONE	   128

static inline greg_t *tr2_processor_register(mcontext_t *context, size_t nr)
{
	static const unsigned char index[TR2_NR_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
		REG_RBP, REG_RSP, REG_R8, REG_R9, REG_R10, REG_R11,
		REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP
	};

	return &context->gregs[index[nr]];
}

static inline greg_t *tr2_processor_pc(mcontext_t *context)
{
	return &context->gregs[REG_RIP];
}

static inline uintptr_t tr2_processor_strip(uintptr_t address)
{
	return address;
}

static inline enum tr2_branch tr2_processor_branch(const unsigned char *code,
						   uintptr_t end, uintptr_t *target)
{
	const unsigned char *after = code + TR2_CODE_BYTES;

	*target = end + tr2_processor_int(after - 4);
	if (after[-5] == 0xe8)
		return TR2_BRANCH_CALL;
	if (after[-5] == 0xe9)
		return TR2_BRANCH_JUMP;

	/* An indirect call is 0xff with the extension 2, in 2 to 7 bytes. */
	for (int len = 2; len <= 7; len++)
		if (after[-len] == 0xff && (after[1 - len] & 0x38) == 0x10)
			return TR2_BRANCH_INDIRECT_CALL;

	*target = end + (int8_t)after[-1];
	return after[-2] == 0xeb ? TR2_BRANCH_JUMP : TR2_BRANCH_NONE;
}

/* It is "jmp *slot(%rip)", perhaps after "endbr64" and "bnd". */
static inline uintptr_t tr2_processor_stub_slot(const unsigned char *code,
						uintptr_t start)
{
	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;

	at += code[at] == 0xf2;
	if (code[at] != 0xff || code[at + 1] != 0x25)
		return 0;
	return start + at + 6 + tr2_processor_int(code + at + 2);
}

#elif defined(__aarch64__)

#define TR2_FRAME_POINTER  29
#define TR2_RETURN_ADDRESS 30
#define TR2_STACK_POINTER  31
#define TR2_NR_REGISTERS   32
#define TR2_CALL_PUSHES	   0
#define TR2_RED_ZONE	   0

/* C libraries differ in the type of a register, so these are macros. */
#define tr2_processor_register(context, nr) \
	((nr) == TR2_STACK_POINTER ? &(context)->sp : &(context)->regs[nr])
#define tr2_processor_pc(context) (&(context)->pc)

/* This is XPACLRI, which does nothing on a processor that signs nothing. */
static inline uintptr_t tr2_processor_strip(uintptr_t address)
{
	__asm__("mov x30, %0\n\thint #7\n\tmov %0, x30"
		: "+r"(address)
		:
		: "x30");
	return address;
}

/* The low `bits` of a value, as a signed number. */
static inline int64_t tr2_processor_signed(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline enum tr2_branch tr2_processor_branch(const unsigned char *code,
						   uintptr_t end, uintptr_t *target)
{
	uint32_t instruction = tr2_processor_int(code + TR2_CODE_BYTES - 4);

	*target = end - 4 + 4 * tr2_processor_signed(instruction, 26);
	if ((instruction & 0x7c000000) == 0x14000000) /* BL or B */
		return instruction >> 31 ? TR2_BRANCH_CALL : TR2_BRANCH_JUMP;
	if ((instruction & 0xfefff000) == 0xd63f0000) /* BLR, signed or not */
		return TR2_BRANCH_INDIRECT_CALL;
	return TR2_BRANCH_NONE;
}

/* It is "adrp x16, page; ldr x17, [x16, offset]", perhaps after "bti c". */
static inline uintptr_t tr2_processor_stub_slot(const unsigned char *code,
						uintptr_t start)
{
	size_t at = (uint32_t)tr2_processor_int(code) == 0xd503245f ? 4 : 0;
	uint32_t adrp = tr2_processor_int(code + at);
	uint32_t ldr = tr2_processor_int(code + at + 4);
	int64_t pages = tr2_processor_signed((adrp >> 5 << 2) | (adrp >> 29 & 3), 21);

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	/* The instruction counts in 4 KiB, whatever the size of a page is. */
	return ((start + at) / 4096 + pages) * 4096 + (uintptr_t)(ldr >> 10 & 0xfff) * 8;
}

#endif

#endif /* TR2_TREE_PROCESSOR_H */
