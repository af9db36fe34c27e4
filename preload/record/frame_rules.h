/* Finding a function's caller from its entry in .eh_frame. It reads only the rules that compilers
 * write for ordinary functions, and unlike an unwinder it loads no library and takes no lock. */
#ifndef DIAGTRACE_RECORD_FRAME_RULES_H
#define DIAGTRACE_RECORD_FRAME_RULES_H

#include <stdbool.h>
#include <stdint.h>

struct frame_rule {
	/* The caller's stack pointer is this far above the stack pointer or the frame pointer. */
	int32_t top;
	bool uses_frame_pointer;
	/* Where these are saved, from the top. 0 means that they are not. */
	int32_t return_address;
	int32_t frame_pointer;
};

/* The rule at so many bytes into a function, or one of zeros. `description` may be NULL. */
struct frame_rule frame_rule_at(const uint8_t *description, uintptr_t offset);

#endif
