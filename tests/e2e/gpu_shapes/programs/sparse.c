/* cuSPARSE's generic calls. With no handle they fail, but the descriptors work. */
#include <cusparse.h>
#include <inttypes.h>

#include "support/programs/steps.h"

#define SUCCEED(call) require((call) == 0, #call)
#define ARRAY ((void *)0x10000)
#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE
#define NARROW CUSPARSE_INDEX_32I
#define WIDE CUSPARSE_INDEX_64I
#define ZERO CUSPARSE_INDEX_BASE_ZERO

static const float one = 1;

static cusparseSpMatDescr_t csr(int64_t rows, int64_t columns, int64_t nonzeros)
{
	cusparseSpMatDescr_t matrix;

	SUCCEED(cusparseCreateCsr(&matrix, rows, columns, nonzeros, ARRAY, ARRAY, ARRAY, NARROW,
				  NARROW, ZERO, CUDA_R_32F));
	return matrix;
}

static cusparseDnMatDescr_t dense(int64_t rows, int64_t columns)
{
	cusparseDnMatDescr_t matrix;

	SUCCEED(cusparseCreateDnMat(&matrix, rows, columns, columns, ARRAY, CUDA_R_32F,
				    CUSPARSE_ORDER_ROW));
	return matrix;
}

/* Prints the library's own account of the matrix, and destroys it. */
static void multiply_vector(cusparseConstSpMatDescr_t matrix)
{
	int64_t rows, columns, nonzeros;
	cusparseDnVecDescr_t x, y;

	SUCCEED(cusparseSpMatGetSize(matrix, &rows, &columns, &nonzeros));
	SUCCEED(cusparseCreateDnVec(&x, columns, ARRAY, CUDA_R_16F));
	SUCCEED(cusparseCreateDnVec(&y, rows, ARRAY, CUDA_R_32F));
	printf("cusparseSpMV rows=%" PRId64 " cols=%" PRId64 " nnz=%" PRId64 "\n", rows, columns,
	       nonzeros);
	cusparseSpMV(NULL, PLAIN, &one, matrix, x, &one, y, CUDA_R_32F, 0, NULL);
	SUCCEED(cusparseDestroySpMat(matrix));
}

STEP(formats)
{
	cusparseConstSpMatDescr_t fixed;
	cusparseSpMatDescr_t matrix;

	multiply_vector(csr(40, 50, 60));
	SUCCEED(cusparseCreateConstCsc(&fixed, 41, 51, 61, ARRAY, ARRAY, ARRAY, WIDE, WIDE, ZERO,
				       CUDA_C_64F));
	multiply_vector(fixed);
	SUCCEED(cusparseCreateCoo(&matrix, 5000000000, 52, 6000000000, ARRAY, ARRAY, ARRAY, WIDE,
				  ZERO, CUDA_R_16F));
	multiply_vector(matrix);
	SUCCEED(cusparseCreateBsr(&matrix, 4, 5, 6, 4, 4, ARRAY, ARRAY, ARRAY, NARROW, NARROW, ZERO,
				  CUDA_R_32F, CUSPARSE_ORDER_ROW));
	multiply_vector(matrix);
	SUCCEED(cusparseCreateSlicedEll(&matrix, 44, 54, 64, 80, 4, ARRAY, ARRAY, ARRAY, NARROW,
					NARROW, ZERO, CUDA_R_32F));
	multiply_vector(matrix);
}

STEP(products)
{
	cusparseSpMatDescr_t a = csr(40, 50, 60);
	cusparseDnMatDescr_t b = dense(50, 8);
	cusparseDnMatDescr_t c = dense(40, 8);

	cusparseSpMM(NULL, PLAIN, PLAIN, &one, a, b, &one, c, CUDA_R_32F, 0, NULL);
	SUCCEED(cusparseDnMatSetStridedBatch(b, 3, 400));
	SUCCEED(cusparseDnMatSetStridedBatch(c, 3, 320));
	cusparseSpMM(NULL, PLAIN, PLAIN, &one, a, b, &one, c, CUDA_R_32F, 0, NULL);
	cusparseSDDMM(NULL, CUSPARSE_OPERATION_TRANSPOSE, PLAIN, &one, dense(7, 40), dense(7, 50),
		      &one, a, CUDA_R_32F, 0, NULL);
	SUCCEED(cusparseCreateBlockedEll(&a, 40, 50, 2, 6, ARRAY, ARRAY, NARROW, ZERO, CUDA_R_32F));
	cusparseSpMM(NULL, PLAIN, PLAIN, &one, a, b, &one, c, CUDA_R_32F, 0, NULL);
}

/* The result of one product is a factor of the next. */
STEP(powers)
{
	cusparseSpMatDescr_t a = csr(30, 30, 45);
	cusparseSpMatDescr_t square = csr(30, 30, 0);
	size_t size = 0;

	SUCCEED(cusparseSpGEMM_compute(NULL, PLAIN, PLAIN, &one, a, a, &one, square, CUDA_R_32F, 0,
				       NULL, &size, NULL));
	SUCCEED(cusparseSpGEMM_compute(NULL, PLAIN, PLAIN, &one, square, a, &one, csr(30, 30, 0),
				       CUDA_R_32F, 0, NULL, &size, NULL));
}

int main(__attribute__((unused)) int argc, char **argv)
{
	static const struct step steps[] = {
		{"formats", formats}, {"products", products}, {"powers", powers}, {0}};

	return take_steps(steps, argv);
}
