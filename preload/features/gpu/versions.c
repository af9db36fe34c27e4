#include "features/gpu/versions.h"

#include "hook/libraries.h"
#include "writer/definitions.h"

enum {
	MAJOR,
	MINOR,
	PATCH,
	PARTS
};

static bool ask_by_property(const struct module *module, const char *name, int parts[PARTS])
{
	int (*get_property)(int part, int *value) = library_function(module, name);
	for (int part = MAJOR; part < PARTS; part++)
		if (!get_property || get_property(part, &parts[part]) != 0)
			return false;
	return true;
}

/* A version number has two digits for the minor version, except that NCCL's had one up to 2.8. */
static bool ask_for_number(const struct module *module, const char *name, int scale,
			   int parts[PARTS])
{
	int (*get_version)(int *number) = library_function(module, name);
	int number;
	if (!get_version || get_version(&number) != 0)
		return false;
	int minor_scale = scale / 100;
	int major_scale = number < scale ? scale / 10 : scale;
	parts[MAJOR] = number / major_scale;
	parts[MINOR] = number % major_scale / minor_scale;
	parts[PATCH] = number % minor_scale;
	return true;
}

static bool ask_for_parts(const struct module *module, const char *name, int parts[PARTS])
{
	int (*get_version)(size_t *, size_t *, size_t *) = library_function(module, name);
	size_t wide[PARTS];
	if (!get_version || get_version(&wide[MAJOR], &wide[MINOR], &wide[PATCH]) != 0)
		return false;
	for (int part = MAJOR; part < PARTS; part++)
		parts[part] = (int)wide[part];
	return true;
}

static void note_version_text(const struct module *module, const char *name)
{
	int (*get_version)(char *text, size_t size) = library_function(module, name);
	char text[128] = "";
	if (get_version && get_version(text, sizeof text - 1) == 0)
		note_fact("versions", module->soname, FACT_TEXT, "%s", text);
}

/* Do not ask a runtime whose call has failed. The question may fail too, and replace the error that
 * the program is about to read. */
bool can_ask_gpu_library(const struct arg_spec *spec, bool call_succeeded)
{
	return call_succeeded || !catalog_families[spec->function->family].version_as_number;
}

void note_gpu_library_version(const struct arg_spec *spec)
{
	const struct catalog_family *family = &catalog_families[spec->function->family];
	const struct module *module = spec->module;
	int parts[PARTS];
	if (family->version_as_text)
		note_version_text(module, catalog_text(family->version_as_text));
	else if ((family->version_by_property &&
		  ask_by_property(module, catalog_text(family->version_by_property), parts)) ||
		 (family->version_in_parts &&
		  ask_for_parts(module, catalog_text(family->version_in_parts), parts)))
		note_fact("versions", module->soname, FACT_TEXT, "%d.%d.%d", parts[MAJOR],
			  parts[MINOR], parts[PATCH]);
	else if (family->version_as_number &&
		 ask_for_number(module, catalog_text(family->version_as_number),
				(int)family->version_scale, parts))
		note_fact("versions", module->soname, FACT_TEXT,
			  parts[PATCH] ? "%d.%d.%d" : "%d.%d", parts[MAJOR], parts[MINOR],
			  parts[PATCH]);
}
