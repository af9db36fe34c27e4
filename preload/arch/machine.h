/* What differs between processors. The trampolines include this too. Besides what is declared here,
 * each processor's header defines:
 *
 * struct saved_call		the trampoline's frame, and above it the caller's stack words
 * VECTOR_SLOT_SIZE		the bytes that it keeps of a vector register
 * EACH_PART_TAKES_A_REGISTER	false if both parts of a float complex share one
 * LARGE_STRUCTS_GO_BY_ADDRESS	false if they are copied to the stack
 * SPILLING_CLOSES_THE_REGISTERS	false if a later, smaller argument may still take one
 * LIBUNWIND_IS_SOUND		false if it must not be used
 * RELOCATION_...		the kinds that can leave a function's address in a slot
 * CODE_FEATURES_PROPERTY	the GNU property that machine_code_protection takes */
#ifndef DIAGTRACE_ARCH_MACHINE_H
#define DIAGTRACE_ARCH_MACHINE_H

#ifndef __ASSEMBLER__

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

static inline uint64_t machine_counter(void);
static inline bool machine_counter_is_steady(void);

/* Masks every exception and rounds to nearest. Gives the modes and flags to restore. */
static inline uint32_t machine_quiet_floating_point(void);
static inline void machine_restore_floating_point(uint32_t state);

/* Calls a resolver as the loader would. */
static inline uintptr_t machine_resolve_ifunc(uintptr_t resolver);

/* What the loader adds to the protection of an object's code. */
static inline int machine_code_protection(uint32_t features);

static inline uintptr_t machine_jump_stack_pointer(const struct __jmp_buf_tag *target);

/* The stack pointer of the code that a signal interrupted. */
static inline uintptr_t machine_interrupted_stack(const ucontext_t *context);

/* Calls a function on another stack, whose `top` is a multiple of 16. Gives false if the function
 * left by machine_abandon_stack. libc's longjmp would not do for that: sanitizers intercept it, and
 * assume that it stays on one stack. */
bool machine_call_on_stack(void (*function)(void *), void *argument, void *top);
__attribute__((noreturn)) void machine_abandon_stack(void *top);

#endif

#if defined __x86_64__
#include "arch/x86_64/cpu.h"
#elif defined __aarch64__
#include "arch/aarch64/cpu.h"
#else
#error "the preload has trampolines for x86-64 and aarch64 only"
#endif

#endif
