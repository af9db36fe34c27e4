/* Finds eigenvalues of a diagonal matrix through ARPACK's C interface. */
#include <arpack/arpack.h>
#include <stdio.h>

enum {
	ORDER = 100,
	WANTED = 3,
	BASIS = 12,
	WORK = BASIS * (BASIS + 8),
};

int main(void)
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
	do {
		for (int i = 0; request != 0 && i < ORDER; i++)
			vectors[places[1] - 1 + i] = (i + 1) * vectors[places[0] - 1 + i];
		dsaupd_c(&request, "I", ORDER, "LA", WANTED, 1e-10, residual, BASIS, basis, ORDER,
			 parameters, places, vectors, work, WORK, &info);
		steps++;
	} while (request != 99);

	a_int chosen[BASIS] = {0};
	double values[WANTED];
	dseupd_c(0, "A", chosen, values, basis, ORDER, 0, "I", ORDER, "LA", WANTED, 1e-10, residual,
		 BASIS, basis, ORDER, parameters, places, vectors, work, WORK, &info);
	printf("largest=%.6f steps=%d\n", values[WANTED - 1], steps);
	return info;
}
