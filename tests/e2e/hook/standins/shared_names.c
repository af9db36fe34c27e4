/* A library whose file name does not mark it as a BLAS. It defines DECORATED functions with
 * spellings such as ddot_, or BARE functions with plain ones such as ddot. */
#define DEFINE(name) \
	double name(void) \
	{ \
		return 1; \
	}

#ifdef BARE
DEFINE(ddot)
DEFINE(dasum)
DEFINE(daxpy)
DEFINE(dcopy)
DEFINE(dgemm)
DEFINE(dgemv)
DEFINE(dger)
DEFINE(dnrm2)
DEFINE(drot)
DEFINE(dscal)
DEFINE(dswap)
#if BARE == 12
DEFINE(dtrsm)
#endif
#else
DEFINE(ddot_)
DEFINE(DDOT) /* The same function, which must not count twice. */
DEFINE(DGEMM)
DEFINE(cblas_dscal)
#if DECORATED == 4
DEFINE(daxpy_)
#endif
#endif
