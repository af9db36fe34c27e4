/* Finds eigenvalues of a diagonal matrix through ARPACK's C interface. Its arguments, if any,
 * are the limit of iterations and the end of the spectrum. */
#include <arpack/arpack.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	ORDER = 100,
	WANTED = 3,
	BASIS = 12,
	WORK = BASIS * (BASIS + 8),
};

int main(int argc, char **argv)
{
	static double residual[ORDER];
	static double basis[ORDER * BASIS];
	static double vectors[3 * ORDER];
	static double work[WORK];
	a_int parameters[11] = {[0] = 1, [2] = 300, [6] = 1};
	a_int places[14];
	a_int request = 0;
	a_int info = 0;
	int steps = 0;
	const char *which = "LA";
	if (argc > 2) {
		parameters[2] = (a_int)strtol(argv[1], NULL, 10);
		which = argv[2];
		/* On entry, this info says that the residual is the starting vector. */
		info = 1;
		for (int i = 0; i < ORDER; i++)
			residual[i] = 1;
	}
	do {
		for (int i = 0; request != 0 && i < ORDER; i++)
			vectors[places[1] - 1 + i] = (i + 1) * vectors[places[0] - 1 + i];
		dsaupd_c(&request, "I", ORDER, which, WANTED, 1e-10, residual, BASIS, basis, ORDER,
			 parameters, places, vectors, work, WORK, &info);
		steps++;
	} while (request != 99);
	if (argc > 2) {
		printf("info=%d\n", (int)info);
		return 0;
	}

	a_int chosen[BASIS] = {0};
	double values[WANTED];
	dseupd_c(0, "A", chosen, values, basis, ORDER, 0, "I", ORDER, "LA", WANTED, 1e-10, residual,
		 BASIS, basis, ORDER, parameters, places, vectors, work, WORK, &info);
	printf("largest=%.6f steps=%d\n", values[WANTED - 1], steps);
	return info;
}
