/* The comment that opens a host program: its line, how to build and run it, and the system. */
#ifndef DIAGTRACE_BENCH_EMIT_HOST_HEADING_H
#define DIAGTRACE_BENCH_EMIT_HOST_HEADING_H

#include "bench/emit/emitter.h"
#include "bench/host/replay.h"

void print_heading(FILE *out, const struct emitter *emitter, const struct replay *replay);

/* For a program whose calls all go to the file at `path`. */
void print_heading_for_library(FILE *out, const struct emitter *emitter,
			       const struct call_draft *draft, const char *path);

#endif
