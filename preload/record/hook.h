/* One redirected function. The trampoline includes this too. */
#ifndef DIAGTRACE_HOOK_H
#define DIAGTRACE_HOOK_H

#define HOOK_TARGET 0
#define HOOK_STACK_WORDS 36
#define HOOK_INTEGERS_ONLY 37
#define HOOK_SIZE 40

/* What becomes of a call. */
#define CALL_FORWARDED 0
#define CALL_RECORDED 1
#define CALL_FOLLOWED 2

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hook {
	uintptr_t target;
	struct plan *plan; /* made at the first call: most functions never get one */
	struct module *module;
	const char *symbol; /* in the library's own string table */
	uint16_t function;  /* index in the catalog */
	bool wide_integers;
	bool active : 1;
	bool selected : 1; /* else it is hooked only for its recipes */
	/* These two are set with the plan. */
	uint8_t stack_words;
	bool integers_only; /* no argument travels in a vector register */
	bool recorded;	    /* selected, and not paused */
};

_Static_assert(offsetof(struct hook, target) == HOOK_TARGET &&
		       offsetof(struct hook, stack_words) == HOOK_STACK_WORDS &&
		       offsetof(struct hook, integers_only) == HOOK_INTEGERS_ONLY &&
		       sizeof(struct hook) == HOOK_SIZE,
	       "the trampoline relies on these offsets");

#endif
#endif
