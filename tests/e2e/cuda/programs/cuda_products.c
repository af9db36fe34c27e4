/* `products WAY TYPE M` makes five products of Mx5000 by 5000x5000. WAY is ex, tf32, graph or lt,
 * and TYPE is float or half. The stand-ins touch no operand of these. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 5000
#define PRODUCTS 5
#define SUCCEED(call) ((call) == 0 ? (void)0 : exit(1))

static const float one = 1;
static cudaDataType type;
static int m;

static void multiply(cublasHandle_t handle)
{
	SUCCEED(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, SIZE, SIZE, &one, NULL, type, m,
			     NULL, type, SIZE, &one, NULL, type, m, CUBLAS_COMPUTE_32F,
			     CUBLAS_GEMM_DEFAULT));
}

static void replay(cublasHandle_t handle)
{
	CUstream stream;
	CUgraph graph;
	CUgraphExec executable;

	SUCCEED(cuStreamCreate(&stream, 0));
	SUCCEED(cublasSetStream(handle, stream));
	SUCCEED(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
	multiply(handle);
	SUCCEED(cuStreamEndCapture(stream, &graph));
	SUCCEED(cuGraphInstantiate(&executable, graph, 0));
	for (int i = 0; i < PRODUCTS; i++)
		SUCCEED(cuGraphLaunch(executable, stream));
}

static void multiply_by_lt(void)
{
	cublasLtHandle_t handle;
	cublasLtMatmulDesc_t product;
	cublasLtMatrixLayout_t wide, square;

	SUCCEED(cublasLtCreate(&handle));
	SUCCEED(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
	SUCCEED(cublasLtMatrixLayoutCreate(&wide, type, m, SIZE, m));
	SUCCEED(cublasLtMatrixLayoutCreate(&square, type, SIZE, SIZE, SIZE));
	for (int i = 0; i < PRODUCTS; i++)
		SUCCEED(cublasLtMatmul(handle, product, &one, NULL, wide, NULL, square, &one, NULL,
				       wide, NULL, wide, NULL, NULL, 0, NULL));
}

int main(int argc, char **argv)
{
	cublasHandle_t handle;

	SUCCEED(argc != 4);
	type = strcmp(argv[2], "half") == 0 ? CUDA_R_16F : CUDA_R_32F;
	m = (int)strtol(argv[3], NULL, 10);
	SUCCEED(cublasCreate(&handle));
	if (strcmp(argv[1], "tf32") == 0)
		SUCCEED(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
	if (strcmp(argv[1], "graph") == 0)
		replay(handle);
	else if (strcmp(argv[1], "lt") == 0)
		multiply_by_lt();
	else
		for (int i = 0; i < PRODUCTS; i++)
			multiply(handle);
	SUCCEED(cuCtxSynchronize());
	return 0;
}
