/* stack_use LIBRARY FUNCTION: prints how many bytes of stack a call with null arguments uses. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#define PAINT 0xa5

static int (*function)(void *, void *);
static unsigned char stack[1 << 18];

static void call(void)
{
	function(NULL, NULL);
}

int main(int argc, char **argv)
{
	void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
	function = library ? (int (*)(void *, void *))dlsym(library, argv[2]) : NULL;
	if (!function)
		return 2;
	/* The first call prepares the function's hook. */
	call();
	ucontext_t here;
	ucontext_t there;
	getcontext(&there);
	memset(stack, PAINT, sizeof stack);
	there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	there.uc_link = &here;
	makecontext(&there, call, 0);
	swapcontext(&here, &there);
	size_t unused = 0;
	while (stack[unused] == PAINT)
		unused++;
	return printf("%zu\n", sizeof stack - unused) < 0;
}
