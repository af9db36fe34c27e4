/* Demangling C++ names that may come from an untrusted trace. */
#ifndef DIAGTRACE_BASE_DEMANGLE_H
#define DIAGTRACE_BASE_DEMANGLE_H

/* A C++ symbol as its source spells it, interned. Any other text is given back, and so is a
 * symbol that would take too long or be too large. */
const char *demangled(const char *text);

#endif
