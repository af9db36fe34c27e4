/* Like MKL's single library, this fixes its integer width at the first call of any function, so
 * a tracer that probed it would take the choice away from the program. */
#include <stdio.h>

static int width;

static int latch(int wanted)
{
	if (!width)
		width = wanted;
	return width;
}

void choose_wide_integers(void)
{
	printf("%d bits\n", latch(64));
}

void MKL_Get_Version(void)
{
	latch(32);
}

int idamax_(void)
{
	return latch(32);
}

void ilaver_(void)
{
	latch(32);
}

double ddot_(void)
{
	return latch(32);
}
