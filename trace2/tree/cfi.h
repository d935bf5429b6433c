#ifndef TR2_TREE_CFI_H
#define TR2_TREE_CFI_H

#include "trace2/tree/processor.h"

/*
 * Reads the call frame information of a module, which says for each address of
 * a function how to get to the frame of its caller. Only for TR2_CAN_SAMPLE.
 * It is safe in a signal handler, after tr2_modules_load().
 */

struct tr2_cfi_rules {
	/* Where the function is. */
	uintptr_t start;
	uint32_t size;

	bool outermost;

	/*
	 * The caller's stack pointer is a register plus an offset. The register
	 * is TR2_NR_REGISTERS if it takes more than that.
	 */
	uint64_t base, offset;

	/* Where each register is saved, from there; 0 if it is not. */
	int32_t saved[TR2_NR_REGISTERS];
};

/* Return false, and leave `rules` alone, if there are none that we can read. */
bool tr2_cfi_find(struct tr2_cfi_rules *rules, uintptr_t pc);

#endif /* TR2_TREE_CFI_H */
