#include "trampoline/preserving.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <sys/param.h>

#define XSAVE_LEAF 0xd
#define LEGACY_AREA_AND_HEADER 576
/* SSE, AVX, the three parts of AVX-512, and APX. No value is kept in x87 or AMX registers across a
 * call. */
#define WANTED_COMPONENTS (0xe6U | 1U << 19)

extern const char preserving_fxsave[] __attribute__((visibility("hidden")));
extern const char preserving_xsave[] __attribute__((visibility("hidden")));
extern const char preserving_xsavec[] __attribute__((visibility("hidden")));
extern const char model_stub[] __attribute__((visibility("hidden")));

/* The assembly reads these. */
extern struct hook *model_stub_hook __attribute__((visibility("hidden")));
extern uintptr_t model_stub_trampoline __attribute__((visibility("hidden")));
extern uint32_t preserved_components __attribute__((visibility("hidden")));
extern uint64_t preserved_size __attribute__((visibility("hidden")));

static const char *choose_for_processor(void)
{
	unsigned eax;
	unsigned ebx;
	unsigned ecx;
	unsigned edx;
	preserved_size = LEGACY_AREA_AND_HEADER;
	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & bit_OSXSAVE))
		return preserving_fxsave;
	__asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
	preserved_components = eax & WANTED_COMPONENTS;
	/* The compact form is never larger than the standard one. */
	for (unsigned component = 2; component < 32; component++) {
		if (!(preserved_components >> component & 1))
			continue;
		__cpuid_count(XSAVE_LEAF, component, eax, ebx, ecx, edx);
		preserved_size = MAX(preserved_size, ebx + eax);
	}
	__cpuid_count(XSAVE_LEAF, 1, eax, ebx, ecx, edx);
	return eax & bit_XSAVEC ? preserving_xsavec : preserving_xsave;
}

uintptr_t preserving_trampoline(void)
{
	static const char *chosen;

	if (!chosen)
		chosen = choose_for_processor();
	return (uintptr_t)chosen;
}

uintptr_t model_stub_for(struct hook *hook)
{
	model_stub_hook = hook;
	model_stub_trampoline = preserving_trampoline();
	return (uintptr_t)model_stub;
}

/* Without a shadow stack, this instruction does nothing. */
bool has_shadow_stack(void)
{
	uint64_t pointer = 0;
	__asm__ volatile("rdsspq %0" : "+r"(pointer));
	return pointer != 0;
}

#else

uintptr_t preserving_trampoline(void)
{
	return 0;
}

uintptr_t model_stub_for(struct hook *hook)
{
	(void)hook;
	return 0;
}

bool has_shadow_stack(void)
{
	return false;
}

#endif
