#include "attach/objects.h"

#include "attach/tracee.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "sampling/elf_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define DELETED " (deleted)"

/* The start of an object holds its headers and its build id. */
static bool is_loaded_at(pid_t pid, int descriptor, uint64_t address)
{
	char on_disk[1024];
	char loaded[sizeof on_disk];
	return pread(descriptor, on_disk, sizeof on_disk, 0) == sizeof on_disk &&
	       read_memory_of(pid, loaded, address, sizeof loaded) &&
	       memcmp(on_disk, loaded, sizeof loaded) == 0;
}

/* A path may name another file by now, or name another for us than in a container. Calling an
 * address from the wrong file would crash the process. libdw reads an object from memory if its
 * name says that it was deleted. */
static int find_elf(Dwfl_Module *object, void **pid, const char *name, Dwarf_Addr base, char **path,
		    Elf **elf)
{
	if (*name != '/')
		return dwfl_linux_proc_find_elf(object, pid, name, base, path, elf);
	const struct objects *objects = *pid;
	char *from_its_root = format_text("/proc/%d/root%s", (int)objects->pid, name);
	struct elf_file file;
	int descriptor = -1;
	if (elf_file_open(&file, from_its_root)) {
		if (is_loaded_at(objects->pid, file.descriptor, base))
			descriptor = dup(file.descriptor);
		elf_file_close(&file);
	}
	free(from_its_root);
	return descriptor >= 0 ? descriptor
			       : dwfl_linux_proc_find_elf(object, pid, "/proc/none" DELETED, base,
							  path, elf);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libdw sets the type.
static int find_no_debug_file(Dwfl_Module *object, void **context, const char *name,
			      Dwarf_Addr base, const char *file, const char *link,
			      GElf_Word checksum, char **path)
{
	(void)object, (void)context, (void)name, (void)base, (void)file, (void)link, (void)checksum,
		(void)path;
	return -1;
}

static pid_t list_one_thread(Dwfl *session, void *context, void **thread)
{
	(void)session;
	const struct objects *objects = context;
	bool is_first = !*thread;
	*thread = context;
	return is_first ? objects->pid : 0;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	(void)session;
	const struct objects *objects = context;
	return read_memory_of(objects->pid, word, address, sizeof *word);
}

static bool give_registers(Dwfl_Thread *thread, void *context)
{
	const struct registers *r = ((const struct objects *)context)->registers;
	const Dwarf_Word in_dwarf_order[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
					     r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
					     r->r12, r->r13, r->r14, r->r15, r->rip};
	return dwfl_thread_state_registers(thread, 0, COUNT(in_dwarf_order), in_dwarf_order);
}

static int set_context(Dwfl_Module *object, void **context, const char *name, Dwarf_Addr base,
		       void *objects)
{
	(void)object, (void)name, (void)base;
	*context = objects;
	return DWARF_CB_OK;
}

void objects_update(struct objects *objects)
{
	static const Dwfl_Callbacks files = {.find_elf = find_elf,
					     .find_debuginfo = find_no_debug_file};
	static const Dwfl_Thread_Callbacks threads = {.next_thread = list_one_thread,
						      .memory_read = read_word,
						      .set_initial_registers = give_registers};

	if (!objects->session)
		objects->session = checked(dwfl_begin(&files));
	dwfl_report_begin(objects->session);
	dwfl_linux_proc_report(objects->session, objects->pid);
	dwfl_report_end(objects->session, NULL, NULL);
	dwfl_getmodules(objects->session, set_context, objects, 0);
	/* The ELF file tells libdw the processor. Ours serves, and stays open. */
	static struct elf_file own;
	if (own.elf || elf_file_open(&own, "/proc/self/exe"))
		dwfl_attach_state(objects->session, own.elf, objects->pid, &threads, objects);
}

void objects_free(struct objects *objects)
{
	dwfl_end(objects->session);
	objects->session = NULL;
}

const char *object_name(Dwfl_Module *object)
{
	return basename(dwfl_module_info(object, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
}

/* Before 2.34, glibc's files had names like libc-2.28.so. */
static enum object_kind kind_of(Dwfl_Module *object)
{
	static const struct {
		const char *prefix;
		enum object_kind kind;
	} known[] = {
		{"libc.so", OBJECT_C_LIBRARY},
		{"libc-2.", OBJECT_C_LIBRARY},
		{"libpthread.so", OBJECT_C_LIBRARY},
		{"libpthread-2.", OBJECT_C_LIBRARY},
		{"libdl.so", OBJECT_C_LIBRARY},
		{"libdl-2.", OBJECT_C_LIBRARY},
		{"[vdso", OBJECT_C_LIBRARY},
		{"ld-linux", OBJECT_LOADER},
		{"ld-2.", OBJECT_LOADER},
		{"libdiagtrace", OBJECT_TRACER},
	};
	for (size_t i = 0; object && i < COUNT(known); i++)
		if (has_prefix(object_name(object), known[i].prefix))
			return known[i].kind;
	return OBJECT_OTHER;
}

static int add_frame(Dwfl_Frame *state, void *context)
{
	struct stack *stack = context;
	Dwarf_Addr address;
	bool is_innermost;
	if (!dwfl_frame_pc(state, &address, &is_innermost))
		return DWARF_CB_ABORT;
	address -= !is_innermost;
	Dwfl_Module *object = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(state)), address);
	Dwarf_Addr start = 0;
	Dwarf_Addr end = 0;
	dwfl_module_info(object, NULL, &start, &end, NULL, NULL, NULL, NULL);
	object = address >= start && address < end ? object : NULL;
	stack->frames[stack->count] = (struct stack_frame){address, object, kind_of(object),
							   is_innermost && stack->count > 0};
	return ++stack->count < MOST_STACK_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void objects_unwind(struct objects *objects, const struct registers *registers, struct stack *stack)
{
	stack->count = 0;
	objects->registers = registers;
	dwfl_getthread_frames(objects->session, objects->pid, add_frame, stack);
}

const char *frame_symbol(const struct stack_frame *frame)
{
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name = dwfl_module_addrinfo(frame->object, frame->address, &offset, &symbol,
						NULL, NULL, NULL);
	return name && offset < symbol.st_size ? name : NULL;
}

uint64_t object_function(Dwfl_Module *object, const char *name)
{
	int count = dwfl_module_getsymtab(object);
	for (int i = MAX(dwfl_module_getsymtab_first_global(object), 1); i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *found =
			dwfl_module_getsym_info(object, i, &symbol, &address, NULL, NULL, NULL);
		/* A full symbol table has names such as dlopen@@GLIBC_2.34. */
		if (found && has_prefix(found, name) && strcspn(found, "@") == strlen(name) &&
		    symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			return address;
	}
	return 0;
}

struct object_list {
	enum object_kind kind;
	Dwfl_Module **each;
	size_t count;
};

static int add_if_of_kind(Dwfl_Module *object, void **context, const char *name, Dwarf_Addr base,
			  void *found)
{
	(void)context, (void)base;
	struct object_list *list = found;
	if (*name == '/' && kind_of(object) == list->kind)
		APPEND(list->each, list->count, object);
	return DWARF_CB_OK;
}

static struct object_list list_of(const struct objects *objects, enum object_kind kind)
{
	struct object_list list = {.kind = kind};
	dwfl_getmodules(objects->session, add_if_of_kind, &list, 0);
	return list;
}

bool objects_include(const struct objects *objects, enum object_kind kind)
{
	struct object_list list = list_of(objects, kind);
	free((void *)list.each);
	return list.count > 0;
}

/* A second C library, as dlmopen loads, lies below the program's own. */
uint64_t c_library_function(const struct objects *objects, const char *name)
{
	struct object_list list = list_of(objects, OBJECT_C_LIBRARY);
	uint64_t address = 0;
	for (size_t i = 0; i < list.count; i++) {
		uint64_t found = object_function(list.each[i], name);
		address = MAX(address, found);
	}
	free((void *)list.each);
	return address;
}

static uint64_t padding_in(Dwfl_Module *object, size_t size)
{
	const uint64_t page_size = (uint64_t)getpagesize();
	GElf_Addr base;
	Elf *elf = dwfl_module_getelf(object, &base);
	GElf_Phdr segment;
	uint64_t padding = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (padding && base + segment.p_vaddr < roundup(padding, page_size))
			padding = 0;
		uint64_t end = roundup(base + segment.p_vaddr + segment.p_memsz, 16);
		if ((segment.p_flags & PF_X) && end + size <= roundup(end, page_size))
			padding = end;
	}
	return padding;
}

/* The kinds that are never unloaded come first. */
uint64_t find_padding(const struct objects *objects, size_t size)
{
	uint64_t padding = 0;
	for (enum object_kind kind = OBJECT_C_LIBRARY; kind <= OBJECT_OTHER && !padding; kind++) {
		struct object_list list = list_of(objects, kind);
		for (size_t i = 0; i < list.count && !padding; i++)
			padding = padding_in(list.each[i], size);
		free((void *)list.each);
	}
	return padding;
}
