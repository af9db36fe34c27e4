/* Telling a numerical library from a program that happens to use some of the same names. These
 * functions need the critical section. */
#ifndef DIAGTRACE_HOOK_RECOGNISE_H
#define DIAGTRACE_HOOK_RECOGNISE_H

#include "common/catalog/catalog.h"
#include "runtime/elf_object.h"
#include "runtime/modules.h"

struct recognised {
	const Elf64_Sym *symbol;
	struct catalog_spelling spelling;
};

struct symbol_scan {
	bool is_library; /* of any family */
	/* A bit for each group of families that the object is a library of. */
	uint8_t groups[CATALOG_MAX_FAMILIES / 8];
	uint32_t symbols; /* catalogued functions that it defines, counting each spelling */
	const struct recognised *found; /* those functions; valid until the next scan */
	/* The name of a routine that computes, if the object also defines one of a library's
	 * helpers, such as xerbla. The pair is the sign of a statically linked BLAS. */
	const char *supported_routine;
};

struct symbol_scan recognise_library(const struct elf_symbols *symbols, const char *soname);

/* The same for a file's full symbol table, in which the linker has made hidden functions local.
 * Those that the file also imports are only wrappers, and do not count. */
struct symbol_scan recognise_linked_library(const struct elf_symbols *symbols,
					    const struct elf_symbols *dynamic);

static inline bool symbol_scan_has_family(const struct symbol_scan *symbol_scan,
					  const struct catalog_family *family)
{
	return symbol_scan->groups[family->group / 8] >> family->group % 8 & 1;
}

static inline bool symbol_scan_covers(const struct symbol_scan *symbol_scan,
				      const struct catalog_function *function)
{
	return symbol_scan_has_family(symbol_scan, catalog_family_of(function));
}

/* The function that this release of a library exports under the function's symbol. That is the
 * function itself, unless a `replaces` clause applies. */
const struct catalog_function *recognise_form(const struct elf_object *object,
					      const struct catalog_function *function);

/* Works out the integer width and the way of returning results, without calling the library: a
 * call could fix a choice that the program has yet to make. */
void recognise_conventions(const struct elf_object *object, struct module *module);

#endif
