#include "features/gpu/own_calls.h"

static const struct module *ignored_caller;

void gpu_calls_ignore_from(const struct module *module)
{
	__atomic_store_n(&ignored_caller, module, __ATOMIC_RELEASE);
}

bool gpu_call_is_the_tracers(const struct saved_call *saved)
{
	const struct module *module = __atomic_load_n(&ignored_caller, __ATOMIC_ACQUIRE);
	return module && module->start <= saved->return_address &&
	       saved->return_address < module->end;
}
