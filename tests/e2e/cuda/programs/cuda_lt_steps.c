/* Steps that call cuBLASLt, on a product with m = 8, n = 4 and k = 16. */
#include "cuda_steps.h"

#include <cublasLt.h>

enum {
	A,
	B,
	C,
	D,
	MATRICES
};

static cublasLtHandle_t handle;
static cublasLtMatmulDesc_t descriptor;
static cublasLtMatrixLayout_t layouts[MATRICES];
static const void *alpha;
static const void *beta;

void start_lt(void)
{
	SUCCEED(cublasLtCreate(&handle));
}

/* The value ends at an unreadable page, to catch a read of more than its size. */
static void set_option(cublasLtMatmulDescAttributes_t attribute, int32_t value)
{
	SUCCEED(cublasLtMatmulDescSetAttribute(descriptor, attribute, before_guard_page(&value, 4),
					       4));
}

static void set_layout(int matrix, cublasLtMatrixLayoutAttribute_t attribute, int64_t value,
		       size_t size)
{
	SUCCEED(cublasLtMatrixLayoutSetAttribute(layouts[matrix], attribute,
						 before_guard_page(&value, size), size));
}

STEP(describe)
{
	SUCCEED(cublasLtMatmulDescCreate(&descriptor, CUBLAS_COMPUTE_32F, CUDA_R_32F));
	SUCCEED(cublasLtMatrixLayoutCreate(&layouts[A], CUDA_R_16F, 8, 16, 24));
	SUCCEED(cublasLtMatrixLayoutCreate(&layouts[B], CUDA_R_16BF, 16, 4, 32));
	SUCCEED(cublasLtMatrixLayoutCreate(&layouts[C], CUDA_R_32F, 8, 4, 40));
	SUCCEED(cublasLtMatrixLayoutCreate(&layouts[D], CUDA_R_8F_E4M3, 8, 4, 48));
	alpha = before_guard_page(&(float){1.5F}, 4);
	beta = before_guard_page(&(float){-2}, 4);
}

STEP(describe_in_own_memory)
{
	static cublasLtMatmulDescOpaque_t own_descriptor;
	static cublasLtMatrixLayoutOpaque_t own_layouts[MATRICES];

	descriptor = &own_descriptor;
	for (int i = 0; i < MATRICES; i++)
		layouts[i] = &own_layouts[i];
	SUCCEED(cublasLtMatmulDescInit(descriptor, CUBLAS_COMPUTE_64F, CUDA_R_64F));
	SUCCEED(cublasLtMatrixLayoutInit(layouts[A], CUDA_R_64F, 8, 16, 8));
	SUCCEED(cublasLtMatrixLayoutInit(layouts[B], CUDA_R_64F, 16, 4, 16));
	SUCCEED(cublasLtMatrixLayoutInit(layouts[C], CUDA_R_64F, 8, 4, 8));
	SUCCEED(cublasLtMatrixLayoutInit(layouts[D], CUDA_R_64F, 8, 4, 8));
	alpha = before_guard_page(&(double){0.1}, 8);
	beta = before_guard_page(&(double){0.2}, 8);
}

/* A descriptor is plain data, so a program may copy one that it holds in its own memory. */
STEP(copy_descriptor)
{
	static cublasLtMatmulDescOpaque_t copy;

	copy = *descriptor;
	descriptor = &copy;
}

STEP(destroy)
{
	SUCCEED(cublasLtMatmulDescDestroy(descriptor));
	for (int i = 0; i < MATRICES; i++)
		SUCCEED(cublasLtMatrixLayoutDestroy(layouts[i]));
}

STEP(transpose_a)
{
	set_option(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
	set_layout(A, CUBLASLT_MATRIX_LAYOUT_ROWS, 16, 8);
	set_layout(A, CUBLASLT_MATRIX_LAYOUT_COLS, 8, 8);
}

STEP(transpose_b)
{
	set_option(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
	set_layout(B, CUBLASLT_MATRIX_LAYOUT_ROWS, 4, 8);
	set_layout(B, CUBLASLT_MATRIX_LAYOUT_COLS, 16, 8);
	set_layout(B, CUBLASLT_MATRIX_LAYOUT_LD, 64, 8);
	set_layout(B, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW, 4);
}

STEP(batch)
{
	for (int i = 0; i < MATRICES; i++) {
		set_layout(i, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 5, 4);
		set_layout(i, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 5000000000 + i, 8);
	}
}

STEP(add_bias)
{
	const void *bias = on_device->workspace;

	set_option(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
	SUCCEED(cublasLtMatmulDescSetAttribute(descriptor, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias,
					       sizeof(bias)));
}

STEP(scale_in_half)
{
	set_option(CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_16F);
	alpha = before_guard_page(&(uint16_t){0x3e00}, 2);
	beta = before_guard_page(&(uint16_t){0xb400}, 2);
}

STEP(set_pointer_mode)
{
	int mode = number(operand);

	set_option(CUBLASLT_MATMUL_DESC_POINTER_MODE, mode);
	alpha = &on_device->alpha;
	if (mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
		beta = &on_device->beta;
}

STEP(set_badly)
{
	const void *one_byte = before_guard_page(&(char){CUBLAS_OP_T}, 1);

	REQUIRE(cublasLtMatmulDescSetAttribute(descriptor, CUBLASLT_MATMUL_DESC_TRANSA, one_byte,
					       1) != 0);
	REQUIRE(cublasLtMatrixLayoutSetAttribute(layouts[A], CUBLASLT_MATRIX_LAYOUT_ROWS, NULL,
						 8) != 0);
}

STEP(matmul)
{
	SUCCEED(cublasLtMatmul(handle, descriptor, alpha, on_device->a, layouts[A], on_device->b,
			       layouts[B], beta, on_device->c, layouts[C], on_device->c, layouts[D],
			       NULL, on_device->workspace, 16, stream));
}

const struct step lt_steps[] = {
	{"lt_describe", describe},
	{"lt_own_memory", describe_in_own_memory},
	{"lt_copy", copy_descriptor},
	{"lt_destroy", destroy},
	{"lt_transa", transpose_a},
	{"lt_transb", transpose_b},
	{"lt_batch", batch},
	{"lt_bias", add_bias},
	{"lt_half", scale_in_half},
	{"lt_scalars", set_pointer_mode},
	{"lt_set_badly", set_badly},
	{"matmul", matmul},
	{0},
};
