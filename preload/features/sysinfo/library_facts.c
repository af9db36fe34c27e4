#include "features/sysinfo/library_facts.h"

#include "arch/machine.h"
#include "common/base/words.h"
#include "common/probe/library_probe.h"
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

/* A loaded file that matches a glob of the list, where an earlier glob wins; or NULL. */
static const struct module *loaded_module(uint32_t sonames)
{
	char glob[WORD_SIZE];
	for (const char *list = catalog_text(sonames); copy_next_word(&list, glob);)
		for (const struct module *module = modules_newest(); module; module = module->older)
			if (module->end && matches_any_glob(glob, module->soname))
				return module;
	return NULL;
}

static bool is_front(const struct module *module, const struct implementation *known)
{
	char symbol[WORD_SIZE];
	for (const char *list = catalog_text(known->front_imports); copy_next_word(&list, symbol);)
		if (library_imports(module, symbol))
			return true;
	return matches_any_glob(catalog_text(known->front_sonames), module->soname);
}

/* The file to ask: the module itself, unless it only forwards calls to another. NULL if that other
 * file is not loaded yet. */
static const struct module *module_behind(const struct module *module)
{
	FOR_EACH_IMPLEMENTATION(known)
		if (is_front(module, known))
			return loaded_module(module->wide_integers && known->behind_wide
						     ? known->behind_wide
						     : known->behind);
	return module;
}

/* Some implementations load one file for each choice that they make. */
static void add_what_sonames_show(const struct module *asked, struct library_answers *answers)
{
	const struct implementation *known = answers->implementation;
	const struct module *kernels = loaded_module(known->kernel_sonames);
	const char *name = kernels ? strchr(kernels->soname, '_') : NULL;
	if (name && !*answers->kernel && strcspn(name + 1, ".") < sizeof answers->kernel)
		memcpy(answers->kernel, name + 1, strcspn(name + 1, "."));
	if (matches_any_glob(catalog_text(known->width_sonames), asked->soname))
		answers->integer_bits = asked->wide_integers ? 64 : 32;
	if (loaded_module(known->serial_sonames))
		answers->threads = 1;
}

static void note_threads(struct library_info *library, int threads)
{
	if (threads > 0 &&
	    __atomic_exchange_n(&library->threads, threads, __ATOMIC_RELAXED) != threads)
		note_fact(LIBRARY_THREADS, library->module->soname, FACT_NUMBER, "%d", threads);
}

/* Says whether the library has now told all that it can. */
static bool ask(struct library_info *library, enum library_state state)
{
	const struct module *behind = module_behind(library->module);
	if (!behind)
		return false;
	if (library_imports(behind, "GOMP_parallel") || library_imports(behind, "__kmpc_fork_call"))
		note_fact(LIBRARY_USES_OPENMP, library->module->soname, FACT_NUMBER, "1");
	struct library_answers answers;
	library_ask(find_function, behind, state, &answers);
	if (answers.implementation)
		add_what_sonames_show(behind, &answers);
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
	if (answers.implementation && answers.get_threads) {
		library->needs_openmp_thread =
			answers.implementation->threads_once == LIBRARY_THREADED;
		library->threads_getter = (uintptr_t)answers.get_threads - behind->base;
		__atomic_store_n(&library->threads_owner, behind, __ATOMIC_RELEASE);
	}
	const struct implementation *known = answers.implementation;
	return known && state >= known->kernel_once && state >= known->threads_once;
}

static bool is_matrix_product(const struct catalog_function *function)
{
	if (catalog_family_of(function)->interface != INTERFACE_BLAS)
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
	if (ask(library, LIBRARY_LOADED)) {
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

void library_note_threaded_call(struct library_info *library)
{
	if (__atomic_exchange_n(&library->has_threaded, true, __ATOMIC_RELAXED))
		return;
	int saved_errno = errno;
	uint32_t floating_point = machine_quiet_floating_point();
	ask(library, LIBRARY_THREADED);
	machine_restore_floating_point(floating_point);
	errno = saved_errno;
}
