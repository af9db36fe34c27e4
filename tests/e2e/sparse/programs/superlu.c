/* Solves with SuperLU's expert driver, and then gives its simple one a singular matrix. With an
 * argument, it only asks the first how much memory it needs. */
#include <stdio.h>
#include <string.h>
#include <superlu/slu_ddefs.h>

#include "laplacian.h"

int main(int argc, char **argv)
{
	(void)argv;
	static int column_order[ORDER];
	static int row_order[ORDER];
	static int tree[ORDER];
	static double scales[2][ORDER];
	struct laplacian *a = laplacian(4);
	SuperMatrix matrix;
	SuperMatrix b;
	SuperMatrix x;
	SuperMatrix factors[2];
	dCreate_CompCol_Matrix(&matrix, ORDER, ORDER, a->count, a->values, a->rows, a->starts,
			       SLU_NC, SLU_D, SLU_GE);
	dCreate_Dense_Matrix(&b, ORDER, 1, a->ones, ORDER, SLU_DN, SLU_D, SLU_GE);
	dCreate_Dense_Matrix(&x, ORDER, 1, a->x, ORDER, SLU_DN, SLU_D, SLU_GE);

	superlu_options_t options;
	SuperLUStat_t statistics;
	GlobalLU_t work;
	mem_usage_t memory;
	double estimates[4];
	char scaled = 'N';
	int info = -99;
	set_default_options(&options);
	StatInit(&statistics);
	dgssvx(&options, &matrix, column_order, row_order, tree, &scaled, scales[0], scales[1],
	       &factors[0], &factors[1], NULL, argc > 1 ? -1 : 0, &b, &x, &estimates[0],
	       &estimates[1], &estimates[2], &estimates[3], &work, &memory, &statistics, &info);
	printf("x=%.17g info=%d\n", a->x[0], info);
	if (argc > 1)
		return 0;

	memset(a->values, 0, (size_t)a->starts[1] * sizeof *a->values);
	dgssv(&options, &matrix, column_order, row_order, &factors[0], &factors[1], &b, &statistics,
	      &info);
	printf("pivot=%d\n", info);
	return 0;
}
