/* A BLAS with every spelling of a symbol that is in use, each with its own answer, and with one
 * function under three names. */
#define ANSWER(name, value) \
	double name(void) \
	{ \
		return value; \
	}

ANSWER(ddot_, 1)
ANSWER(ddot, 2)
ANSWER(DDOT, 3)
ANSWER(scipy_ddot_, 4)
ANSWER(ddot_64_, 5)
ANSWER(ddot_64, 6)
ANSWER(scipy_ddot_64_, 7)
ANSWER(cblas_ddot, 8)
ANSWER(scipy_cblas_ddot, 9)
ANSWER(cblas_ddot64_, 10)
ANSWER(cblas_ddot_64, 11)
ANSWER(scipy_cblas_ddot64_, 12)
ANSWER(ddot_kernel, 13)
ANSWER(my_ddot_, 14)

ANSWER(dsdot, 15)
double DSDOT(void) __attribute__((alias("dsdot")));
double dsdot_(void) __attribute__((alias("dsdot")));
