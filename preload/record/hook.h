/* One redirected function. The trampoline includes this too. */
#ifndef DIAGTRACE_HOOK_H
#define DIAGTRACE_HOOK_H

#define HOOK_ENTRY 0
#define HOOK_TARGET 8
#define HOOK_PLAN 16
#define HOOK_STACK_WORDS 44
#define HOOK_SIZE 48

/* What becomes of a call. */
#define CALL_FORWARDED 0
#define CALL_RECORDED 1
#define CALL_FOLLOWED 2

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hook {
	uintptr_t entry; /* where its thunk jumps: a trampoline, or the target while it is paused */
	uintptr_t target;
	struct plan *plan; /* made at the first call: most functions never get one */
	struct module *module;
	const char *symbol; /* in the library's own string table */
	uint16_t function;  /* index in the catalog */
	bool wide_integers;
	bool active : 1;
	bool selected : 1;   /* else it is hooked only for its recipes */
	uint8_t stack_words; /* set with the plan; it is even, which keeps the stack aligned */
	bool recorded;	     /* selected, and not paused */
};

_Static_assert(offsetof(struct hook, target) == HOOK_TARGET &&
		       offsetof(struct hook, stack_words) == HOOK_STACK_WORDS &&
		       offsetof(struct hook, entry) == HOOK_ENTRY &&
		       offsetof(struct hook, plan) == HOOK_PLAN && sizeof(struct hook) == HOOK_SIZE,
	       "the trampoline relies on these offsets");

#endif
#endif
