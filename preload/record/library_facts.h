#ifndef DIAGTRACE_LIBRARY_FACTS_H
#define DIAGTRACE_LIBRARY_FACTS_H

#include "record/plan.h"

/* The layer above supplies these. They must not be in the critical section, since a library may
 * wait for the loader. */

/* Notes what can be known of a host library before a function of it first runs, in case that call
 * never returns. */
void library_note_first_call(const struct plan *plan);

/* Notes its version, kernels and threads, once a function of it has returned for the first time. */
void library_note_facts(const struct plan *plan);

#endif
