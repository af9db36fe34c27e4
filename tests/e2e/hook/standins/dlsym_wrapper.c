/* Somebody else's wrapper of dlsym, as graphics overlays have. It reports lookups of ddot_. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *dlsym(void *restrict handle, const char *restrict name)
{
	__typeof__(dlsym) *next = (__typeof__(dlsym) *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");

	if (strcmp(name, "ddot_") == 0)
		puts("looked up ddot_");
	return next(handle, name);
}
