#include "hook/slots.h"

#include "arch/machine.h"
#include "hook/entry_hooks.h"
#include "hook/libc/redirect.h"
#include "hook/libraries.h"
#include "hook/patch.h"
#include "hook/running_code.h"
#include "hook/saved_pointers.h"
#include "trampoline/thunks.h"

#include <string.h>

/* Match the slot by its value, not its symbol's name: the loader has already chosen the library and
 * the version. */
static void repair(struct patcher *patcher, uintptr_t slot, uintptr_t (*replacement_for)(uintptr_t))
{
	uintptr_t value;
	memcpy(&value, pointer_at(slot), sizeof value);
	uintptr_t replacement = replacement_for(value);
	if (replacement)
		patch_word(patcher, pointer_at(slot), replacement);
}

static void repair_table(struct patcher *patcher, const struct elf_relocations *table,
			 uintptr_t (*replacement_for)(uintptr_t))
{
	const struct elf_object *object = patcher->object;
	for (const Elf64_Rela *relocation = table->first; relocation < table->end; relocation++) {
		uintptr_t slot = object->base + relocation->r_offset;
		switch (ELF64_R_TYPE(relocation->r_info)) {
		case RELOCATION_JUMP_SLOT:
		case RELOCATION_GLOB_DAT:
		case RELOCATION_ADDRESS:
			repair(patcher, slot, replacement_for);
			break;
		case RELOCATION_COPY: {
			/* The executable's copy of a library's table of functions. */
			size_t size =
				object->symbols.first[ELF64_R_SYM(relocation->r_info)].st_size;
			for (; size >= sizeof slot; size -= sizeof slot, slot += sizeof slot)
				repair(patcher, slot, replacement_for);
			break;
		}
		default:
			break;
		}
	}
}

void slots_redirect(const struct elf_object *object, uintptr_t (*replacement_for)(uintptr_t))
{
	struct patcher patcher = {.object = object};
	repair_table(&patcher, &object->data_relocations, replacement_for);
	repair_table(&patcher, &object->plt_relocations, replacement_for);
	patch_finish(&patcher);
	if (is_hooking_running_code)
		saved_pointers_redirect(object, replacement_for);
}

static uintptr_t hooked_address(uintptr_t value)
{
	const struct hook *hook = hook_for_target(value);
	uintptr_t replacement = hook ? thunk_of(hook) : libc_replacement_for(value);
	return replacement ? replacement : entry_hook_thunk(value);
}

void slots_repair(const struct elf_object *object)
{
	slots_redirect(object, hooked_address);
}
