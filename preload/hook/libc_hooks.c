#include "hook/libc_hooks.h"

#include "hook/libraries.h"
#include "hook/patch.h"
#include "hook/thunks.h"
#include "record/critical.h"
#include "record/recorder.h"
#include "record/run.h"
#include "record/thread.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	LONGJMP,
	LONGJMP_CHK,
	EXECV,
	EXECVP,
	EXECVE,
	EXECVPE,
	EXECL,
	EXECLP,
	EXECLE,
	FEXECVE,
	EXECVEAT,
	DLADDR,
	DLADDR1,
	REPLACED_COUNT
};

typedef void jump_function(struct __jmp_buf_tag *target, int value);
typedef int exec_function(const char *path, char *const *argv);
typedef int execve_function(const char *path, char *const *argv, char *const *environment);
typedef int fexecve_function(int descriptor, char *const *argv, char *const *environment);
typedef int execveat_function(int folder, const char *path, char *const *argv,
			      char *const *environment, int flags);
typedef int dladdr1_function(const void *address, Dl_info *info, void **extra, int flags);

static uintptr_t originals[REPLACED_COUNT];
static uintptr_t lowest_original = UINTPTR_MAX;
static uintptr_t highest_original;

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
 * That of a child of vfork ends nothing. */
static void note_exec(bool has_begun)
{
	if (!trace_file_exists() || run_pid() != getpid())
		return;
	critical_enter();
	threads_seal_all();
	trace_file_note_exec(has_begun);
	critical_leave();
}

static int exec_failed(int result)
{
	note_exec(false);
	return result;
}

static int noted_exec(int which, const char *path, char *const *argv, char *const *environment)
{
	void *original = pointer_at(originals[which]);
	note_exec(true);
	return exec_failed(which == EXECV || which == EXECVP
				   ? ((exec_function *)original)(path, argv)
				   : ((execve_function *)original)(path, argv, environment));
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

static int replacement_fexecve(int descriptor, char *const *argv, char *const *environment)
{
	fexecve_function *original = pointer_at(originals[FEXECVE]);
	note_exec(true);
	return exec_failed(original(descriptor, argv, environment));
}

static int replacement_execveat(int folder, const char *path, char *const *argv,
				char *const *environment, int flags)
{
	execveat_function *original = pointer_at(originals[EXECVEAT]);
	note_exec(true);
	return exec_failed(original(folder, path, argv, environment, flags));
}

/* A list of arguments cannot be passed on, so it becomes a vector, on the stack as in libc. */
static int exec_list(int which, const char *path, char *first, va_list rest)
{
	va_list counted;
	va_copy(counted, rest);
	size_t count = 1;
	while (va_arg(counted, char *))
		count++;
	va_end(counted);

	char *argv[count + 1];
	argv[0] = first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(rest, char *);
	return noted_exec(which, path, argv, which == EXECVE ? va_arg(rest, char **) : NULL);
}

#define LIST_FORM(name, vector_form) \
	static int name(const char *path, char *first, ...) \
	{ \
		va_list rest; \
		va_start(rest, first); \
		int result = exec_list(vector_form, path, first, rest); \
		va_end(rest); \
		return result; \
	}

LIST_FORM(replacement_execl, EXECV)
LIST_FORM(replacement_execlp, EXECVP)
LIST_FORM(replacement_execle, EXECVE)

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
	[EXECL] = {"execl", (void *)replacement_execl},
	[EXECLP] = {"execlp", (void *)replacement_execlp},
	[EXECLE] = {"execle", (void *)replacement_execle},
	[FEXECVE] = {"fexecve", (void *)replacement_fexecve},
	[EXECVEAT] = {"execveat", (void *)replacement_execveat},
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
	if (address < lowest_original || address > highest_original)
		return 0;
	for (int i = 0; i < REPLACED_COUNT; i++)
		if (address == originals[i])
			return (uintptr_t)replaced[i].replacement;
	return 0;
}

void redirect_symbols(const struct elf_object *object, uintptr_t (*replacement_for)(uintptr_t))
{
	struct patcher patcher = {.object = object};
	for (Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end; symbol++) {
		uintptr_t to = elf_defines_function(symbol)
				       ? replacement_for(object->base + symbol->st_value)
				       : 0;
		if (to)
			patch_word(&patcher, &symbol->st_value, to - object->base);
	}
	patch_finish(&patcher);
}

void libc_hooks_install(const struct elf_object *object)
{
	if (strcmp(object->soname, "libc.so.6") != 0 && strcmp(object->soname, "libdl.so.2") != 0)
		return;
	for (int i = 0; i < REPLACED_COUNT; i++) {
		const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, replaced[i].name);
		if (originals[i] || !symbol || !elf_defines_function(symbol))
			continue;
		originals[i] = object->base + symbol->st_value;
		lowest_original = MIN(lowest_original, originals[i]);
		highest_original = MAX(highest_original, originals[i]);
	}
	redirect_symbols(object, libc_replacement_for);
}
