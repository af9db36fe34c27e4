/* What the tests of --emit-c, --data and DIAGTRACE_CAPTURE share. */
#ifndef DIAGTRACE_TEST_REPLAYS_H
#define DIAGTRACE_TEST_REPLAYS_H

#include "installed.h"

/* A shell command, with diag-bench in PATH. */
struct outcome run_line(const char *line);

/* Emits the line as NAME.c, and builds and runs that by the commands in its own comment. */
struct outcome run_emitted(const char *line, const char *name);

/* Runs a step of tests/e2e/features/programs/captured.c, untraced and with DIAGTRACE_CAPTURE. The
 * outcome's `err` has the tracer's messages. */
struct outcome capture_case(const char *name, const char *setting, struct backend backend);

/* The one command with --data that trace.bin gives. */
const char *line_with_data(void);

/* Fails unless the bench line, and the C that it emits as NAME.c, give the traced call's results.
 * `printed` is the traced program's output, whose line `index` is "info=N checksum=X". */
void assert_replays(const char *line, const char *name, const char *printed, int index);

/* Gives what the script prints. `np` is NumPy. */
const char *run_numpy(const char *script);

#endif
