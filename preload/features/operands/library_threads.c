/* Only OpenBLAS is asked: the others' getters would start their thread runtimes. */
#include "features/operands/library_threads.h"

#include "common/base/count.h"
#include "hook/libraries.h"
#include "runtime/environment.h"
#include "runtime/modules.h"

#include <sched.h>
#include <stdlib.h>

#define MOST_THREADS 65536

static long ask(const struct module *module, const char *name)
{
	int (*getter)(void) = library_function(module, name);
	return getter ? getter() : 0;
}

static long ask_own_library(const struct module *module)
{
	static const char *const getters[] = {
		"openblas_get_num_threads", "openblas_get_num_threads64_",
		"scipy_openblas_get_num_threads", "scipy_openblas_get_num_threads64_"};
	long count = 0;
	for (size_t i = 0; i < COUNT(getters) && count <= 0; i++)
		count = ask(module, getters[i]);
	return count;
}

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

static long count_for(const struct module *module)
{
	long count = ask_own_library(module);
	if (count > 0)
		return count;
	if (library_function(module, "MKL_Get_Version"))
		return from_variables("MKL_NUM_THREADS", usable_cores());
	if (library_function(module, "bli_info_get_version_str"))
		return from_variables("BLIS_NUM_THREADS", 1);
	return 0;
}

/* A LAPACK, or a file that only forwards, has the threads of the BLAS that is loaded with it. */
uint32_t library_threads(const struct arg_spec *spec)
{
	long count = count_for(spec->module);
	for (const struct module *other = modules_newest(); other && !count; other = other->older)
		count = count_for(other);
	return (uint32_t)(count ? count : from_variables("BLIS_NUM_THREADS", 1));
}
