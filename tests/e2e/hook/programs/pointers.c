/* Holds a BLAS function's address in every way that C allows, from before main until after it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "support/programs/tagged_dot.h"

typedef __typeof__(ddot_) dot_function;

static dot_function *volatile writable_table[] = {ddot_};
static dot_function *const read_only_table[] = {NULL, ddot_};
static volatile int second = 1;
static dot_function *volatile copied_by_constructor;

__attribute__((constructor)) static void at_load(void)
{
	copied_by_constructor = ddot_;
	printf("%g\n", tagged_dot(1));
}

__attribute__((destructor)) static void at_unload(void)
{
	printf("%g\n", tagged_dot(9));
}

static void call(dot_function *dot, int tag)
{
	const double one = 1;
	const int no_stride = 0;

	printf("%g %s\n", dot(&tag, &one, &no_stride, &one, &no_stride),
	       dot == ddot_ ? "equal" : "unequal");
}

void call_through_pointers(void)
{
	call(copied_by_constructor, 2);
	call(writable_table[0], 3);
	call(read_only_table[second], 4);
	call((dot_function *)dlsym(RTLD_DEFAULT, "ddot_"), 5);
}

void describe_address(void)
{
	Dl_info info;

	if (dladdr((void *)ddot_, &info))
		printf("%s in %s, %s\n", info.dli_sname, basename(info.dli_fname),
		       info.dli_saddr == (void *)ddot_ ? "at its start" : "elsewhere");
}
