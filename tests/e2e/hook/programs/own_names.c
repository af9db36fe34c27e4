/* Functions of a program's own that happen to have BLAS names. There are enough of them that a
 * library would be taken for a BLAS. Their arguments are not pointers. */
#include <dlfcn.h>
#include <stdio.h>

#define OWN_FUNCTION(name) \
	long name(long a, long b) \
	{ \
		return a + b; \
	}

OWN_FUNCTION(ddot_)
OWN_FUNCTION(daxpy_)
OWN_FUNCTION(dgemm_)
OWN_FUNCTION(dscal_)
OWN_FUNCTION(dswap_)

void call_own_and_next(void)
{
	long (*own)(long, long) = (long (*)(long, long))dlsym(RTLD_DEFAULT, "ddot_");
	double (*next)(const int *, const double *, const int *, const double *, const int *) =
		(__typeof__(next))dlsym(RTLD_NEXT, "ddot_");
	const int one = 1;
	const double three = 3;

	printf("%ld\n", own(2, 5));
	printf("%g\n", next(&one, &three, &one, &three, &one));
}
