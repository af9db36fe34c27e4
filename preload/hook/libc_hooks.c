#include "hook/libc_hooks.h"

#include "hook/libraries.h"
#include "hook/patch.h"
#include "hook/thunks.h"
#include "record/recorder.h"
#include "record/trace_file.h"

#include <dlfcn.h>
#include <string.h>

enum {
	LONGJMP,
	LONGJMP_CHK,
	EXECV,
	EXECVP,
	EXECVE,
	EXECVPE,
	DLADDR,
	DLADDR1,
	REPLACED_COUNT
};

typedef void jump_function(struct __jmp_buf_tag *target, int value);
typedef int exec_function(const char *path, char *const *argv);
typedef int execve_function(const char *path, char *const *argv, char *const *environment);
typedef int dladdr1_function(const void *address, Dl_info *info, void **extra, int flags);

static uintptr_t originals[REPLACED_COUNT];

/* _longjmp and siglongjmp are aliases of this. */
static void replacement_longjmp(struct __jmp_buf_tag *target, int value)
{
	calls_jumped_over(machine_jump_stack_pointer(target));
	((jump_function *)pointer_at(originals[LONGJMP]))(target, value);
}

static void replacement_longjmp_chk(struct __jmp_buf_tag *target, int value)
{
	calls_jumped_over(machine_jump_stack_pointer(target));
	((jump_function *)pointer_at(originals[LONGJMP_CHK]))(target, value);
}

/* An exec ends the calls of other threads as a crash would, and the trace has to tell them apart.
 */
static int noted_exec(int which, const char *path, char *const *argv, char *const *environment)
{
	void *original = pointer_at(originals[which]);
	trace_file_note_exec(true);
	int result = which == EXECV || which == EXECVP
			     ? ((exec_function *)original)(path, argv)
			     : ((execve_function *)original)(path, argv, environment);
	trace_file_note_exec(false);
	return result;
}

static int replacement_execv(const char *path, char *const *argv)
{
	return noted_exec(EXECV, path, argv, NULL);
}

static int replacement_execvp(const char *name, char *const *argv)
{
	return noted_exec(EXECVP, name, argv, NULL);
}

static int replacement_execve(const char *path, char *const *argv, char *const *environment)
{
	return noted_exec(EXECVE, path, argv, environment);
}

static int replacement_execvpe(const char *name, char *const *argv, char *const *environment)
{
	return noted_exec(EXECVPE, name, argv, environment);
}

static uintptr_t real_address(uintptr_t address);

/* Programs ask dladdr which file serves dgemm_. The loader no longer finds the name of a hooked
 * function, since its symbol points elsewhere. */
static int replacement_dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
	uintptr_t real = real_address((uintptr_t)address);
	int found = ((dladdr1_function *)pointer_at(originals[DLADDR1]))(pointer_at(real), info,
									 extra, flags);
	if (!found || info->dli_sname)
		return found;
	uintptr_t start;
	const Elf64_Sym *symbol = hooked_symbol_containing(real, &info->dli_sname, &start);
	if (symbol) {
		info->dli_saddr = pointer_at((uintptr_t)address - (real - start));
		if (flags == RTLD_DL_SYMENT)
			*(const Elf64_Sym **)extra = symbol;
	}
	return found;
}

static int replacement_dladdr(const void *address, Dl_info *info)
{
	return replacement_dladdr1(address, info, NULL, 0);
}

static const struct {
	const char *name;
	void *replacement;
} replaced[REPLACED_COUNT] = {
	[LONGJMP] = {"longjmp", (void *)replacement_longjmp},
	[LONGJMP_CHK] = {"__longjmp_chk", (void *)replacement_longjmp_chk},
	[EXECV] = {"execv", (void *)replacement_execv},
	[EXECVP] = {"execvp", (void *)replacement_execvp},
	[EXECVE] = {"execve", (void *)replacement_execve},
	[EXECVPE] = {"execvpe", (void *)replacement_execvpe},
	[DLADDR] = {"dladdr", (void *)replacement_dladdr},
	[DLADDR1] = {"dladdr1", (void *)replacement_dladdr1},
};

static uintptr_t real_address(uintptr_t address)
{
	for (int i = 0; i < REPLACED_COUNT; i++)
		if (address == (uintptr_t)replaced[i].replacement)
			return originals[i];
	return behind_thunk(address);
}

uintptr_t libc_replacement_for(uintptr_t address)
{
	for (int i = 0; i < REPLACED_COUNT; i++)
		if (address && address == originals[i])
			return (uintptr_t)replaced[i].replacement;
	return 0;
}

void redirect_symbols(const struct elf_object *object, uintptr_t from, uintptr_t to)
{
	struct patcher patcher = {.object = object};
	for (Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end; symbol++)
		if (elf_defines_function(symbol) && object->base + symbol->st_value == from)
			patch_word(&patcher, &symbol->st_value, to - object->base);
	patch_finish(&patcher);
}

void libc_hooks_install(const struct elf_object *object)
{
	if (strcmp(object->soname, "libc.so.6") != 0 && strcmp(object->soname, "libdl.so.2") != 0)
		return;
	/* From the end: dladdr's replacement calls the original dladdr1. */
	for (int i = REPLACED_COUNT - 1; i >= 0; i--) {
		const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, replaced[i].name);
		if (originals[i] || !symbol || !elf_defines_function(symbol))
			continue;
		originals[i] = object->base + symbol->st_value;
		redirect_symbols(object, originals[i], (uintptr_t)replaced[i].replacement);
	}
}
