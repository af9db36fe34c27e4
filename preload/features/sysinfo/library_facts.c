#include "features/sysinfo/library_facts.h"

#include "arch/machine.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/probe/library_probe.h"
#include "common/probe/parts.h"
#include "features/sysinfo/thread_counts.h"
#include "hook/libraries.h"
#include "runtime/modules.h"
#include "writer/definitions.h"

#include <errno.h>
#include <string.h>

static void *find_function(const void *module, const char *name)
{
	return library_function(module, name);
}

static const struct module *loaded_module(const char *prefix)
{
	const struct module *module = modules_newest();
	while (module && !(module->end && has_prefix(module->soname, prefix)))
		module = module->older;
	return module;
}

static const struct module *mkl_interface(void)
{
	static const char layers[][20] = {"libmkl_intel_lp64", "libmkl_intel_ilp64",
					  "libmkl_gf_lp64", "libmkl_gf_ilp64"};
	const struct module *module = NULL;
	for (size_t i = 0; i < COUNT(layers) && !module; i++)
		module = loaded_module(layers[i]);
	return module;
}

/* Debian's OpenBLAS has fronts named libblas.so.3 and liblapack.so.3. MKL's dispatcher would go
 * through the loader to answer, and so clear the program's dlerror. */
static const struct module *module_behind(const struct module *module)
{
	if (has_prefix(module->soname, "libmkl_rt"))
		return mkl_interface();
	if (!library_imports(module, "gotoblas"))
		return module;
	return loaded_module(module->wide_integers ? "libopenblas64.so" : "libopenblas.so");
}

/* MKL loads a file for each choice that it has made. */
static void add_mkl_layers(const struct module *interface, struct library_answers *answers)
{
	static const char kernels[][16] = {"libmkl_avx", "libmkl_mc", "libmkl_def"};
	for (size_t i = 0; i < COUNT(kernels); i++) {
		const struct module *file = loaded_module(kernels[i]);
		const char *name = file ? file->soname + strlen("libmkl_") : "";
		if (file && strcspn(name, ".") < sizeof answers->kernel && !*answers->kernel)
			memcpy(answers->kernel, name, strcspn(name, "."));
	}
	if (strstr(interface->soname, "lp64"))
		answers->integer_bits = strstr(interface->soname, "ilp64") ? 64 : 32;
	answers->threads = loaded_module("libmkl_sequential") != NULL;
}

static void note_threads(struct library_info *library, int threads)
{
	if (threads > 0 &&
	    __atomic_exchange_n(&library->threads, threads, __ATOMIC_RELAXED) != threads)
		note_fact(LIBRARY_THREADS, library->module->soname, FACT_NUMBER, "%d", threads);
}

/* Says whether the library gave its version. */
static bool ask(struct library_info *library, enum library_state state)
{
	const struct module *behind = module_behind(library->module);
	if (!behind)
		return false;
	struct library_answers answers;
	library_ask(find_function, behind, state, &answers);
	if (has_prefix(answers.version, "MKL"))
		add_mkl_layers(behind, &answers);
	if (*answers.version)
		note_fact(LIBRARY_VERSIONS, library->module->soname, FACT_TEXT, "%s",
			  answers.version);
	if (*answers.kernel)
		note_fact(LIBRARY_KERNELS, library->module->soname, FACT_TEXT, "%s",
			  answers.kernel);
	if (answers.integer_bits)
		note_fact(LIBRARY_INTEGER_BITS, library->module->soname, FACT_NUMBER, "%d",
			  answers.integer_bits);
	note_threads(library, answers.threads);
	if (answers.get_threads) {
		library->threads_getter = (uintptr_t)answers.get_threads - behind->base;
		__atomic_store_n(&library->threads_owner, behind, __ATOMIC_RELEASE);
	}
	return *answers.version;
}

static bool is_matrix_product(const struct catalog_function *function)
{
	if (!strstr(catalog_text(catalog_families[function->family].name), "blas"))
		return false;
	for (unsigned i = 0; i < function->arg_count; i++)
		if (strcmp(catalog_text(catalog_args_of(function)[i].name), "ldc") == 0)
			return true;
	return false;
}

static void note_contents(struct library_info *library)
{
	if (library->implementation)
		note_fact(LIBRARY_IMPLEMENTATIONS, library->module->soname, FACT_TEXT, "%s",
			  library->implementation);
	note_threads(library, library->is_serial);
}

void library_note_first_call(struct library_info *library)
{
	if (__atomic_exchange_n(&library->was_called, true, __ATOMIC_RELAXED))
		return;
	int saved_errno = errno;
	uint32_t floating_point = machine_quiet_floating_point();
	note_contents(library);
	/* A library that answers this early has nothing to add later. */
	if (ask(library, LIBRARY_UNCALLED)) {
		__atomic_store_n(&library->version_known, true, __ATOMIC_RELAXED);
		__atomic_store_n(&library->has_multiplied, true, __ATOMIC_RELAXED);
	}
	machine_restore_floating_point(floating_point);
	errno = saved_errno;
}

void library_note_facts(struct library_info *library, const struct catalog_function *function)
{
	int saved_errno = errno;
	uint32_t floating_point = machine_quiet_floating_point();
	bool is_first = !__atomic_exchange_n(&library->version_known, true, __ATOMIC_RELAXED);
	if (is_matrix_product(function) &&
	    !__atomic_exchange_n(&library->has_multiplied, true, __ATOMIC_RELAXED))
		ask(library, LIBRARY_STARTED);
	else if (is_first)
		ask(library, LIBRARY_CALLED);
	thread_counts_add(library, 0);
	machine_restore_floating_point(floating_point);
	errno = saved_errno;
}
