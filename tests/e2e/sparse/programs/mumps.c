/* Solves through MUMPS's C interface in one precision, with Open MPI's Fortran functions. With
 * the argument `singular` a column is zero, and with `stray` an entry lies outside the matrix. */
#include <dmumps_c.h>
#include <smumps_c.h>
#include <stdio.h>
#include <string.h>

#include "laplacian.h"

#ifdef SINGLE
#define REAL float
#define STRUCTURE SMUMPS_STRUC_C
#define MUMPS smumps_c
#define COUNT nz
#else
#define REAL double
#define STRUCTURE DMUMPS_STRUC_C
#define MUMPS dmumps_c
#define COUNT nnz
#endif

#define USE_COMM_WORLD (-987654)

void mpi_init_(int *error);
void mpi_finalize_(int *error);

int main(int argc, char **argv)
{
	static int columns[MOST_ENTRIES];
	static REAL values[MOST_ENTRIES];
	static REAL b[ORDER];
	struct laplacian *a = laplacian(4);
	for (int column = 0; column < ORDER; column++) {
		b[column] = 1;
		for (int i = a->starts[column]; i < a->starts[column + 1]; i++) {
			columns[i] = column + 1;
			a->rows[i]++;
			values[i] = (REAL)a->values[i];
		}
	}

	const char *flaw = argc > 1 ? argv[1] : "";
	if (strcmp(flaw, "singular") == 0)
		memset(values, 0, (size_t)a->starts[1] * sizeof *values);
	if (strcmp(flaw, "stray") == 0)
		a->rows[1] = ORDER + 1;

	int error;
	mpi_init_(&error);
	static STRUCTURE id = {.job = -1, .par = 1, .comm_fortran = USE_COMM_WORLD};
	MUMPS(&id);
	id.icntl[2] = 0; /* no statistics */
	id.n = ORDER;
	id.COUNT = a->count;
	id.irn = a->rows;
	id.jcn = columns;
	id.a = values;
	id.rhs = b;
	for (id.job = 1; id.job <= 3; id.job++) {
		MUMPS(&id);
		printf("job%d=%d\n", id.job, id.infog[0]);
	}
	printf("x=%.5f status=%d\n", b[0], id.infog[0]);
	id.job = -2;
	MUMPS(&id);
	mpi_finalize_(&error);
	return 0;
}
