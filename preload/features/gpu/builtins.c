#include "features/gpu/builtins.h"

#include "hook/libraries.h"
#include "trampoline/thunks.h"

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
