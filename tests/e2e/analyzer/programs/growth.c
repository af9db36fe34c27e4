/* Work whose growth with n is known. */
#include <diagtrace.h>

#include "support/programs/fortran_routines.h"
#include "support/programs/steps.h"

#define LARGEST 64

static const int one = 1;
static const int three = 3;
static double a[LARGEST * LARGEST];
static double c[LARGEST * LARGEST];

/* The norm should be computed outside the loop, so there are n times too many calls. */
STEP(normalise_carelessly)
{
	for (int i = 0; i < number(operand); i++) {
		ddot_(&three, a, &one, a, &one);
		for (int j = 0; j < number(operand); j++)
			dnrm2_(&three, a, &one);
	}
}

STEP(multiply)
{
	const int n = number(operand);
	const double alpha = 1;
	const double beta = 0;

	REQUIRE(n <= LARGEST);
	dgemm_("N", "N", &n, &n, &n, &alpha, a, &n, a, &n, &beta, c, &n, 1, 1);
}

/* A vector of one element never uses its stride, but each stride makes the call a new shape. */
STEP(dot_in_many_shapes)
{
	for (int step = 1; step <= number(operand); step++)
		ddot_(&one, a, &step, a, &one);
}

/* The region has a function's name on purpose. */
STEP(dot_in_regions)
{
	for (int i = 0; i < number(operand) * number(operand); i++) {
		diagtrace_region_begin("ddot");
		if (i < number(operand))
			ddot_(&three, a, &one, a, &one);
		diagtrace_region_end();
	}
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"careless", normalise_carelessly},
		{"multiply", multiply},
		{"shapes", dot_in_many_shapes},
		{"regions", dot_in_regions},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
