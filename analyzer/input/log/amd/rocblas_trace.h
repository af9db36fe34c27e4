/* The fields of rocBLAS's trace lines. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_ROCBLAS_TRACE_H
#define DIAGTRACE_INPUT_LOG_AMD_ROCBLAS_TRACE_H

#include "input/log/amd/client_values.h"

enum atomics {
	ATOMICS_NOT_ALLOWED,
	ATOMICS_ALLOWED,
	ATOMICS_UNSTATED
};

/* Finds a function by its name in a trace or a profile, which is not always its symbol. NULL if
 * there is none. */
const struct catalog_function *rocblas_function_logged_as(struct span name);

/* `fields` is what follows the name up to the atomics mode, each field after its comma. Starts the
 * draft, perhaps as an earlier release's function of that name. */
bool read_rocblas_fields(struct call_draft *draft, const struct catalog_function *function,
			 struct span fields);

/* For a line that breaks off in an address. The values before that are whole. */
bool read_first_rocblas_fields(struct call_draft *draft, const struct catalog_function *function,
			       struct span fields);

/* For trmm, its form before 6.0, which had no C. Otherwise NULL. */
const struct catalog_function *in_place_form_of(const struct catalog_function *function);

/* A bit for each input that this function's trace lines always give. */
uint64_t always_traced_words(const struct catalog_function *function);

void set_atomics(struct call_draft *draft, enum atomics atomics);

/* Reads GEMM flags, given as a word such as fp16_alt_impl or as a number. rocBLAS logs a
 * combination of flags as "invalid", which leaves them unknown. */
bool read_gemm_flags(struct call_draft *draft, const struct field *field, struct span text);

#endif
