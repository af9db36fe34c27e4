/* x86-64 and its System V convention. Include arch/machine.h, which says what each name means. */
#ifndef DIAGTRACE_ARCH_X86_64_CPU_H
#define DIAGTRACE_ARCH_X86_64_CPU_H

#define INTEGER_REGISTERS 6
#define VECTOR_REGISTERS 8
#define VECTOR_SLOT_SIZE 8

#define EACH_PART_TAKES_A_REGISTER false
#define LARGE_STRUCTS_GO_BY_ADDRESS false
#define SPILLING_CLOSES_THE_REGISTERS false

#define LIBUNWIND_IS_SOUND true

#define RELOCATION_JUMP_SLOT R_X86_64_JUMP_SLOT
#define RELOCATION_GLOB_DAT R_X86_64_GLOB_DAT
#define RELOCATION_ADDRESS R_X86_64_64
#define RELOCATION_COPY R_X86_64_COPY
#define CODE_FEATURES_PROPERTY GNU_PROPERTY_X86_FEATURE_1_AND

#ifndef __ASSEMBLER__

#include <cpuid.h>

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

static inline uintptr_t machine_resolve_ifunc(uintptr_t resolver)
{
	return ((uintptr_t(*)(void))resolver)();
}

static inline int machine_code_protection(uint32_t features)
{
	(void)features;
	return 0;
}

static inline uintptr_t machine_interrupted_stack(const ucontext_t *context)
{
	return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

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
