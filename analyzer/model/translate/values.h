/* How each library spells options and data types. */
#ifndef DIAGTRACE_MODEL_TRANSLATE_VALUES_H
#define DIAGTRACE_MODEL_TRANSLATE_VALUES_H

#include "model/translate/operation.h"

/* An input's value as an operation holds it. False for a number that its enumeration lacks. */
bool read_common_value(const struct routine *routine, const struct field *field,
		       const uint64_t *inputs, struct value *value);

/* False if the field has no such value. */
bool write_common_value(struct call_draft *draft, const struct field *field, struct value value);

/* Makes a gemm's compute type a data type, as rocBLAS has it. False if the operands and the
 * arithmetic are not a combination that both vendors have. */
bool settle_gemm_types(struct operation *operation);

/* Restates the types of an operation that has no precision as cuBLAS wants them. */
void use_cublas_types(struct operation *operation);

/* hipBLASLt takes its scalars in the compute type, whatever scale type it is told. */
void use_cublaslt_types(struct operation *operation);

/* hipBLASLt has one type for C and D, so this fails if they differ and C is read. */
bool use_hipblaslt_types(struct operation *operation);

/* Turns type arguments that are all alike into a precision. False, with no change, if not. */
bool types_to_precision(struct operation *operation);

/* The reverse, for the half-precision forms that cuBLAS has only as Ex ones. */
bool precision_to_types(struct operation *operation);

#endif
