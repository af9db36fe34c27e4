/* One redirected function. */
#ifndef DIAGTRACE_RECORD_HOOK_H
#define DIAGTRACE_RECORD_HOOK_H

#include <stdbool.h>
#include <stdint.h>

/* What the trampoline is to do with a call. */
enum call_handling {
	CALL_FORWARDED, /* jump to the real function */
	CALL_RECORDED,	/* call it, and then call_leave */
	CALL_FOLLOWED,	/* call it, and then call_followed */
};

struct hook {
	uintptr_t entry; /* where its thunk jumps: a trampoline, or the target while it is paused */
	uintptr_t target;
	struct arg_spec *spec; /* made at the first call: most functions never get one */
	struct module *module;
	void (*on_entry)(void); /* only for an entry hook, which has no spec, module or function */
	const char *symbol;	/* in the library's own string table */
	uint16_t function;	/* index in the catalog */
	bool wide_integers;
	bool active : 1;
	bool selected : 1;	/* false if it is hooked only so that its state rules run */
	bool is_patched : 1;	/* the function jumps to a stub, and `target` is its moved start */
	bool keeps_address : 1; /* no symbol or slot is pointed at its thunk */
	uint8_t stack_words;	/* to forward; rounded up to even, which keeps the stack aligned */
	bool recorded;		/* selected, and not paused */
	bool was_called_directly; /* through its patch; the trampoline sets this */
};

#endif
