/* The qualified name in a C++ symbol. Unlike a demangler, this needs no allocator, and takes time
 * in proportion to the symbol's length. */
#ifndef DIAGTRACE_COMMON_BASE_CXX_NAME_H
#define DIAGTRACE_COMMON_BASE_CXX_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* Writes "mesh::Grid::refine" for _ZN4mesh4Grid6refineEi. The name ends before any template
 * arguments, and an operator is just "operator". False for other symbols, or if it does not fit. */
bool cxx_qualified_name(const char *symbol, char *name, size_t size);

#endif
