/* The facts by which `diag-analyze run` says what it sampled. */
#ifndef DIAGTRACE_COMMON_FORMAT_SAMPLES_H
#define DIAGTRACE_COMMON_FORMAT_SAMPLES_H

#define SAMPLES_SECTION "run"

/* Each is the text "sampled", or a failure that says why not. A trace that `run` did not make has
 * neither, and one of a program without Python lacks the second. */
#define NATIVE_SAMPLES "native_samples"
#define PYTHON_SAMPLES "python_samples"

/* How many child processes worked without the preload, since they or their parents were older than
 * the recording. */
#define UNTRACED_CHILDREN "untraced_children"

/* How the first failure starts if the system forbids it. */
#define PERF_REFUSED "perf_event_open was refused"

/* In place of an object's path, for code that a program has generated. */
#define ANONYMOUS_CODE "[generated code]"

/* In place of a symbol, for a `fallback` of the catalog in a file without its name. */
#define STRIPPED_LOOP "[matrix product]"

/* In place of a symbol, before an object's wall time. */
#define WALL_TIME_SYMBOL ""

#endif
