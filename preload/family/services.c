#include "family/services.h"

#include "hook/libraries.h"
#include "hook/thunks.h"
#include "record/critical.h"
#include "record/definitions.h"

#include <stdarg.h>
#include <stdio.h>

/* A library that looks up its own functions for the program, as cuGetProcAddress does, hands out
 * real addresses. The address tells which of a name's versions it chose. */
static struct recipe_value redirect(const struct live_call *call, int64_t operand)
{
	(void)call;
	uintptr_t *answer = (uintptr_t *)operand;
	const struct hook *hook = answer ? hook_for_target(*answer) : NULL;
	if (hook)
		*answer = thunk_of(hook);
	return UNKNOWN_VALUE;
}

service_function *const family_services[SERVICE_COUNT] = {
	[SERVICE_REDIRECT] = redirect,
	[SERVICE_CUDA_KERNEL_NAME] = cuda_kernel_name,
	[SERVICE_CUDA_INITIALISED] = cuda_initialised,
	[SERVICE_CUPTI_CLAIMED] = cupti_claimed,
};

void note_fact(const char *section, const char *key, enum fact_kind kind, const char *format, ...)
{
	static char value[512];

	critical_enter();
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(value, sizeof value, format, arguments);
	va_end(arguments);
	define_late_fact(section, key, kind, value);
	critical_leave();
}
