/* What the tests of diag-analyze share. */
#ifndef DIAGTRACE_TEST_ANALYZER_H
#define DIAGTRACE_TEST_ANALYZER_H

#include "../../unit/trace_builder.h"
#include "subjects.h"

/* Finishes the trace and writes it to the scratch folder. */
void save_trace(struct builder *trace, const char *name, uint64_t exit_time);

/* Makes a trace, or those in a folder, say nothing of waiting for a core. What the analyzer makes
 * of them then does not depend on this machine's load. */
void forget_waits(const char *input);

/* Writes trace.bin for process 100, which runs for 10 us. In nanoseconds:
 *
 *	thread 100	1000-5000	dgesv n=8 nrhs=1
 *			1100-4100	  dgetrf m=8 n=8
 *			1200-1700	    dgemm m=10 n=20 k=5
 *			2000-3500	    dgemm m=10 n=20 k=5
 *			6000-6010	dgeqrf m=4 n=4 lwork=-1
 *			6100-6400	dgeqrf m=4 n=4 lwork=64
 *	thread 101	1500-2190	ddot n=345 */
void save_sample(void);

/* Writes the trace of a process of `run` whose one call is ddot with n = pid. */
void save_process(const char *name, uint32_t pid, const char *run);

/* Runs the steps of tests/e2e/support/programs/workload.c under the tracer. */
struct outcome trace_workload(const char *words);

/* The analyzer's stdout. Fails unless the status is 0 and stderr is empty. */
#define output_of(...) quiet_output(LIST(__VA_ARGS__))
char *quiet_output(const char *const *arguments);

/* Runs a script in which $0 is diag-analyze and $1 the workload. */
struct outcome run_script(const char *script);

#endif
