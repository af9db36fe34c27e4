/* Squares a bidiagonal matrix of order 100, and multiplies a vector by the square. The matrix has
 * 199 nonzeros, and its square 297. */
#include <cusparse.h>

#include "device_arrays.h"

#define ORDER 100
#define NONZEROS (2 * ORDER - 1)
#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE

static const float one = 1, zero = 0;
static cusparseHandle_t handle;

static cusparseSpMatDescr_t csr(int nonzeros, void *starts, void *columns, void *values)
{
	cusparseSpMatDescr_t matrix;

	SUCCEED(cusparseCreateCsr(&matrix, ORDER, ORDER, nonzeros, starts, columns, values,
				  CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
				  CUDA_R_32F));
	return matrix;
}

static cusparseSpMatDescr_t bidiagonal(void)
{
	int starts[ORDER + 1], columns[NONZEROS];
	float values[NONZEROS];

	for (int i = 0; i <= ORDER; i++)
		starts[i] = i < ORDER ? 2 * i : NONZEROS;
	for (int i = 0; i < NONZEROS; i++) {
		columns[i] = (i + 1) / 2;
		values[i] = 1;
	}
	return csr(NONZEROS, device_copy(starts, sizeof starts),
		   device_copy(columns, sizeof columns), device_copy(values, sizeof values));
}

static cusparseSpMatDescr_t squared(cusparseSpMatDescr_t a)
{
	void *starts = device_zeros(sizeof(int[ORDER + 1]));
	cusparseSpMatDescr_t c = csr(0, starts, NULL, NULL);
	cusparseSpGEMMDescr_t product;
	size_t size = 0;

	SUCCEED(cusparseSpGEMM_createDescr(&product));
#define OPERANDS \
	handle, PLAIN, PLAIN, &one, a, a, &zero, c, CUDA_R_32F, CUSPARSE_SPGEMM_DEFAULT, product
	SUCCEED(cusparseSpGEMM_workEstimation(OPERANDS, &size, NULL));
	SUCCEED(cusparseSpGEMM_workEstimation(OPERANDS, &size, device_zeros(size + 1)));
	SUCCEED(cusparseSpGEMM_compute(OPERANDS, &size, NULL));
	SUCCEED(cusparseSpGEMM_compute(OPERANDS, &size, device_zeros(size + 1)));
	SUCCEED(cusparseCsrSetPointers(c, starts, device_zeros(sizeof(int[3 * ORDER])),
				       device_zeros(sizeof(float[3 * ORDER]))));
	SUCCEED(cusparseSpGEMM_copy(OPERANDS));
	return c;
}

int main(void)
{
	cusparseDnVecDescr_t x, y;
	size_t size;

	use_first_device();
	SUCCEED(cusparseCreate(&handle));

	cusparseSpMatDescr_t square = squared(bidiagonal());

	SUCCEED(cusparseCreateDnVec(&x, ORDER, device_zeros(sizeof(float[ORDER])), CUDA_R_32F));
	SUCCEED(cusparseCreateDnVec(&y, ORDER, device_zeros(sizeof(float[ORDER])), CUDA_R_32F));
	SUCCEED(cusparseSpMV_bufferSize(handle, PLAIN, &one, square, x, &zero, y, CUDA_R_32F,
					CUSPARSE_SPMV_ALG_DEFAULT, &size));
	SUCCEED(cusparseSpMV(handle, PLAIN, &one, square, x, &zero, y, CUDA_R_32F,
			     CUSPARSE_SPMV_ALG_DEFAULT, device_zeros(size + 1)));
	SUCCEED(cuCtxSynchronize());
	return 0;
}
