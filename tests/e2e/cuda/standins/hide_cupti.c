/* Preloaded, this hides every CUPTI from dlopen but those whose paths match $STANDIN_VISIBLE_CUPTI,
 * so that a test need not depend on where the machine has the real one. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void *dlopen(const char *path, int flags)
{
	void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
	const char *visible = getenv("STANDIN_VISIBLE_CUPTI");

	if (path && strstr(path, "libcupti") && (!visible || fnmatch(visible, path, 0) != 0))
		path = "/no such folder/libcupti.so";
	return next(path, flags);
}
