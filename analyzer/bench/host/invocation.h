/* One call to a host library, made through libffi from its catalog entry. */
#ifndef DIAGTRACE_BENCH_HOST_INVOCATION_H
#define DIAGTRACE_BENCH_HOST_INVOCATION_H

#include "bench/base/library.h"
#include "bench/host/operand.h"
#include "common/call/call_draft.h"

#include <ffi.h>

/* Fortran may add a hidden result, and a hidden length for each argument. */
#define MAX_PASSED (2 * CATALOG_MAX_ARGS + 1)

union scalar {
	int64_t integer;
	float f32[2];
	double f64[2];
	const void *pointer;
	ffi_arg returned;
};

struct invocation {
	struct call_draft draft; /* its inputs, and after the call its outputs */
	struct entry_point entry;
	struct operand *operands[CATALOG_MAX_ARGS]; /* for array and per-group arguments */

	union scalar scalars[CATALOG_MAX_ARGS];
	union scalar result;
	ffi_cif cif;
	ffi_type *types[MAX_PASSED];
	void *values[MAX_PASSED];
	union scalar extras[MAX_PASSED]; /* references and lengths */
};

static inline const struct catalog_function *function_of(const struct invocation *invocation)
{
	return invocation->draft.function->routine->catalog;
}

static inline bool invocation_uses(const struct invocation *invocation,
				   const struct operand *operand)
{
	for (unsigned i = 0; i < function_of(invocation)->arg_count; i++)
		if (invocation->operands[i] == operand)
			return true;
	return false;
}

/* An argument's type in this library. */
enum catalog_type invocation_type(const struct invocation *invocation, enum catalog_type declared);

/* Unknown for an argument that is not a scalar input. */
struct value invocation_input(const struct invocation *invocation, unsigned index);

/* Whether the result comes back through a first argument, and its type in this library. */
bool has_hidden_result(const struct invocation *invocation);
enum catalog_type invocation_result_type(const struct invocation *invocation);

/* Fails if the value does not fit the type. */
bool load_scalar(union scalar *scalar, enum catalog_type type, struct value value, const char *name,
		 struct problem *problem);

/* Lays out the arguments, or lays them out again after a call has changed some. Fails if a value
 * does not fit its type. */
bool invocation_load(struct invocation *invocation, struct problem *problem);

static inline void invocation_call(struct invocation *invocation)
{
	ffi_call(&invocation->cif, invocation->entry.address, &invocation->result,
		 invocation->values);
}

/* Copies the outputs and the result into the draft. */
void invocation_collect(struct invocation *invocation);

/* After invocation_collect: `info`, a LAPACKE function's result, or 0 if there is neither. */
int64_t invocation_status(const struct invocation *invocation);
bool invocation_failed(const struct invocation *invocation);

#endif
