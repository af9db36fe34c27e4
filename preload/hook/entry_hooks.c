#include "hook/entry_hooks.h"

#include "hook/patch.h"
#include "trampoline/thunks.h"

static struct hook *const own_hooks = &hooks[FIRST_ENTRY_HOOK];
static unsigned count;
static uintptr_t lowest = UINTPTR_MAX;
static uintptr_t highest;

uintptr_t entry_hook_thunk(uintptr_t address)
{
	for (unsigned i = 0; address >= lowest && address <= highest && i < count; i++)
		if (own_hooks[i].target == address)
			return thunk_of(&own_hooks[i]);
	return 0;
}

static uintptr_t add_hook(uintptr_t target, void (*on_entry)(void))
{
	if (count == ENTRY_HOOK_COUNT)
		return 0;
	own_hooks[count] = (struct hook){(uintptr_t)trampoline, target, .on_entry = on_entry};
	lowest = target < lowest ? target : lowest;
	highest = target > highest ? target : highest;
	return thunk_of(&own_hooks[count++]);
}

bool entry_hooks_add(const struct elf_object *object, bool (*is_wanted)(const char *name),
		     void (*on_entry)(void))
{
	struct patcher patcher = {.object = object};
	bool has_all = true;
	for (Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end; symbol++) {
		uintptr_t target = object->base + symbol->st_value;
		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !elf_defines_function(symbol) ||
		    hook_of_thunk(target) || !is_wanted(object->symbols.strings + symbol->st_name))
			continue;
		uintptr_t thunk = entry_hook_thunk(target) ? entry_hook_thunk(target)
							   : add_hook(target, on_entry);
		if (thunk)
			patch_word(&patcher, &symbol->st_value, thunk - object->base);
		has_all &= thunk != 0;
	}
	patch_finish(&patcher);
	return has_all && !patcher.failed;
}

unsigned entry_hook_count(void)
{
	return count;
}
