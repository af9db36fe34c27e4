#ifndef DIAGTRACE_DEMANGLE_H
#define DIAGTRACE_DEMANGLE_H

/* A C++ symbol as its source spells it, interned. Any other text is given back. */
const char *demangled(const char *text);

#endif
