/* aarch64 and the AAPCS64. Include arch/machine.h, which says what each name means. */
#ifndef DIAGTRACE_ARCH_AARCH64_CPU_H
#define DIAGTRACE_ARCH_AARCH64_CPU_H

#define INTEGER_REGISTERS 8
#define VECTOR_REGISTERS 8
#define VECTOR_SLOT_SIZE 16

#define EACH_PART_TAKES_A_REGISTER true
#define LARGE_STRUCTS_GO_BY_ADDRESS true
#define SPILLING_CLOSES_THE_REGISTERS true

/* libunwind 1.6 goes astray or crashes at a function that signs its return address. */
#define LIBUNWIND_IS_SOUND false

#define RELOCATION_JUMP_SLOT R_AARCH64_JUMP_SLOT
#define RELOCATION_GLOB_DAT R_AARCH64_GLOB_DAT
#define RELOCATION_ADDRESS R_AARCH64_ABS64
#define RELOCATION_COPY R_AARCH64_COPY

/* Neither glibc 2.28's headers nor the assemblers of its time have names for these. */
#define CODE_FEATURES_PROPERTY 0xc0000000
#define CODE_FEATURE_BTI 1
#define LANDING_PAD hint 34 /* bti c */

#ifdef __ASSEMBLER__

/* One object file without this note would switch branch protection off for the whole preload. */
/* clang-format off */
	.pushsection .note.gnu.property, "a"
	.p2align 3
	.word	4, 16, 5 /* NT_GNU_PROPERTY_TYPE_0 */
	.asciz	"GNU"
	.word	CODE_FEATURES_PROPERTY, 4, CODE_FEATURE_BTI, 0
	.popsection
/* clang-format on */

#else

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>

struct saved_call {
	uint64_t vector[VECTOR_REGISTERS][2];
	uint64_t result_vector[4][2];
	uint64_t integer[INTEGER_REGISTERS];
	uint64_t result_address; /* x8 */
	struct hook *hook;
	uint64_t result_integer[2];
	uintptr_t frame_pointer;
	uintptr_t return_address;
	uint64_t stack[];
};

#define READ_REGISTER(name) \
	({ \
		uint64_t contents_; \
		__asm__ volatile("mrs %0, " #name : "=r"(contents_)); \
		contents_; \
	})
#define WRITE_REGISTER(name, contents) \
	__asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(contents)) : "memory")

/* With no barrier the reading may be a few instructions early, as on x86-64. */
static inline uint64_t machine_counter(void)
{
	return READ_REGISTER(cntvct_el0);
}

/* The architecture requires one rate, and one count for all cores. */
static inline bool machine_counter_is_steady(void)
{
	return true;
}

/* The traps, rounding, flushing and default NaN of FPCR, and the flags of FPSR. They do not
 * overlap, so one word holds both. */
#define FPCR_MODES 0x03c89f00U
#define FPSR_FLAGS 0x0800009fU

/* Writing FPCR can stall the pipeline, and most programs never change it. */
static inline void machine_set_modes(uint32_t modes)
{
	uint64_t control = READ_REGISTER(fpcr);
	if ((control & FPCR_MODES) != modes)
		WRITE_REGISTER(fpcr, (control & ~(uint64_t)FPCR_MODES) | modes);
}

static inline uint32_t machine_quiet_floating_point(void)
{
	uint32_t state = (READ_REGISTER(fpcr) & FPCR_MODES) | (READ_REGISTER(fpsr) & FPSR_FLAGS);
	machine_set_modes(0);
	return state;
}

static inline void machine_restore_floating_point(uint32_t state)
{
	WRITE_REGISTER(fpsr, state & FPSR_FLAGS);
	machine_set_modes(state & FPCR_MODES);
}

/* The arguments are those of <sys/ifunc.h>, which came with glibc 2.30. */
static inline uintptr_t machine_resolve_ifunc(uintptr_t resolver)
{
	const uint64_t has_second_argument = (uint64_t)1 << 62;
	const uint64_t features[3] = {sizeof features, getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
	return ((uintptr_t(*)(uint64_t, const uint64_t *))resolver)(
		features[1] | has_second_argument, features);
}

/* Symbol tables lie beside the code here, and mprotect drops the guard unless it is asked for. */
static inline int machine_code_protection(uint32_t features)
{
	const unsigned long hwcap2_bti = 1UL << 17;
	const int prot_bti = 0x10;
	bool is_guarded = features & CODE_FEATURE_BTI && getauxval(AT_HWCAP2) & hwcap2_bti &&
			  strverscmp(gnu_get_libc_version(), "2.32") >= 0;
	return is_guarded ? prot_bti : 0;
}

static inline uintptr_t machine_interrupted_stack(const ucontext_t *context)
{
	return context->uc_mcontext.sp;
}

/* glibc stores the stack pointer xored with a guard that is private to the loader. A buffer that is
 * filled here, where the stack pointer is known, gives the guard away. */
static inline uintptr_t machine_jump_stack_pointer(const struct __jmp_buf_tag *target)
{
	const int stack_pointer = 13;
	jmp_buf probe;
	uintptr_t here;
	(void)_setjmp(probe);
	__asm__ volatile("mov %0, sp" : "=r"(here));
	return target->__jmpbuf[stack_pointer] ^ probe->__jmpbuf[stack_pointer] ^ here;
}

#endif
#endif
