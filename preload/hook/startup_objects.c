#include "hook/startup_objects.h"

#include <string.h>

static bool answers_to(struct elf_object *object, const char *name)
{
	elf_object_read(object);
	const char *slash = strrchr(object->name, '/');
	return strcmp(object->soname, name) == 0 || strcmp(object->name, name) == 0 ||
	       (slash && strcmp(slash + 1, name) == 0);
}

/* Gives the index after the last object that this one needs, or `end` if that is greater. */
static size_t extend_to_needed(struct elf_object *objects, size_t count, struct elf_object *object,
			       size_t end)
{
	elf_object_read(object);
	const Elf64_Dyn *entry = object->symbols.strings ? elf_object_dynamic(object) : NULL;
	for (; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag != DT_NEEDED)
			continue;
		size_t i = 0;
		while (i < count &&
		       !answers_to(&objects[i], object->symbols.strings + entry->d_un.d_val))
			i++;
		end = i < count && i >= end ? i + 1 : end;
	}
	return end;
}

/* They are the program, its preloads, and all that those need. The preloads lie before the
 * program's own libraries, so they are passed on the way. */
size_t count_startup_objects(struct elf_object *objects, size_t count, size_t own_index)
{
	size_t end = 1;
	for (size_t i = 0; i < end && end <= own_index; i++)
		end = extend_to_needed(objects, count, &objects[i], end);
	return end > own_index ? count : end;
}
