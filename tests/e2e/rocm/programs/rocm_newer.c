/* A program, or a library, that calls some functions of the catalog and the list UNKNOWN. */
#include <stdio.h>

#include "rocm/standins/newer.h"

#ifndef UNKNOWN
#define UNKNOWN COMPUTING_NOTHING
#endif

/* No library has it. */
int rocsolver_dabsent(void) __attribute__((weak));

void work(void);

void work(void)
{
	rocsolver_zgesdd_strided_batched(NULL, 191, 194, 30, 20, NULL, 31, 620, NULL, 20, NULL, 32,
					 960, NULL, 1, 5000000000, NULL, 7);
	rocsolver_dsytrs_64(NULL, 122, 10, 2, NULL, 11, NULL, NULL, 6000000000);
	rocsolver_slange(NULL, 302, 3, 4, NULL, 5, &(float){0});
	rocsolver_cheevdx_inplace(NULL, 211, 233, 121, 8, NULL, 9, 0, 0, 2, 5, 0.5F, NULL, NULL,
				  &(int){77});

	int sum = rocsolver_dabsent ? rocsolver_dabsent() : 0;

#define CALL(name) sum += name();
	UNKNOWN(CALL)
	printf("%d\n", sum);
	fflush(stdout);
}

int main(void)
{
	work();
	return 0;
}
