/* dladdr, made to see through thunks and replacements. */
#include "hook/libc/lists.h"
#include "hook/libraries.h"
#include "hook/named/functions.h"
#include "hook/patching/stubs.h"
#include "trampoline/thunks.h"

#include <dlfcn.h>

enum {
	DLADDR,
	DLADDR1,
	END
};

typedef int dladdr1_function(const void *address, Dl_info *info, void **extra, int flags);

static uintptr_t real_address(uintptr_t address)
{
	uintptr_t original = libc_original_of(address);
	const struct hook *hook = hook_of_thunk(address);
	return original ? original : hook && hook->target ? hook_address(hook) : address;
}

/* Programs ask dladdr which file serves dgemm_. The loader no longer finds the name of a hooked
 * function, since its symbol points elsewhere. */
static int replacement_dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
	uintptr_t real = real_address((uintptr_t)address);
	int found = ((dladdr1_function *)address_hooks[DLADDR1].original)(pointer_at(real), info,
									  extra, flags);
	if (!found || info->dli_sname)
		return found;
	uintptr_t start;
	const Elf64_Sym *symbol = hooked_symbol_containing(real, &info->dli_sname, &start);
	symbol = symbol ? symbol : named_symbol_containing(real, &info->dli_sname, &start);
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

struct libc_hook address_hooks[END + 1] = {
	[DLADDR] = {.name = "dladdr", (void *)replacement_dladdr},
	[DLADDR1] = {.name = "dladdr1", (void *)replacement_dladdr1},
};
