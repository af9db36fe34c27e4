/* Orders and partitions a grid's graph. */
#include <metis.h>
#include <stdio.h>

#define INDEX idx_t
#include "laplacian.h"

int main(void)
{
	static idx_t answers[2][ORDER];
	struct laplacian *graph = laplacian(0);
	idx_t vertices = ORDER;
	idx_t constraints = 1;
	idx_t parts = 4;
	idx_t cut = 0;
	METIS_NodeND(&vertices, graph->starts, graph->rows, NULL, NULL, answers[0], answers[1]);
	METIS_PartGraphKway(&vertices, &constraints, graph->starts, graph->rows, NULL, NULL, NULL,
			    &parts, NULL, NULL, NULL, &cut, answers[1]);
	printf("first=%d cut=%d\n", (int)answers[0][0], (int)cut);
	return 0;
}
