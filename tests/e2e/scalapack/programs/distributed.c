/* Usage: distributed LIBRARY...
 *
 * Calls ScaLAPACK on two ranks, first as a row of two and then as a column. The libraries are
 * loaded at run time, so that the program builds without them. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef INTEGER
#define INTEGER int
#endif

#define ORDER 40
#define INT(value) (&(INTEGER){value})
#define REAL(value) (&(double){value})
#define CALL(name, ...) ((void (*)())find(#name))(__VA_ARGS__)

static double a[ORDER * ORDER], b[ORDER * ORDER], c[ORDER * ORDER];
static INTEGER pivots[2 * ORDER];

static void *find(const char *name)
{
	void *address = dlsym(RTLD_DEFAULT, name);
	if (!address)
		abort();
	return address;
}

static INTEGER make_grid(INTEGER rows, INTEGER columns)
{
	INTEGER context = 0;
	CALL(Cblacs_get, (INTEGER)-1, (INTEGER)0, &context);
	CALL(Cblacs_gridinit, &context, "R", rows, columns);
	return context;
}

static void set(double *matrix, INTEGER *descriptor, double beside, double diagonal)
{
	CALL(pdlaset_, "A", INT(ORDER), INT(ORDER), &beside, &diagonal, matrix, INT(1), INT(1),
	     descriptor, (size_t)1);
}

static void multiply_and_factor(INTEGER context, INTEGER rank)
{
	INTEGER info = 0;
	INTEGER square[] = {1, context, ORDER, ORDER, 8, 8, 0, 0, ORDER};
	INTEGER oblong[] = {1, context, ORDER, ORDER, 4, 5, 0, 0, ORDER};
	/* Its first block is 2 by 3, and the others are 6 by 7. */
	INTEGER uneven[] = {2, context, ORDER, ORDER, 2, 3, 6, 7, 0, 0, ORDER};

	set(a, square, 1, ORDER);
	set(b, oblong, 1, 2);
	CALL(pdgemm_, "N", "T", INT(30), INT(20), INT(10), REAL(2), a, INT(1), INT(2), square, b,
	     INT(1), INT(1), oblong, REAL(0), c, INT(1), INT(1), uneven, (size_t)1, (size_t)1);
	CALL(pdgetrf_, INT(ORDER), INT(ORDER), a, INT(1), INT(1), square, pivots, &info);
	CALL(pdscal_, INT(ORDER), REAL(1), a, INT(1), INT(1), square, INT(1));
	double sums[] = {a[1], c[0]};
	CALL(Cdgsum2d, context, "A", " ", (INTEGER)2, (INTEGER)1, sums, (INTEGER)2, (INTEGER)-1,
	     (INTEGER)-1);
	if (rank == 0)
		printf("%d %g %g\n", (int)info, sums[0], sums[1]);
}

/* All the calls come from one site, with a descriptor that is changed in place. */
static __attribute__((noinline)) void update_often(INTEGER context)
{
	static INTEGER changing[] = {1, 0, ORDER, ORDER, 8, 8, 0, 0, ORDER};
	INTEGER square[] = {1, context, ORDER, ORDER, 8, 8, 0, 0, ORDER};

	changing[1] = context;
	for (int i = 0; i < 200; i++) {
		changing[4] = i % 100 < 25 || i % 100 >= 75 ? 8 : 4;
		CALL(pdger_, INT(1), INT(1), REAL(0), a, INT(1), INT(1), square, INT(1), b, INT(1),
		     INT(1), square, INT(1), c, INT(1), INT(1), changing);
	}
}

static void fail_twice(INTEGER context, INTEGER rank)
{
	INTEGER indefinite = 0;
	INTEGER illegal = 0;
	INTEGER square[] = {1, context, ORDER, ORDER, 8, 8, 0, 0, ORDER};
	INTEGER oblong[] = {1, context, ORDER, ORDER, 4, 5, 0, 0, ORDER};

	set(a, square, 2, 1);
	CALL(pdpotrf_, "L", INT(ORDER), a, INT(1), INT(1), square, &indefinite, (size_t)1);
	CALL(pdgetrf_, INT(ORDER), INT(ORDER), a, INT(1), INT(1), oblong, pivots, &illegal);
	if (rank == 0)
		printf("%d %d\n", (int)indefinite, (int)illegal);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!dlopen(argv[i], RTLD_LAZY | RTLD_GLOBAL)) {
			fprintf(stderr, "%s\n", dlerror());
			return 1;
		}
	}
	INTEGER rank = 0;
	CALL(Cblacs_pinfo, &rank, INT(0));
	INTEGER row = make_grid(1, 2);
	multiply_and_factor(row, rank);
	update_often(row);
	CALL(Cblacs_gridexit, row);
	/* This grid gets the number that the last one had. */
	INTEGER column = make_grid(2, 1);
	update_often(column);
	fail_twice(column, rank);
	CALL(Cblacs_exit, (INTEGER)0);
	return 0;
}
