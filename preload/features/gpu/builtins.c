#include "features/gpu/builtins.h"

#include "hook/libraries.h"
#include "trampoline/thunks.h"
#include "writer/definitions.h"

#include <stdarg.h>
#include <stdio.h>

/* A library that looks up its own functions for the program, as cuGetProcAddress does, hands out
 * real addresses. The address tells which of a name's versions it chose. */
struct rule_value redirect_lookup(const struct rule_call *call, int64_t operand)
{
	(void)call;
	uintptr_t *answer = (uintptr_t *)operand;
	const struct hook *hook = answer ? hook_for_target(*answer) : NULL;
	if (hook)
		*answer = thunk_of(hook);
	return UNKNOWN_VALUE;
}

/* The launch is noted as a fact, since the call itself may be filtered out. */
struct rule_value hip_graph_launched(const struct rule_call *call, int64_t operand)
{
	static bool seen;

	(void)call;
	(void)operand;
	if (!__atomic_exchange_n(&seen, true, __ATOMIC_RELAXED))
		note_fact("rocm", "graphs", FACT_TEXT, "launched");
	return UNKNOWN_VALUE;
}
