/* The code that a stopped thread is given to run. It saves the thread's state, and then asks what
 * to call, again and again, by a system call at which we stop it. If no answer comes, as when we
 * have been killed, it restores the state and goes back to the program by itself. */
#ifndef DIAGTRACE_ATTACH_CALL_STUB_H
#define DIAGTRACE_ATTACH_CALL_STUB_H

/* The stub maps this much: a stack, then the vector registers, then room for texts. */
#define STUB_STACK_SIZE (1 << 20)
#define STUB_STATE_SIZE 4096
#define STUB_TEXT_SIZE 8192
#define STUB_MEMORY_SIZE (STUB_STACK_SIZE + STUB_STATE_SIZE + STUB_TEXT_SIZE)

/* A function may use this much below its stack pointer. */
#define RED_ZONE 128

#ifndef __ASSEMBLER__
#include <stdint.h>

/* The stack pointer is at this when the stub starts, and the red zone follows it. */
struct stub_frame {
	uint64_t errno_location; /* the function */
	uint64_t has_xsave;
	uint64_t rax; /* these two are where the program goes on */
	uint64_t rip;
};

/* The two in the middle each follow a system call. */
extern const char call_stub[];
/* rbx has the last result and r15 the memory. r12 is the function to call, or 0 to finish. */
extern const char call_stub_asked[];
extern const char call_stub_finished[]; /* only the general registers are not yet restored */
extern const char call_stub_end[];
#endif

#endif
