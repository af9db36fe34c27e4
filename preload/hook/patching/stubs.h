/* Patching a function's entry with a jump to a stub, so that direct calls reach its hook too. These
 * functions need the critical section. */
#ifndef DIAGTRACE_HOOK_PATCHING_STUBS_H
#define DIAGTRACE_HOOK_PATCHING_STUBS_H

#include "record/hook.h"
#include "runtime/elf_object.h"
#include "runtime/modules.h"

#ifdef __x86_64__
#define CAN_PATCH true
#else
#define CAN_PATCH false
#endif

/* The stubs of one loaded object. */
struct stubs {
	struct stub *first;
	uint32_t count;
	uint32_t capacity;
	const struct stub *sentinel; /* one that was installed, or NULL */
};

/* Maps room within a jump's reach of the object, or warns. */
bool stubs_open(struct stubs *stubs, const struct elf_object *object, uint32_t capacity);

/* Writes the stub for a hook's function, if its first instructions can be moved. `size` is its
 * symbol's, and may be 0. The hook's target becomes the moved instructions, so a call that came
 * through its thunk is not seen a second time. */
void stubs_add(struct stubs *stubs, const struct elf_object *object, struct hook *hook,
	       size_t size);

/* Patches the functions, or warns. No thread may be running them. */
void stubs_install(struct stubs *stubs, const struct elf_object *object);

/* False if the file has been loaded afresh at the same address. */
bool stubs_are_in_place(const struct stubs *stubs, const struct elf_object *object);

/* For when the object has been unloaded. */
void stubs_close(struct stubs *stubs);

/* Warns of functions that go untraced for lack of a patch, and notes that in the trace. */
void report_unpatched(const struct module *module, const char *example, uint32_t count);

/* The address of a hook's function, patched or not. */
static inline uintptr_t hook_address(const struct hook *hook)
{
	return hook->is_patched ? ((const uintptr_t *)pointer_at(hook->target))[-1] : hook->target;
}

#endif
