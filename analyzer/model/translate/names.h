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

/* Sets all of the operation but its arguments. False for a routine of a family that is not
 * translated. */
bool read_operation_name(const struct routine *routine, struct operation *operation);

/* False if the target has no function of the operation's name. */
bool start_target_draft(struct call_draft *draft, const struct operation *operation,
			enum target target);

/* The common name of the argument that some library calls `name`. */
const char *common_argument_name(const struct operation *operation, const char *name);

#endif
