/* Orders and partitions a grid's graph. With an argument, its options are illegal. */
#include <metis.h>
#include <stdio.h>

#define INDEX idx_t
#include "laplacian.h"

int main(int argc, char **argv)
{
	(void)argv;
	static idx_t answers[2][ORDER];
	struct laplacian *graph = laplacian(0);
	idx_t vertices = ORDER;
	idx_t constraints = 1;
	idx_t parts = 4;
	idx_t cut = 0;
	idx_t options[METIS_NOPTIONS];
	METIS_SetDefaultOptions(options);
	if (argc > 1)
		options[METIS_OPTION_NITER] = 0;
	int ordered = METIS_NodeND(&vertices, graph->starts, graph->rows, NULL, options, answers[0],
				   answers[1]);
	int divided =
		METIS_PartGraphKway(&vertices, &constraints, graph->starts, graph->rows, NULL, NULL,
				    NULL, &parts, NULL, NULL, options, &cut, answers[1]);
	printf("first=%d cut=%d\n", (int)answers[0][0], (int)cut);
	printf("refused=%d\n", (ordered == METIS_ERROR_INPUT) + (divided == METIS_ERROR_INPUT));
	return 0;
}
