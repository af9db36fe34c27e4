/* A BLAS that picks its kernel when the symbol is bound. */
static double kernel(void)
{
	return 7;
}

static __attribute__((used)) double (*choose_kernel(void))(void)
{
	return kernel;
}

double ddot_(void) __attribute__((ifunc("choose_kernel")));
