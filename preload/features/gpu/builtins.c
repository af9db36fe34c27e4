#include "features/gpu/builtins.h"

#include "features/gpu/cuda_driver.h"
#include "features/gpu/cupti.h"
#include "features/gpu/cupti_flush.h"
#include "hook/libraries.h"
#include "trampoline/thunks.h"
#include "writer/definitions.h"

#include <stdarg.h>
#include <stdio.h>

/* A library that looks up its own functions for the program, as cuGetProcAddress does, hands out
 * real addresses. The address tells which of a name's versions it chose. */
static struct rule_value redirect(const struct rule_call *call, int64_t operand)
{
	(void)call;
	uintptr_t *answer = (uintptr_t *)operand;
	const struct hook *hook = answer ? hook_for_target(*answer) : NULL;
	if (hook)
		*answer = thunk_of(hook);
	return UNKNOWN_VALUE;
}

/* The operand is 0 for a CUDA graph and 1 for a HIP graph. The launch is noted as a fact, since the
 * call itself may be filtered out. */
static struct rule_value graph_launched(const struct rule_call *call, int64_t operand)
{
	static bool seen[2];

	(void)call;
	if (!__atomic_exchange_n(&seen[operand != 0], true, __ATOMIC_RELAXED))
		note_fact(operand ? "rocm" : "cuda", "graphs", FACT_TEXT, "launched");
	return UNKNOWN_VALUE;
}

builtin_function *const builtins[BUILTIN_COUNT] = {
	[BUILTIN_REDIRECT] = redirect,
	[BUILTIN_CUDA_KERNEL_NAME] = cuda_kernel_name,
	[BUILTIN_CUDA_INITIALISED] = cuda_initialised,
	[BUILTIN_CUPTI_CLAIMED] = cupti_claimed,
	[BUILTIN_CUDA_CAPTURING] = cuda_capturing,
	[BUILTIN_CUDA_WAITED] = cuda_waited,
	[BUILTIN_GRAPH_LAUNCHED] = graph_launched,
};
