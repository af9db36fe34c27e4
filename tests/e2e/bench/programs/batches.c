/* Usage: batches LIBRARY STEP... Calls batched and low-precision products, and prints an element of
 * each result. The arrays of a batch's sizes end at unreadable pages. */
#include <complex.h>
#include <dlfcn.h>
#include <stdint.h>

#include "support/programs/guard_page.h"

enum {
	COLUMN_MAJOR = 102,
	PLAIN = 111,
	TRANSPOSED = 112,
	FIXED_OFFSET = 173
};

#define ROOM 64
#define MOST_MEMBERS 8
#define GUARDED(type, ...) \
	((type *)before_guard_page((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define INTS(...) GUARDED(int, __VA_ARGS__)

typedef void grouped_product(int, int *, int *, int *, int *, int *, double *, double **, int *,
			     double **, int *, double *, double **, int *, int, int *);
typedef void fortran_product(char *, char *, int *, int *, int *, double complex *,
			     double complex **, int *, double complex **, int *, double complex *,
			     double complex **, int *, int *, int *, size_t, size_t);
typedef void strided_product(int, int, int, int, int, int, double, double *, int, int, double *,
			     int, int, double, double *, int, int, int);
typedef void half_product(int, int, int, int, int, int, uint16_t, uint16_t *, int, uint16_t *, int,
			  uint16_t, uint16_t *, int);
typedef void integer_product(int, int, int, int, int, int, int, float, int8_t *, int, int8_t,
			     int8_t *, int, int8_t, float, int32_t *, int, int32_t *);

static void *library;
static double ones[ROOM];
static double results[MOST_MEMBERS][ROOM];
static double *factors[MOST_MEMBERS];
static double *products[MOST_MEMBERS];

static void *function(const char *name)
{
	void *address = dlsym(library, name);
	REQUIRE(address);
	return address;
}

STEP(one_group)
{
	((grouped_product *)function("cblas_dgemm_batch"))(
		COLUMN_MAJOR, INTS(PLAIN), INTS(PLAIN), INTS(2), INTS(3), INTS(4),
		GUARDED(double, 0.5), factors, INTS(2), factors, INTS(5), GUARDED(double, 0),
		products, INTS(6), 1, INTS(7));
	printf("%g\n", results[6][0]);
}

static void two_groups(int second_m, int second_transb)
{
	((grouped_product *)function("cblas_dgemm_batch"))(
		COLUMN_MAJOR, INTS(PLAIN, PLAIN), INTS(PLAIN, second_transb), INTS(2, second_m),
		INTS(3, 3), INTS(4, 4), GUARDED(double, 1, 1), factors, INTS(5, 5), factors,
		INTS(5, 5), GUARDED(double, 0, 0), products, INTS(5, 5), 2, INTS(3, 3));
	printf("%g\n", results[5][0]);
}

STEP(no_group)
{
	void *unreadable = room_before_guard_page(0);
	((grouped_product *)function("cblas_dgemm_batch"))(
		COLUMN_MAJOR, unreadable, unreadable, unreadable, unreadable, unreadable,
		unreadable, unreadable, unreadable, unreadable, unreadable, unreadable, unreadable,
		unreadable, 0, unreadable);
}

/* The groups' values of beta differ only in their imaginary parts. */
STEP(complex_groups)
{
	((fortran_product *)function("zgemm_batch_"))(
		GUARDED(char, 'n', 'n'), GUARDED(char, 'C', 'C'), INTS(2, 2), INTS(3, 3),
		INTS(4, 4), GUARDED(double complex, 1 + 2 * I, 1 + 2 * I),
		(double complex **)factors, INTS(2, 2), (double complex **)factors, INTS(3, 3),
		GUARDED(double complex, 0, I), (double complex **)products, INTS(2, 2), INTS(2),
		INTS(1, 1), 1, 1);
	printf("%g\n", results[0][1]);
}

STEP(strided)
{
	((strided_product *)function("cblas_dgemm_batch_strided"))(COLUMN_MAJOR, PLAIN, PLAIN, 2, 3,
								   4, 0.5, ones, 2, 9, ones, 4, 13,
								   0, results[0], 2, ROOM, 3);
	printf("%g\n", results[2][0]);
}

static void multiply_halves(const char *name, uint16_t one, uint16_t alpha, uint16_t beta)
{
	uint16_t a[] = {one, one};
	uint16_t c = 0;
	((half_product *)function(name))(COLUMN_MAJOR, PLAIN, PLAIN, 1, 1, 2, alpha, a, 1, a, 2,
					 beta, &c, 1);
	printf("%x\n", c);
}

STEP(integers)
{
	int8_t a[] = {5, 6};
	int32_t c = 0;
	int32_t offset = 100;
	((integer_product *)function("cblas_gemm_s8u8s32"))(COLUMN_MAJOR, PLAIN, PLAIN,
							    FIXED_OFFSET, 1, 1, 2, 1, a, 1, -3, a,
							    2, 1, 0, &c, 1, &offset);
	printf("%d\n", c);
}

STEP(alike)
{
	two_groups(2, PLAIN);
}

STEP(sizes)
{
	two_groups(5, PLAIN);
}

STEP(transposed)
{
	two_groups(2, TRANSPOSED);
}

/* alpha is -1.5, and beta is three times the least subnormal. */
STEP(half)
{
	multiply_halves("cblas_hgemm", 0x3c00, 0xbe00, 0x0003);
}

/* alpha is -1.5, and beta is 0.25. */
STEP(bfloat)
{
	multiply_halves("cblas_bgemm", 0x3f80, 0xbfc0, 0x3e80);
}

static const struct step steps[] = {
	{"one", one_group},	    {"alike", alike},	{"sizes", sizes},
	{"transposed", transposed}, {"none", no_group}, {"complex", complex_groups},
	{"strided", strided},	    {"half", half},	{"bfloat", bfloat},
	{"integers", integers},	    {NULL, NULL},
};

int main(int count, char **arguments)
{
	library = count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
	REQUIRE(library);
	for (int i = 0; i < ROOM; i++)
		ones[i] = 1;
	for (int i = 0; i < MOST_MEMBERS; i++) {
		factors[i] = ones;
		products[i] = results[i];
	}
	return take_steps(steps, arguments + 1);
}
