#ifndef TR2_TREE_MODULES_H
#define TR2_TREE_MODULES_H

#include "trace2/tr2_rate.h"

/*
 * The program and the libraries that it was started with, and the names of
 * their functions. Only tr2_modules_load() is unsafe in a signal handler.
 */

#define TR2_MAX_MODULES 64

struct tr2_module {
	const char *path, *name;
	uintptr_t bias; /* from the addresses in its file to those in memory */
	uintptr_t code_start, code_end;
	const void *segments; /* its program headers */
	size_t nr_segments;
	const unsigned char *frame_index; /* .eh_frame_hdr, or NULL */
	const unsigned char *build_id;
	size_t build_id_len;
	off_t build_id_offset;
};

/* Return how many there are. The first is the program. */
size_t tr2_modules_load(void);
const struct tr2_module *tr2_modules_at(size_t index);

/* The module that has code at `address`, or NULL. */
const struct tr2_module *tr2_modules_find(uintptr_t address);

/* Return false unless all the bytes are readable in `module`, which may be NULL. */
bool tr2_modules_copy(const struct tr2_module *module, void *buf,
		      uintptr_t address, size_t len);

/*
 * Git has over 10,000 symbols, of which a short command needs 20. A sieve holds
 * the addresses, as they are in the file, that may be of interest, and rules
 * out nearly all others with one look. A zeroed one holds none.
 */
struct tr2_modules_sieve {
	bool has[1024];
};

void tr2_modules_sieve_add(struct tr2_modules_sieve *sieve, uintptr_t address);

/*
 * Read the symbols of a module from its file, if that is still the one in
 * memory. For each function that passes the sieve, `want` returns where to put
 * its name, or NULL.
 */
#define TR2_MAX_SYMBOL 96
void tr2_modules_name_functions(const struct tr2_module *module,
				const struct tr2_modules_sieve *sieve,
				char *(*want)(uintptr_t address));

#endif /* TR2_TREE_MODULES_H */
