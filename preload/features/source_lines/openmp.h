/* An OpenMP worker has no script frames of its own. It runs only while another thread is in a
 * parallel region, so its calls belong to the line at which that thread started the region. */
#ifndef DIAGTRACE_FEATURES_SOURCE_LINES_OPENMP_H
#define DIAGTRACE_FEATURES_SOURCE_LINES_OPENMP_H

#include "runtime/elf_object.h"
#include "writer/sources.h"

/* Does nothing unless the object is an OpenMP runtime. It needs the critical section. */
void openmp_object_loaded(const struct elf_object *object);

/* NULL unless the calling thread is such a worker, and the line is certain. */
struct source *openmp_line(void);

void openmp_thread_ended(void);
void openmp_after_fork(void);

#endif
