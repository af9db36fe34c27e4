/* The 5-point Laplacian of a square grid in compressed columns, and a right-hand side of ones. */
#ifndef DIAGTRACE_TEST_LAPLACIAN_H
#define DIAGTRACE_TEST_LAPLACIAN_H

#ifndef INDEX
#define INDEX int
#endif

enum {
	SIDE = 20,
	ORDER = SIDE * SIDE,
	MOST_ENTRIES = 5 * ORDER,
};

struct laplacian {
	INDEX starts[ORDER + 1];
	INDEX rows[MOST_ENTRIES];
	double values[MOST_ENTRIES];
	double ones[ORDER];
	double x[ORDER];
	int count;
};

/* With a diagonal of 0, which is left out, it is the grid's graph. */
static inline struct laplacian *laplacian(double diagonal)
{
	static struct laplacian a;

	a.count = 0;
	for (int column = 0; column < ORDER; column++) {
		const int rows[] = {column - SIDE, column % SIDE ? column - 1 : -1, column,
				    (column + 1) % SIDE ? column + 1 : -1, column + SIDE};
		for (int i = 0; i < 5; i++) {
			a.rows[a.count] = rows[i];
			a.values[a.count] = rows[i] == column ? diagonal : -1;
			a.count += rows[i] >= 0 && rows[i] < ORDER && a.values[a.count] != 0;
		}
		a.starts[column + 1] = a.count;
		a.ones[column] = 1;
	}
	return &a;
}

#endif
