#ifndef DIAGTRACE_LIBRARY_FACTS_H
#define DIAGTRACE_LIBRARY_FACTS_H

#include "record/plan.h"

/* Notes a host library's version, kernels and threads, once a function of it has returned for the
 * first time. The layer above supplies this. It must not be in the critical section, since a
 * library may wait for the loader. */
void library_note_facts(const struct plan *plan);

#endif
