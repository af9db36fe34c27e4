/* What differs between processors: the saved registers, the calling convention and the counter.
 * The trampoline includes this too. */
#ifndef DIAGTRACE_MACHINE_H
#define DIAGTRACE_MACHINE_H

#ifndef __x86_64__
#error "the preload has a trampoline for x86-64 only"
#endif

#define INTEGER_REGISTERS 6
#define VECTOR_REGISTERS 8

#define SAVED_VECTOR 0
#define SAVED_INTEGER 64
#define SAVED_VARIADIC_COUNT 112
#define SAVED_RESULT_INTEGER 120
#define SAVED_RESULT_VECTOR 136
#define SAVED_HOOK 152
#define SAVED_SIZE 160

#ifndef __ASSEMBLER__

#include <cpuid.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The trampoline's stack frame, and above it the caller's arguments. */
struct saved_call {
	uint64_t vector[VECTOR_REGISTERS];
	uint64_t integer[INTEGER_REGISTERS];
	uint64_t variadic_count;
	uint64_t result_integer[2];
	uint64_t result_vector[2];
	struct hook *hook;
	uintptr_t frame_pointer;
	uintptr_t return_address;
	uint64_t stack[];
};

_Static_assert(offsetof(struct saved_call, vector) == SAVED_VECTOR &&
		       offsetof(struct saved_call, integer) == SAVED_INTEGER &&
		       offsetof(struct saved_call, variadic_count) == SAVED_VARIADIC_COUNT &&
		       offsetof(struct saved_call, result_integer) == SAVED_RESULT_INTEGER &&
		       offsetof(struct saved_call, result_vector) == SAVED_RESULT_VECTOR &&
		       offsetof(struct saved_call, hook) == SAVED_HOOK &&
		       offsetof(struct saved_call, frame_pointer) == SAVED_SIZE,
	       "the trampoline relies on these offsets");

static inline uint64_t machine_counter(void)
{
	return __builtin_ia32_rdtsc();
}

static inline bool machine_counter_is_steady(void)
{
	const unsigned power_management_leaf = 0x80000007;
	const unsigned invariant_tsc = 1U << 8;
	unsigned eax;
	unsigned ebx;
	unsigned ecx;
	unsigned edx;
	return __get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx) && (edx & invariant_tsc);
}

/* Masks every exception and rounds to nearest. Gives the modes and flags to restore. */
static inline uint32_t machine_quiet_floating_point(void)
{
	const uint32_t initial_state = 0x1f80;
	uint32_t state = __builtin_ia32_stmxcsr();
	__builtin_ia32_ldmxcsr(initial_state);
	return state;
}

static inline void machine_restore_floating_point(uint32_t state)
{
	__builtin_ia32_ldmxcsr(state);
}

/* printf and strtod take the rounding mode from the x87 unit. */
struct x87_state {
	uint32_t words[7];
};

static inline void machine_quiet_x87(struct x87_state *state)
{
	__asm__ volatile("fnstenv %0; fninit" : "=m"(*state) : : "memory");
}

static inline void machine_restore_x87(const struct x87_state *state)
{
	__asm__ volatile("fldenv %0" : : "m"(*state) : "memory");
}

/* `top` is a multiple of 16. */
void machine_call_on_stack(void (*function)(void *), void *argument, void *top);

/* glibc stores the stack pointer xored with the thread's pointer guard, then rotated. */
static inline uintptr_t machine_jump_stack_pointer(const struct __jmp_buf_tag *target)
{
	uintptr_t guard;
	__asm__("mov %%fs:0x30, %0" : "=r"(guard));
	uintptr_t stored = (uintptr_t)target->__jmpbuf[6];
	return (stored >> 17 | stored << 47) ^ guard;
}

#endif
#endif
