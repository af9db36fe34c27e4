/* Loads libraries as an interpreter does. It is not linked with a BLAS. Each step works on the
 * library that was opened last, or on the global scope before any is. */
#include <dlfcn.h>
#include <stdint.h>

#include "support/programs/protections.h"
#include "support/programs/steps.h"

#define MAX_LIBRARIES 128

/* 3 to a library with 32-bit integers, and -4294967293 to one with 64-bit integers. */
#define THREE_IF_NARROW (3 - ((int64_t)1 << 32))

typedef double fortran_dot(const int64_t *n, const double *x, const int64_t *incx, const double *y,
			   const int64_t *incy);
typedef double c_dot(int64_t n, const double *x, int64_t incx, const double *y, int64_t incy);

extern void dgemm_(void) __attribute__((weak));

static const double vector[] = {1, 2, 3};
static void *libraries[MAX_LIBRARIES];
static int library_count;
static void *current = RTLD_DEFAULT;

static void adopt(void *library)
{
	if (!library)
		require(false, dlerror());
	REQUIRE(library_count < MAX_LIBRARIES);
	current = libraries[library_count++] = library;
}

STEP(open_local)
{
	adopt(dlopen(operand, RTLD_NOW));
}

STEP(open_lazy)
{
	adopt(dlopen(operand, RTLD_LAZY));
}

STEP(open_global)
{
	adopt(dlopen(operand, RTLD_NOW | RTLD_GLOBAL));
}

STEP(open_deep)
{
	adopt(dlopen(operand, RTLD_NOW | RTLD_DEEPBIND));
}

STEP(open_in_namespace)
{
	adopt(dlmopen(LM_ID_NEWLM, operand, RTLD_NOW));
}

STEP(try_to_open)
{
	puts(dlopen(operand, RTLD_NOW) ? "loaded" : dlerror());
}

STEP(close_current)
{
	REQUIRE(dlclose(current) == 0);
	current = RTLD_DEFAULT;
}

STEP(use)
{
	current = libraries[number(operand)];
}

/* NAME or NAME@VERSION. */
static void *look_up(const char *symbol)
{
	char name[128];
	const char *at = strchr(symbol, '@');

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(symbol, "@"), symbol);

	void *address = at ? dlvsym(current, name, at + 1) : dlsym(current, name);

	require(address != NULL, symbol);
	return address;
}

static void print_dot(fortran_dot *function, int64_t n)
{
	const int64_t stride = 1;

	printf("%g\n", function(&n, vector, &stride, vector, &stride));
}

STEP(dot)
{
	print_dot((fortran_dot *)look_up(operand), THREE_IF_NARROW);
}

STEP(wide_dot)
{
	print_dot((fortran_dot *)look_up(operand), 3);
}

STEP(dot_by_value)
{
	printf("%g\n", ((c_dot *)look_up(operand))(THREE_IF_NARROW, vector, 1, vector, 1));
}

STEP(run)
{
	((void (*)(void))look_up(operand))();
}

STEP(probe)
{
	printf("%s, %s\n", dlsym(RTLD_DEFAULT, operand) ? "found" : "absent",
	       dgemm_ ? "weak reference bound" : "weak reference null");
}

STEP(print_error)
{
	const char *error = dlerror();

	puts(error ? error : "no error");
}

STEP(dot_with_error_pending)
{
	fortran_dot *function = (fortran_dot *)look_up(operand);

	REQUIRE(!dlsym(current, "no_such_symbol"));
	print_dot(function, 3);
}

STEP(compare_address)
{
	static void *previous;
	void *address = look_up(operand);

	if (previous)
		puts(address == previous ? "same address" : "another address");
	previous = address;
}

STEP(shell)
{
	REQUIRE(system(operand) == 0); /* NOLINT(cert-env33-c): the test wrote the command. */
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"open", open_local},
		{"lazy", open_lazy},
		{"global", open_global},
		{"deepbind", open_deep},
		{"dlmopen", open_in_namespace},
		{"try", try_to_open},
		{"close", close_current},
		{"use", use},
		{"dot", dot},
		{"wide-dot", wide_dot},
		{"c-dot", dot_by_value},
		{"run", run},
		{"probe", probe},
		{"dlerror", print_error},
		{"dot-with-error", dot_with_error_pending},
		{"address", compare_address},
		{"protections", print_protections},
		{"shell", shell},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
