/* A fixed pool of entry points, so that no code is made at run time. Thunk i jumps where hook i
 * says, with the hook in a register. */
#ifndef DIAGTRACE_TRAMPOLINE_THUNKS_H
#define DIAGTRACE_TRAMPOLINE_THUNKS_H

#include "record/fast_path.h"

#define THUNK_COUNT 65536
#define THUNK_SIZE 16

/* Libraries have the first hooks. Then come entry hooks, and one for measuring our overhead. */
#define ENTRY_HOOK_COUNT 255
#define FIRST_ENTRY_HOOK (THUNK_COUNT - 1 - ENTRY_HOOK_COUNT)

/* Where a thunk can jump. The last three are weak, since only some processors have a fast path. */
extern const char trampoline[] __attribute__((visibility("hidden")));
extern const char await_leader[] __attribute__((weak, visibility("hidden")));
extern const struct fast_path_code fast_path_code __attribute__((weak, visibility("hidden")));
extern const struct counting_code counting_code __attribute__((weak, visibility("hidden")));

extern const char thunks[] __attribute__((visibility("hidden")));
extern struct hook hooks[THUNK_COUNT] __attribute__((visibility("hidden")));

static inline uintptr_t thunk_of(const struct hook *hook)
{
	return (uintptr_t)thunks + (size_t)(hook - hooks) * THUNK_SIZE;
}

static inline struct hook *hook_of_thunk(uintptr_t address)
{
	uintptr_t index = (address - (uintptr_t)thunks) / THUNK_SIZE;
	return index < THUNK_COUNT ? &hooks[index] : NULL;
}

/* Any other address is given back as it is. */
static inline uintptr_t behind_thunk(uintptr_t address)
{
	const struct hook *hook = hook_of_thunk(address);
	return hook && hook->target ? hook->target : address;
}

#endif
