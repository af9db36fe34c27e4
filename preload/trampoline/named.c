#include "trampoline/named.h"

#include "arch/machine.h"

extern const char named_trampoline[] __attribute__((visibility("hidden")));

#ifdef __x86_64__
extern bool named_trampoline_has_xsave __attribute__((visibility("hidden")));
#endif

uintptr_t named_trampoline_prepare(void)
{
#ifdef __x86_64__
	unsigned eax;
	unsigned ebx;
	unsigned ecx;
	unsigned edx;
	named_trampoline_has_xsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSXSAVE);
#endif
	return (uintptr_t)named_trampoline;
}
