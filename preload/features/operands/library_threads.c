#include "features/operands/library_threads.h"

#include "common/probe/library_probe.h"
#include "hook/libraries.h"
#include "runtime/environment.h"
#include "runtime/modules.h"

#include <sched.h>
#include <stdlib.h>

#define MOST_THREADS 65536

static long from_variable(const char *name)
{
	const char *value = environment_get(name);
	long count = value ? strtol(value, NULL, 10) : 0;
	return count > 0 && count <= MOST_THREADS ? count : 0;
}

static long from_variables(const char *own, long fallback)
{
	long count = from_variable(own);
	count = count ? count : from_variable("OMP_NUM_THREADS");
	return count ? count : fallback;
}

static long usable_cores(void)
{
	static cpu_set_t usable[8];

	return sched_getaffinity(0, sizeof usable, usable) == 0 ? CPU_COUNT_S(sizeof usable, usable)
								: 1;
}

static void *find_function(const void *module, const char *name)
{
	return library_function(module, name);
}

static long from_environment(const struct implementation *known)
{
	return from_variables(catalog_text(known->thread_variable),
			      known->threads_default_to_cores ? usable_cores() : 1);
}

/* A library is asked only if that is safe before its first call. Most getters would start a thread
 * runtime. Gives 0 for a file of no known implementation. */
static long count_for(const struct module *module)
{
	FOR_EACH_IMPLEMENTATION(known) {
		if (known->threads_once == LIBRARY_LOADED) {
			int (*getter)(void) =
				library_find_any(find_function, module, known->threads);
			long count = getter ? getter() : 0;
			if (count > 0)
				return count;
		} else if (known->thread_variable && library_is_of(find_function, module, known)) {
			return from_environment(known);
		}
	}
	return 0;
}

/* A LAPACK, or a file that only forwards calls, uses the threads of the BLAS that is loaded with
 * it. If no file identifies itself, the BLAS may be one that only a constant gives away. */
uint32_t library_threads(const struct arg_spec *spec)
{
	long count = count_for(spec->module);
	for (const struct module *other = modules_newest(); other && !count; other = other->older)
		count = count_for(other);
	FOR_EACH_IMPLEMENTATION(known)
		if (!count && known->constant && known->thread_variable)
			count = from_environment(known);
	return count ? (uint32_t)count : 1;
}
