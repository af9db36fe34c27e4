#include "hook/libc/mpi_hooks.h"

#include <string.h>

#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/catalog/catalog.h"
#include "hook/libc/lists.h"
#include "record/lifecycle.h"
#include "runtime/critical.h"
#include "writer/trace_file.h"

enum {
	ABORT,
	END
};

/* A communicator is a pointer or an int, by implementation. */
typedef int abort_function(void *communicator, int status);

/* MPI_Abort is an alias of this, or calls it. */
static int replacement_abort(void *communicator, int status)
{
	if (trace_file_exists())
		critical_run_if_possible(recorder_exit_at_once, &status);
	return ((abort_function *)mpi_hooks[ABORT].original)(communicator, status);
}

struct libc_hook mpi_hooks[END + 1] = {
	[ABORT] = {.name = "PMPI_Abort", (void *)replacement_abort},
};

/* The replacement can forward to only one function, so only the first MPI library is redirected,
 * again if it is reloaded. A symbol that points outside its library has been redirected already. */
bool mpi_hooks_install(const struct elf_object *object)
{
	static char chosen[64];

	bool found = false;
	for (struct libc_hook *hook = mpi_hooks; hook->name && has_prefix(object->soname, "libmpi");
	     hook++) {
		const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, hook->name);
		uintptr_t address = symbol ? object->base + symbol->st_value : 0;
		if (!symbol || !elf_defines_function(symbol) ||
		    !elf_object_contains(object, address) ||
		    (*chosen && strcmp(chosen, object->soname) != 0))
			continue;
		libc_hook_set_original(hook, address);
		found = true;
	}
	if (found) {
		memcpy(chosen, object->soname, strnlen(object->soname, sizeof chosen - 1));
		redirect_symbols(object, libc_replacement_for);
	}
	return found;
}

/* Every tool defines MPI_Finalize, which is where it writes its report. Looking for that takes
 * time, so it waits until mpi_hooks_install has found an MPI library. */
bool is_mpi_wrapper(const struct elf_object *object)
{
	if (!*object->name || !mpi_hooks[ABORT].original)
		return false;
	if (matches_any_glob(catalog_text(catalog_find_family("mpi")->sonames), object->soname))
		return true;
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, "MPI_Finalize");
	return symbol && elf_defines_function(symbol);
}
