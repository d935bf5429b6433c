#include "git-compat-util.h"
#include "trace2/tree/modules.h"
#include "trace2/tree/pool.h"

#if TR2_CAN_SAMPLE

#include <link.h>
#include <sys/auxv.h>

#define MAX_BUILD_ID 32
#define MAX_SECTIONS 64

static struct tr2_module *modules, all_modules[TR2_MAX_MODULES];
static size_t nr_modules, modules_alloc;

static const unsigned char *in_memory(const struct tr2_module *module,
				      const Elf64_Phdr *segment)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (const unsigned char *)(module->bias + segment->p_vaddr);
}

static void find_build_id(struct tr2_module *module, const Elf64_Phdr *segment)
{
	const unsigned char *notes = in_memory(module, segment);
	size_t pad = segment->p_align == 8 ? 7 : 3, at = 0;
	Elf64_Nhdr note;

	while (at + sizeof(note) <= segment->p_filesz) {
		memcpy(&note, notes + at, sizeof(note));
		at = (at + sizeof(note) + note.n_namesz + pad) & ~pad;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    note.n_descsz <= MAX_BUILD_ID &&
		    at + note.n_descsz <= segment->p_filesz) {
			module->build_id = notes + at;
			module->build_id_len = note.n_descsz;
			module->build_id_offset = segment->p_offset + at;
		}
		at = (at + note.n_descsz + pad) & ~pad;
	}
}

static int add_module(struct dl_phdr_info *info, size_t size UNUSED,
		      void *data UNUSED)
{
	struct tr2_module *module;
	const char *slash = strrchr(info->dlpi_name, '/');

	TR2_POOL_GROW(modules, nr_modules + 1, modules_alloc, all_modules);
	module = &modules[nr_modules];
	module->bias = info->dlpi_addr;
	module->segments = info->dlpi_phdr;
	module->nr_segments = info->dlpi_phnum;
	module->path = nr_modules ? info->dlpi_name : "/proc/self/exe";
	module->name = slash ? slash + 1 : info->dlpi_name;
	if (!nr_modules)
		module->name = "git";

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
			uintptr_t start = module->bias + segment->p_vaddr;

			if (!module->code_end)
				module->code_start = start;
			module->code_end = start + segment->p_memsz;
		} else if (segment->p_type == PT_GNU_EH_FRAME) {
			module->frame_index = in_memory(module, segment);
		} else if (segment->p_type == PT_NOTE) {
			find_build_id(module, segment);
		}
	}
	return ++nr_modules == ARRAY_SIZE(all_modules);
}

size_t tr2_modules_load(void)
{
	if (!nr_modules)
		dl_iterate_phdr(add_module, NULL);
	return nr_modules;
}

const struct tr2_module *tr2_modules_at(size_t index)
{
	return index < nr_modules ? &modules[index] : NULL;
}

const struct tr2_module *tr2_modules_find(uintptr_t address)
{
	for (size_t i = 0; i < nr_modules; i++)
		if (address >= modules[i].code_start &&
		    address < modules[i].code_end)
			return &modules[i];
	return NULL;
}

bool tr2_modules_copy(const struct tr2_module *module, void *buf,
		      uintptr_t address, size_t len)
{
	const Elf64_Phdr *segments = module ? module->segments : NULL;

	for (size_t i = 0; segments && i < module->nr_segments; i++) {
		const Elf64_Phdr *segment = &segments[i];
		uintptr_t offset = address - module->bias - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
		    offset < segment->p_filesz && len <= segment->p_filesz - offset) {
			memcpy(buf, in_memory(module, segment) + offset, len);
			return true;
		}
	}
	return false;
}

/* Not mmap(): a file that shrinks meanwhile would end us with SIGBUS. */
static bool read_at(int fd, void *buf, size_t len, uint64_t offset)
{
	return pread(fd, buf, len, offset) == (ssize_t)len;
}

/* An upgrade may have put another library in its place. */
static bool is_same_build(int fd, const struct tr2_module *module)
{
	unsigned char id[MAX_BUILD_ID];

	return !module->build_id ||
	       (read_at(fd, id, module->build_id_len,
			module->build_id_offset) &&
		!memcmp(id, module->build_id, module->build_id_len));
}

/*
 * glibc has several versions of memcpy() and its like, and none has a symbol.
 * The symbol "memcpy" is a function that returns the version for this CPU; the
 * dynamic linker calls it, and so can we. Those of the string routines only
 * read a table of the CPU's features, so they are safe in a signal handler.
 * Others, such as that of time(), do more.
 *
 * Return 0 for any other symbol.
 */
static uintptr_t resolve_string_routine(int fd, const struct tr2_module *module,
					const Elf64_Sym *symbol,
					const Elf64_Shdr *strings)
{
	uintptr_t resolver = module->bias + symbol->st_value;
	uintptr_t in_image = module->bias + strings->sh_addr + symbol->st_name;
	char name[4] = "";

	/* Only a build id proves that the file has the addresses of our copy. */
	if (!module->build_id || strcmp(module->name, "libc.so.6") ||
	    tr2_modules_find(resolver) != module)
		return 0;

	/* Unlike a full table of symbols, the dynamic one has its names loaded. */
	if (strings->sh_flags & SHF_ALLOC)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		strlcpy(name, (const char *)in_image, sizeof(name));
	else
		read_at(fd, name, sizeof(name) - 1, strings->sh_offset + symbol->st_name);
	if (strcmp(name, "mem") && strcmp(name, "str") &&
	    strcmp(name, "stp") && strcmp(name, "raw"))
		return 0;

	/* On AArch64 it expects this argument, and elsewhere ignores it. */
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return ((uintptr_t(*)(unsigned long))resolver)(getauxval(AT_HWCAP));
}

/* Compilers start a function at a multiple of 16. */
static size_t hole_of(const struct tr2_modules_sieve *sieve, uintptr_t address)
{
	return address / 16 % ARRAY_SIZE(sieve->has);
}

void tr2_modules_sieve_add(struct tr2_modules_sieve *sieve, uintptr_t address)
{
	sieve->has[hole_of(sieve, address)] = true;
}

static void read_symbols(int fd, const struct tr2_module *module,
			 const Elf64_Shdr *table, const Elf64_Shdr *strings,
			 const struct tr2_modules_sieve *sieve,
			 char *(*want)(uintptr_t address))
{
	/* Fewer reads would not make up for the faults of more pages. */
	static Elf64_Sym symbols[512];

	for (uint64_t at = 0; at < table->sh_size; at += sizeof(symbols)) {
		size_t len = table->sh_size - at < sizeof(symbols) ?
				     table->sh_size - at :
				     sizeof(symbols);
		const Elf64_Sym *end = symbols + len / sizeof(*symbols);

		if (!read_at(fd, symbols, len, table->sh_offset + at))
			return;
		for (const Elf64_Sym *symbol = symbols; symbol < end; symbol++) {
			uintptr_t address = 0;
			char *name;
			ssize_t got;

			if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
				address = resolve_string_routine(fd, module, symbol, strings);
			else if (!sieve->has[hole_of(sieve, symbol->st_value)])
				continue;
			else if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
				address = module->bias + symbol->st_value;
			if (!address || symbol->st_shndx == SHN_UNDEF)
				continue;
			name = want(address);
			if (!name)
				continue;
			got = pread(fd, name, TR2_MAX_SYMBOL - 1,
				    strings->sh_offset + symbol->st_name);
			name[got > 0 ? got : 0] = '\0';
		}
	}
}

void tr2_modules_name_functions(const struct tr2_module *module,
				const struct tr2_modules_sieve *sieve,
				char *(*want)(uintptr_t address))
{
	static Elf64_Shdr sections[MAX_SECTIONS];
	const Elf64_Shdr *table = NULL;
	Elf64_Ehdr header;
	int fd = -1;

	if (*module->path == '/')
		fd = open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	if (is_same_build(fd, module) &&
	    read_at(fd, &header, sizeof(header), 0) &&
	    header.e_shnum <= MAX_SECTIONS &&
	    read_at(fd, sections, header.e_shnum * sizeof(*sections),
		    header.e_shoff))
		for (size_t i = 0; i < header.e_shnum; i++)
			if (sections[i].sh_link < header.e_shnum &&
			    (sections[i].sh_type == SHT_SYMTAB ||
			     (sections[i].sh_type == SHT_DYNSYM && !table)))
				table = &sections[i];
	if (table)
		read_symbols(fd, module, table, &sections[table->sh_link],
			     sieve, want);
	close(fd);
}

#endif /* TR2_CAN_SAMPLE */
