/* How each library names an operation and its arguments. */
#ifndef DIAGTRACE_MODEL_TRANSLATE_NAMES_H
#define DIAGTRACE_MODEL_TRANSLATE_NAMES_H

#include "model/translate/operation.h"

#define LT_STEM "ltmatmul"

enum target {
	TARGET_CPU,
	TARGET_CUBLAS,
	TARGET_CUBLASLT,
	TARGET_CUSOLVER,
	TARGET_ROCBLAS,
	TARGET_HIPBLASLT,
	TARGET_ROCSOLVER,
};

/* Sets all but the arguments. False for a routine that is not dense linear algebra. */
bool read_operation_name(const struct routine *routine, struct operation *operation);

/* False if the target has no function of the operation's name. */
bool start_target_draft(struct call_draft *draft, const struct operation *operation,
			enum target target);

/* What an operation calls the argument that some library calls `name`. */
const char *common_argument_name(const struct operation *operation, const char *name);

#endif
