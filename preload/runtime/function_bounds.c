#include "runtime/function_bounds.h"

#include "common/format/unwind_index.h"
#include "runtime/memory.h"

static struct library {
	struct library *older;
	const struct module *module;
	const struct unwind_index *index;
} * newest;

static struct library *library_of(const struct module *module)
{
	struct library *library = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	while (library && library->module != module)
		library = library->older;
	return library;
}

void function_bounds_note(const struct module *module, const void *index)
{
	struct library *library = library_of(module);
	if (!library && (library = memory_keep(sizeof *library))) {
		*library = (struct library){newest, module, NULL};
		__atomic_store_n(&newest, library, __ATOMIC_RELEASE);
	}
	if (library)
		library->index = unwind_index_is_readable(index) ? index : NULL;
}

struct function_bounds function_bounds_around(const struct module *module, uintptr_t address)
{
	const struct library *library = library_of(module);
	const struct unwind_index *index = library ? library->index : NULL;
	if (!index)
		return (struct function_bounds){address, address + 1, NULL};
	struct function_bounds bounds = {module->start, module->end, NULL};
	for (uint32_t low = 0, high = index->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		uintptr_t start = (uintptr_t)index + (uintptr_t)index->entries[middle].start;
		if (start <= address) {
			bounds.start = start;
			bounds.description =
				(const uint8_t *)index + index->entries[middle].description;
			low = middle + 1;
		} else {
			bounds.end = start;
			high = middle;
		}
	}
	return bounds;
}
