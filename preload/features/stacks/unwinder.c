#include "features/stacks/unwinder.h"

#include "arch/machine.h"
#include "hook/patch.h"
#include "runtime/critical.h"
#include "runtime/message.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define SONAME "libunwind.so.8"

/* libunwind tests an address by writing from it to a pipe that it keeps open. A program that closes
 * all its descriptors and opens files would have those read and written. So it is given a pipe
 * whose number no file can have, and writing to that only tests the address. */
#define NO_PIPE (INT_MAX - 1)

static int make_no_pipe(int descriptors[2])
{
	descriptors[0] = descriptors[1] = NO_PIPE;
	return 0;
}

/* It names the thread, not the process: process_vm_readv fails for a pid whose main thread has
 * ended. */
static ssize_t write_or_test(int descriptor, const void *bytes, size_t size)
{
	if (descriptor != NO_PIPE)
		return write(descriptor, bytes, size);
	char byte;
	return process_vm_readv((pid_t)syscall(SYS_gettid), &(struct iovec){&byte, 1}, 1,
				&(struct iovec){(void *)bytes, 1}, 1, 0);
}

static long system_call_or_test(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_write)
		return write_or_test((int)a, pointer_at(b), c);
	return syscall(number, a, b, c, d, e, f);
}

static void *replacement_for(const char *import)
{
	if (strcmp(import, "pipe") == 0 || strcmp(import, "pipe2") == 0)
		return (void *)make_no_pipe;
	if (strcmp(import, "write") == 0)
		return (void *)write_or_test;
	return strcmp(import, "syscall") == 0 ? (void *)system_call_or_test : NULL;
}

static void replace_imports(struct patcher *patcher, const struct elf_relocations *table)
{
	const struct elf_symbols *symbols = &patcher->object->symbols;
	for (const Elf64_Rela *relocation = table->first; relocation < table->end; relocation++) {
		void *replacement = replacement_for(
			symbols->strings + symbols->first[ELF64_R_SYM(relocation->r_info)].st_name);
		if (replacement)
			patch_word(patcher,
				   pointer_at(patcher->object->base + relocation->r_offset),
				   (uintptr_t)replacement);
	}
}

/* `found` holds the address to look for in `start`. */
static int find_object(struct dl_phdr_info *info, size_t size, void *found)
{
	(void)size;
	struct elf_object object = elf_object_from(info);
	elf_object_read(&object);
	if (!elf_object_contains(&object, ((struct elf_object *)found)->start))
		return 0;
	*(struct elf_object *)found = object;
	return 1;
}

/* The first call loads libgcc, which must not happen inside a traced call. */
static unwind_function *load_glibcs_unwinder(void)
{
	void *address;
	if (backtrace(&address, 1) > 0)
		return backtrace;
	message(MESSAGE_WARNING,
		"DIAGTRACE_BACKTRACE needs libgcc_s.so.1; keeping call sites alone");
	return NULL;
}

static unwind_function *load_libunwind(void)
{
	void *library = dlopen(SONAME, RTLD_NOW | RTLD_LOCAL);
	void *unwind = library ? dlsym(library, "unw_backtrace") : NULL;
	struct elf_object object = {.start = (uintptr_t)unwind};
	if (!unwind || !dl_iterate_phdr(find_object, &object)) {
		message(MESSAGE_WARNING,
			"DIAGTRACE_BACKTRACE needs " SONAME ": %s; keeping call sites alone",
			dlerror());
		return NULL;
	}
	struct patcher patcher = {.object = &object};
	critical_enter();
	replace_imports(&patcher, &object.data_relocations);
	replace_imports(&patcher, &object.plt_relocations);
	patch_finish(&patcher);
	critical_leave();
	return patcher.failed ? NULL : unwind;
}

unwind_function *unwinder_load(void)
{
	int saved_errno = errno;
	unwind_function *unwind = LIBUNWIND_IS_SOUND ? load_libunwind() : load_glibcs_unwinder();
	errno = saved_errno;
	return unwind;
}
