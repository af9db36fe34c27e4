/* Passes and receives values that are larger than a word. */
#include "wide_values.h"

#include "rocm/standins/rocblas_api.h"
#include "support/programs/steps.h"

STEP(results)
{
	const int one = 1;
	const double two = 2;
	const int three = 3;
	struct four_reals reals = dnrm2_(&one, &two, &three);
	struct two_words pair = dasum_(&one, &two, &three);
	struct five_words words = dzasum_(&one, &two, &three);

	for (int i = 0; i < 4; i++)
		printf("%s ", reals.values[i] == (i + 1) / 3.0L ? "exact" : "changed");
	printf("%ld %ld,", pair.values[0], pair.values[1]);
	for (int i = 0; i < 5; i++)
		printf(" %ld", words.values[i]);
	printf("\n");
}

STEP(reals)
{
	const widest_real three = 3;

	printf("%d intact\n", cblas_dscal(8, 1 / three, 4 / three, 7 / three, 10 / three,
					  13 / three, 16 / three, 19 / three, 22 / three));
}

STEP(structs)
{
	hipMemset3DAsync((struct pitched_pointer){NULL, 1, 2, 3}, 4, (struct extent){5, 6, 7},
			 (void *)8);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"results", results}, {"reals", reals}, {"structs", structs}, {0}};

	(void)argc;
	return take_steps(steps, argv);
}
