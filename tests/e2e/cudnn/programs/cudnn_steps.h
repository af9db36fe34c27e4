/* The program cudnn/steps, which is linked with the real cuDNN. With no device there is no handle,
 * so each call that computes fails, and the program prints its status. */
#ifndef DIAGTRACE_TEST_CUDNN_STEPS_H
#define DIAGTRACE_TEST_CUDNN_STEPS_H

#include <cudnn.h>

#include "support/programs/steps.h"

#define SUCCEED(call) require((call) == 0, #call)

extern const struct step older_steps[];

/* Prints the last error too, which a question from the tracer would change. */
static inline void print_status(cudnnStatus_t status)
{
	char error[512];
	cudnnGetLastErrorString(error, sizeof(error));
	printf("%d %s\n", status, error);
}

#endif
