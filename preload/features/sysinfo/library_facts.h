/* Asking a CPU library for its version, kernels and threads. This must not happen in the critical
 * section, since the library may wait for the loader. */
#ifndef DIAGTRACE_FEATURES_SYSINFO_LIBRARY_FACTS_H
#define DIAGTRACE_FEATURES_SYSINFO_LIBRARY_FACTS_H

#include "common/catalog/catalog.h"
#include "features/sysinfo/library_info.h"

/* Notes what can be known before the library's first call, in case that call never returns. */
void library_note_first_call(struct library_info *library);

/* Notes the other facts. Call it when each of the library's functions first returns. */
void library_note_facts(struct library_info *library, const struct catalog_function *function);

/* After a call of it on this thread has started an OpenMP region. */
void library_note_threaded_call(struct library_info *library);

#endif
