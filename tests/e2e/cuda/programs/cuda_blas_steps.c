/* Steps that call cuBLAS. The legacy header leaves each symbol under its own name. */
#include "cuda_steps.h"

#include <cublas.h>
#include <pthread.h>

#include "cuda/standins/cublas_private.h"

static cublasHandle_t handle;
static cublasHandle_t spare;
static const double host_alpha = 1.5;
static const double host_beta = 0;

void start_blas(void)
{
	SUCCEED(cublasCreate_v2(&handle));
}

STEP(create)
{
	printf("%d\n", cublasCreate_v2(&handle));
}

STEP(recreate)
{
	cublasHandle_t old = handle;

	SUCCEED(cublasDestroy_v2(handle));
	SUCCEED(cublasCreate_v2(&handle));
	REQUIRE(handle == old);
}

STEP(create_unseen)
{
	SUCCEED(standin_cublas_create(&handle, CUBLAS_POINTER_MODE_DEVICE));
}

STEP(borrow_handle)
{
	handle = standin_solvers_handle();
}

STEP(destroy)
{
	SUCCEED(cublasDestroy_v2(handle));
}

STEP(swap_handles)
{
	cublasHandle_t other = spare;

	if (!other)
		SUCCEED(cublasCreate_v2(&other));
	spare = handle;
	handle = other;
}

STEP(set_stream)
{
	SUCCEED(cublasSetStream_v2(handle, stream));
}

STEP(set_pointer_mode)
{
	bool is_host = strcmp(operand, "host") == 0;

	SUCCEED(cublasSetPointerMode_v2(handle, is_host ? CUBLAS_POINTER_MODE_HOST
							: CUBLAS_POINTER_MODE_DEVICE));
}

STEP(set_tf32)
{
	SUCCEED(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
}

STEP(set_badly)
{
	REQUIRE(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE + 1) != 0);
	REQUIRE(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH) != 0);
}

static bool scalars_are_on_host(void)
{
	cublasPointerMode_t mode;

	SUCCEED(cublasGetPointerMode_v2(handle, &mode));
	return mode == CUBLAS_POINTER_MODE_HOST;
}

STEP(print_product)
{
	printf("%g\n", *(double *)device_contents(on_device->c));
}

/* Each element of the product is 2 * alpha * k. */
static void multiply(int k, double *c)
{
	bool on_host = scalars_are_on_host();

	SUCCEED(cublasDgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 3, k,
			       on_host ? &host_alpha : &on_device->alpha, on_device->a, 5,
			       on_device->b, 6, on_host ? &host_beta : &on_device->beta, c, 7));
}

STEP(gemm)
{
	multiply(number(operand), on_device->c);
	print_product("");
}

/* With k = 1 the leading dimensions of A and B are never used, so they can exceed 32 bits. */
STEP(gemm_64)
{
	SUCCEED(cublasDgemm_v2_64(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 3, 1, &host_alpha,
				  on_device->a, 5000000000, on_device->b, 6000000000, &host_beta,
				  on_device->c, 7));
	print_product("");
}

STEP(gemm_legacy)
{
	cublasDgemm('N', 'T', 2, 3, 4, 2.5, on_device->a, 5, on_device->b, 6, 0, on_device->c, 7);
	print_product("");
}

STEP(scale_legacy)
{
	cublasZscal(3, (cuDoubleComplex){0.5, -2}, (cuDoubleComplex *)on_device->a, 2);
}

STEP(gemm_badly)
{
	const double *a = on_device->a;

	printf("%d ", cublasDgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, NULL, a, 2, a, 2,
				     NULL, on_device->c, 2));
	printf("%d\n", cublasDgemm_v2(NULL, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &on_device->alpha, a,
				      2, a, 2, &on_device->beta, on_device->c, 2));
}

STEP(dot)
{
	bool on_host = scalars_are_on_host();
	double result = 0;

	SUCCEED(cublasDdot_v2(handle, 5, on_device->a, 1, on_device->b, 1,
			      on_host ? &result : on_device->c));
	printf("%g\n", on_host ? result : *(double *)device_contents(on_device->c));
}

static void gemm_ex(cudaDataType input, cudaDataType output, cublasComputeType_t compute,
		    const void *scalars, size_t size)
{
	bool on_host = scalars_are_on_host();
	const void *alpha = before_guard_page(scalars, size);
	const void *beta = before_guard_page((const char *)scalars + size, size);

	SUCCEED(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 8, 4, 16,
			     on_host ? alpha : &on_device->alpha, on_device->a, input, 16,
			     on_device->b, input, 20, on_host ? beta : &on_device->beta,
			     on_device->c, output, 12, compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
}

/* The types are those of the table in cuBLAS's manual. In half precision 0x3e00 is 1.5, and 0xb400
 * is -0.25. */
STEP(gemm_in_each_type)
{
	gemm_ex(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F, (uint16_t[]){0x3e00, 0xb400}, 2);
	gemm_ex(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, (float[]){2.5F, -0.5F}, 4);
	gemm_ex(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F, (float[]){3.5F, 1}, 4);
	gemm_ex(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, (double[]){0.1, 1e100}, 8);
	gemm_ex(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, (int32_t[]){-7, 9}, 4);
	gemm_ex(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F, (float[]){4.5F, 2}, 4);
	gemm_ex(CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F, (float[]){1, -2, 3, 4}, 8);
	gemm_ex(CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F, (double[]){0.1, 6, -7, 8}, 16);
}

static pthread_barrier_t both_ready;
static int products_per_thread;

static void *multiply_repeatedly(void *k)
{
	pthread_barrier_wait(&both_ready);
	for (int i = 0; i < products_per_thread; i++)
		multiply((int)(intptr_t)k, on_device->c + 32 * (intptr_t)k);
	return NULL;
}

/* One thread has k = 1 and the other k = 2. */
STEP(share_handle)
{
	pthread_t threads[2];

	products_per_thread = number(operand);
	SUCCEED(pthread_barrier_init(&both_ready, NULL, 2));
	for (intptr_t i = 0; i < 2; i++)
		SUCCEED(pthread_create(&threads[i], NULL, multiply_repeatedly, (void *)(i + 1)));
	for (size_t i = 0; i < 2; i++)
		SUCCEED(pthread_join(threads[i], NULL));
}

static void multiply_last(void)
{
	gemm("9");
}

STEP(gemm_at_exit)
{
	SUCCEED(atexit(multiply_last));
}

const struct step blas_steps[] = {
	{"create", create},
	{"recreate", recreate},
	{"create_unseen", create_unseen},
	{"solvers_handle", borrow_handle},
	{"destroy", destroy},
	{"swap", swap_handles},
	{"stream", set_stream},
	{"scalars", set_pointer_mode},
	{"tf32", set_tf32},
	{"set_badly", set_badly},
	{"product", print_product},
	{"gemm", gemm},
	{"gemm_64", gemm_64},
	{"gemm_legacy", gemm_legacy},
	{"scale_legacy", scale_legacy},
	{"gemm_badly", gemm_badly},
	{"gemm_at_exit", gemm_at_exit},
	{"dot", dot},
	{"gemm_ex", gemm_in_each_type},
	{"threads", share_handle},
	{0},
};
