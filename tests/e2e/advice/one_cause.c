/* The same calls do not get two pieces of advice. */
#include "support/analyzer.h"
#include "support/installed.h"

static const char *advice_for(const char *corner)
{
	write_text("loop.c", formatted("void dgesv_(int *, int *, double *, int *, int *, double "
				       "*, int *, int *);\n"
				       "int main(void) {\n"
				       "  int n = 2, one = 1, pivots[2], info;\n"
				       "  for (int i = 0; i < 300000; i++) {\n"
				       "    double a[] = {%s, 1, 1, 4}, b[] = {i, 1};\n"
				       "    dgesv_(&n, &one, a, &n, pivots, b, &n, &info);\n"
				       "  }\n"
				       "}\n",
				       corner));
	run_ok(COMMAND(.argv = LIST("cc", "-g", "-o", "loop", "loop.c", OPENBLAS_FILE)));
	run_ok(COMMAND(.argv = LIST("./loop"), .env = openblas_backend().env, .traced = true));
	return output_of("check");
}

Test(one_cause, tiny_solves_of_one_matrix_are_only_told_to_factor_it_once)
{
	const char *advice = advice_for("4");

	assert_contains(advice, "[repeated-factorization]");
	assert_lacks(advice, "[tiny-calls]");
	assert_lacks(advice_for("4 + i"), "[repeated-factorization]");
}
