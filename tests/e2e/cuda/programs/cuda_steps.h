/* The program cuda/steps, which is linked with the stand-in driver and libraries. A step that
 * gets an unexpected status ends it. */
#ifndef DIAGTRACE_TEST_CUDA_STEPS_H
#define DIAGTRACE_TEST_CUDA_STEPS_H

#include <cuda.h>

#include "cuda/standins/device.h"
#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

/* Every CUDA library's success is 0. */
#define SUCCEED(call) require((call) == 0, #call)

#define MATRIX_SIZE 512 /* elements */

extern const struct step driver_steps[], graph_steps[], blas_steps[], lt_steps[], solver_steps[],
	cupti_steps[];

/* The step `start` sets these. The stream is 0x5100, and `a` is at 0x200000000. */
extern CUstream stream;
extern struct operands {
	double a[MATRIX_SIZE]; /* all 1 */
	double b[MATRIX_SIZE]; /* all 2 */
	double c[MATRIX_SIZE];
	double alpha; /* 3 */
	double beta;  /* 0 */
	double workspace[2];
	int info;
} * on_device;

extern CUfunction function; /* the kernel that steps launch, or add to a graph */

void start_driver(void);
void start_blas(void);
void start_lt(void);
void start_solver(void);

#endif
