/* A BLAS that picks its kernel when the symbol is bound. */
#include <stddef.h>

static double kernel(void)
{
	return 7;
}

#ifdef __aarch64__
#include <stdint.h>
#include <sys/ifunc.h>

/* On aarch64 the loader passes the processor's features to the resolver. */
static __attribute__((used)) double (*choose_kernel(uint64_t features,
						    const __ifunc_arg_t *all))(void)
{
	const uint64_t floating_point = 1;

	if (!(features & _IFUNC_ARG_HWCAP && features & floating_point))
		return NULL;
	return all->_size >= 3 * sizeof(long) && all->_hwcap == (features ^ _IFUNC_ARG_HWCAP)
		       ? kernel
		       : NULL;
}
#else
static __attribute__((used)) double (*choose_kernel(void))(void)
{
	return kernel;
}
#endif

double ddot_(void) __attribute__((ifunc("choose_kernel")));
