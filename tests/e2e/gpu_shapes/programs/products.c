/* Narrow and grouped products on the real cuBLAS. With no handle they fail, but the descriptors
 * work, and refuse an attribute of the wrong size. */
#include <cublasLt.h>
#include <cublas_v2.h>

#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

#define SUCCEED(call) require((call) == 0, #call)
#define ON_DEVICE ((void *)0x10000)
#define ARRAY(type, ...) before_guard_page((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define SET(attribute, type, value) \
	SUCCEED(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_##attribute, \
					       ARRAY(type, value), sizeof(type)))
#define SCALE(matrix, mode) \
	SET(matrix##_SCALE_POINTER, void *, ON_DEVICE); \
	SET(matrix##_SCALE_MODE, int32_t, CUBLASLT_MATMUL_MATRIX_SCALE_##mode)

static cublasLtMatmulDesc_t product;

static void multiply(cudaDataType type, cublasLtBatchMode_t batch_mode)
{
	cublasLtMatrixLayout_t a, b, d;
	const float one = 1;

	SUCCEED(cublasLtMatrixLayoutCreate(&a, type, 128, 256, 128));
	SUCCEED(cublasLtMatrixLayoutCreate(&b, type, 256, 64, 256));
	SUCCEED(cublasLtMatrixLayoutCreate(&d, CUDA_R_16BF, 128, 64, 128));
	SUCCEED(cublasLtMatrixLayoutSetAttribute(a, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, &batch_mode,
						 sizeof batch_mode));
	cublasLtMatmul(NULL, product, &one, ON_DEVICE, a, ON_DEVICE, b, &one, ON_DEVICE, d,
		       ON_DEVICE, d, NULL, NULL, 0, NULL);
}

/* One descriptor is changed between the calls, and then made afresh where it was. */
STEP(narrow)
{
	static cublasLtMatmulDescOpaque_t storage;

	product = &storage;
	SUCCEED(cublasLtMatmulDescInit(product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
	multiply(CUDA_R_8F_E4M3, CUBLASLT_BATCH_MODE_STRIDED);
	SET(FAST_ACCUM, int8_t, 1);
	SET(BIAS_DATA_TYPE, int32_t, CUDA_R_16F);
	SET(SM_COUNT_TARGET, int32_t, 100);
	SCALE(A, OUTER_VEC_32F);
	SCALE(B, BLK128x128_32F);
	multiply(CUDA_R_8F_E4M3, CUBLASLT_BATCH_MODE_POINTER_ARRAY);
	SET(B_SCALE_POINTER, void *, NULL);
	SET(EPILOGUE_AUX_DATA_TYPE, int32_t, CUDA_R_8F_E4M3);
	SCALE(A, VEC16_UE4M3);
	SCALE(C, VEC32_UE8M0);
	SCALE(D, SCALAR_32F);
	SCALE(D_OUT, VEC16_UE4M3);
	SCALE(EPILOGUE_AUX, VEC128_32F);
	multiply(CUDA_R_4F_E2M1, CUBLASLT_BATCH_MODE_STRIDED);
	SUCCEED(cublasLtMatmulDescInit(product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
	multiply(CUDA_R_8F_E4M3, CUBLASLT_BATCH_MODE_STRIDED);
}

STEP(grouped)
{
	const cublasOperation_t *plain = ARRAY(cublasOperation_t, CUBLAS_OP_N, CUBLAS_OP_N);
	const cublasOperation_t *mixed = ARRAY(cublasOperation_t, CUBLAS_OP_N, CUBLAS_OP_T);

	cublasSgemmGroupedBatched(NULL, plain, mixed, ARRAY(int, 10, 20), ARRAY(int, 3, 3),
				  ARRAY(int, 5, 5), NULL, ON_DEVICE, NULL, ON_DEVICE, NULL, NULL,
				  ON_DEVICE, NULL, 2, ARRAY(int, 1, 4));
	cublasGemmGroupedBatchedEx_64(NULL, plain, plain, ARRAY(int64_t, 8, 8),
				      ARRAY(int64_t, 4, 4), ARRAY(int64_t, 6, 6), NULL, ON_DEVICE,
				      CUDA_R_16BF, NULL, ON_DEVICE, CUDA_R_16BF, NULL, NULL,
				      ON_DEVICE, CUDA_R_16BF, NULL, 2, ARRAY(int64_t, 2, 5),
				      CUBLAS_COMPUTE_32F);
	cublasDgemmGroupedBatched(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
				  NULL, NULL, NULL, 2, NULL);
}

int main(__attribute__((unused)) int argc, char **argv)
{
	static const struct step steps[] = {{"narrow", narrow}, {"grouped", grouped}, {0}};

	return take_steps(steps, argv);
}
