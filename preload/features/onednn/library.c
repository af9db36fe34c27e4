#include "features/onednn/library.h"

#include "hook/libraries.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "writer/texts.h"

#include <stdarg.h>
#include <stdio.h>

#define FIND(member, name) *(void **)&(member) = function_named(module, "dnnl_" #name);
#define FIND_COMMON(result, name, ...) FIND(library->name, name)
#define FIND_IN_2(result, name, ...) FIND(library->v2.name, name)
#define FIND_IN_3(result, name, ...) FIND(library->v3.name, name)

struct copy {
	struct copy *older;
	const struct module *module;
	bool is_usable;
	struct onednn library;
};

static void *function_named(const struct module *module, const char *name)
{
	void *exported = library_function(module, name);
	return exported ? exported : library_linked_function(module, name);
}

static bool find_functions(struct onednn *library, const struct module *module)
{
	ONEDNN_COMMON_FUNCTIONS(FIND_COMMON)
	library->release = library->version ? *library->version() : 0;
	if (library->release == 2) {
		ONEDNN_2_FUNCTIONS(FIND_IN_2)
	} else if (library->release == 3) {
		ONEDNN_3_FUNCTIONS(FIND_IN_3)
	}
	return (library->release == 2 || library->v3.memory_desc_query) &&
	       library->primitive_desc_query && library->primitive_desc_query_md &&
	       library->memory_desc_get_size && library->engine_get_kind &&
	       library->engine_kind2str && library->prim_kind2str && library->prop_kind2str &&
	       library->alg_kind2str && library->dt2str && library->fmt_kind2str;
}

/* A library that is loaded again may have moved, which the address of one function shows. */
const struct onednn *onednn_of(const struct rule_call *call)
{
	static struct copy *newest;

	const struct module *module = call->spec->module;
	void *version = function_named(module, "dnnl_version");
	struct copy *copy = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	while (copy && (copy->module != module || (void *)copy->library.version != version))
		copy = copy->older;
	if (copy)
		return copy->is_usable ? &copy->library : NULL;
	critical_enter();
	copy = memory_keep(sizeof *copy);
	if (copy) {
		*copy = (struct copy){.older = newest, .module = module};
		copy->is_usable = find_functions(&copy->library, module);
		__atomic_store_n(&newest, copy, __ATOMIC_RELEASE);
	}
	critical_leave();
	return copy && copy->is_usable ? &copy->library : NULL;
}

void describe(struct description *out, const char *format, ...)
{
	size_t room = sizeof out->text - out->length;
	va_list arguments;
	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(out->text + out->length, room, format, arguments);
	va_end(arguments);
	if (length < room)
		out->length += length;
	else
		out->is_spoilt = true;
}

void describe_float(struct description *out, const char *before, uint32_t bits)
{
	describe(out, "%s#%08x", before, bits);
}

struct rule_value description_value(const struct description *out)
{
	struct text *text = out->is_spoilt ? NULL : text_keep(out->text, out->length);
	return text ? KNOWN_VALUE((uintptr_t)text) : UNKNOWN_VALUE;
}
