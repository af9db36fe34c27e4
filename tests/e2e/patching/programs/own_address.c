/* For each library in turn: loads it, asks whether it knows its own functions, calls two of them,
 * and unloads it. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

typedef double dot_function(const int *, const double *, const int *, const double *, const int *);

int main(int argc, char **argv)
{
	const double x[] = {1, 2, 3};
	const int n = 3;
	const int one = 1;

	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		if (!library)
			return 1;
		bool (*is_own)(void *) = dlsym(library, "is_own");
		dot_function *dot = dlsym(library, "ddot_");
		void (*scale)(const int *, const double *, const double *, const int *) =
			dlsym(library, "dscal_");
		Dl_info info;
		scale(&n, x, x, &one);
		printf("%d %d %g %s\n", is_own(dot), is_own(scale), dot(&n, x, &one, x, &one),
		       dladdr(dot, &info) ? info.dli_sname : "");
		dlclose(library);
	}
	return 0;
}
