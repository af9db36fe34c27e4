/* A library that has no known name and defines DECORATED or BARE of the BLAS's functions. */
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
