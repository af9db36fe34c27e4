#include "features/source_lines/choice.h"

const struct interpreter *choose_interpreter(struct elf_object *objects, size_t first_new,
					     size_t count, const struct elf_object **home)
{
	static const struct interpreter *const known[] = {
		&python_interpreter, &r_interpreter, &julia_interpreter, &octave_interpreter, NULL};

	for (size_t i = first_new; i < count; i++) {
		*home = &objects[i];
		interpreter_symbols_use(*home, objects, count);
		for (const struct interpreter *const *each = known; *each; each++)
			if (elf_symbol_address(*home, (*each)->marker) && (*each)->prepare())
				return *each;
	}
	return NULL;
}
