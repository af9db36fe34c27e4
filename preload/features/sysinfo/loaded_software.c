#include "features/sysinfo/loaded_software.h"

#include "common/base/prefix.h"
#include "common/probe/library_probe.h"
#include "common/probe/probe.h"
#include "writer/definitions.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "interpreter_version"

static const char *real_path(const struct module *module)
{
	static char path[PATH_MAX];

	return realpath(module->name, path) ? path : module->name;
}

static void keep(void *context, const struct fact *fact)
{
	(void)context;
	define_whole_late_fact(fact);
}

static const struct probe run = {keep, NULL, "", "run"};

/* The whole list is written each time, since a later fact replaces an earlier one. */
static void list_runtime(enum runtime runtime)
{
	for (const struct module *module = modules_newest(); module; module = module->older)
		if (runtime_named(module->soname) == runtime)
			parts_add("%s", real_path(module));
	fact_parts(&(struct probe){keep, NULL, "", "threading"}, runtime_key(runtime), FACT_LIST);
}

static void version_from_path(const struct module *module, const char *before)
{
	const char *path = real_path(module);
	for (const char *at = path; (at = strstr(at, before));) {
		at += strlen(before);
		size_t length = strspn(at, "0123456789.");
		length -= length > 0 && at[length - 1] == '.';
		if (length > 0 && !strstr(at, before)) {
			fact_bytes(&run, VERSION_KEY, FACT_TEXT, at, length);
			return;
		}
	}
	fact_failure(&run, VERSION_KEY, "%s has none in its name", path);
}

/* Py_Version is from Python 3.11. */
static void python_version(const struct elf_object *object, const struct module *module)
{
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, "Py_Version");
	if (!symbol || symbol->st_shndx == SHN_UNDEF) {
		version_from_path(module, "python");
		return;
	}
	const uint8_t *parts = pointer_at(object->base + symbol->st_value);
	char text[16];
	snprintf(text, sizeof text, "%u.%u.%u", parts[3], parts[2], parts[1]);
	fact_text(&run, VERSION_KEY, text);
}

static bool is_python(const struct elf_object *object)
{
	if (*object->name && !has_prefix(object->soname, "libpython"))
		return false;
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, "Py_GetVersion");
	return symbol && elf_defines_function(symbol);
}

static bool note_interpreter(const struct elf_object *object, const struct module *module)
{
	if (is_python(object)) {
		fact_text(&run, "interpreter", "Python");
		python_version(object, module);
	} else if (strcmp(object->soname, "libR.so") == 0) {
		fact_text(&run, "interpreter", "R");
		const char *home = probe_variable("R_HOME");
		if (home)
			fact_labelled(&run, VERSION_KEY,
				      probe_read(&run, "%s/library/base/DESCRIPTION", home),
				      "Version");
		else
			fact_failure(&run, VERSION_KEY, "R_HOME is not set");
	} else if (has_prefix(object->soname, "liboctinterp.")) {
		fact_text(&run, "interpreter", "Octave");
		version_from_path(module, "/octave/");
	} else if (has_prefix(object->soname, "libjulia.")) {
		fact_text(&run, "interpreter", "Julia");
		version_from_path(module, "libjulia.so.");
	} else {
		return false;
	}
	return true;
}

void note_loaded_software(const struct elf_object *object, const struct module *module)
{
	static bool started;
	static bool has_interpreter;
	static uint32_t newest_runtime;

	enum runtime loaded = runtime_named(module->soname);
	bool is_new = loaded != RUNTIME_COUNT && module->id > newest_runtime;
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (!started || (is_new && runtime == loaded))
			list_runtime(runtime);
	started = true;
	if (is_new)
		newest_runtime = module->id;
	/* Only the first interpreter is noted. It is the program's own, and any other is embedded
	 * in it. */
	has_interpreter = has_interpreter || note_interpreter(object, module);
}
