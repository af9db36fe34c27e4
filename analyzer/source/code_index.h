/* The function and line at an address of one object. libdw's own look-ups go through every symbol
 * and every entry of a unit each time, so those are indexed here once. */
#ifndef DIAGTRACE_SOURCE_CODE_INDEX_H
#define DIAGTRACE_SOURCE_CODE_INDEX_H

#include <elfutils/libdwfl.h>

/* The texts belong to the module, and may be NULL. */
struct code_place {
	const char *function; /* the innermost, which may have been inlined; mangled */
	const char *file;
	int line;
	const char *folder; /* of the compilation, which `file` may be relative to */
};

/* The index is never freed. */
struct code_index *code_index_of(Dwfl_Module *module);

struct code_place code_index_find(struct code_index *index, Dwarf_Addr address);

/* The same `function` without regard to inlining, which is much cheaper to find. */
const char *code_index_symbol(struct code_index *index, Dwarf_Addr address);

#endif
