/* A strict cuBLASLt, which has no algorithm for an odd leading dimension. See strict.h. */
#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

#include "strict.h"

#define MAX_ATTRIBUTES 40
#define ALGORITHM 0xa160
#define ONE_IN_UE4M3 0x38
#define ONE_IN_UE8M0 0x7f

/* Every kind of descriptor is an array of its attributes. */
static int64_t get(const void *descriptor, int attribute)
{
	return ((const int64_t *)descriptor)[attribute];
}

static int64_t *create(void *descriptor)
{
	int64_t *attributes = calloc(MAX_ATTRIBUTES, sizeof(*attributes));

	REQUIRE(attributes != NULL);
	return *(int64_t **)descriptor = attributes;
}

static cublasStatus_t set(void *descriptor, int attribute, const void *value, size_t size,
			  size_t right_size)
{
	REQUIRE(attribute < MAX_ATTRIBUTES && size == right_size);
	memcpy((int64_t *)descriptor + attribute, value, size);
	return CUBLAS_STATUS_SUCCESS;
}

#define DESTROYS(function, type) \
	cublasStatus_t function(type descriptor) \
	{ \
		free(descriptor); \
		return CUBLAS_STATUS_SUCCESS; \
	}

DESTROYS(cublasLtDestroy, cublasLtHandle_t)
DESTROYS(cublasLtMatmulDescDestroy, cublasLtMatmulDesc_t)
DESTROYS(cublasLtMatrixLayoutDestroy, cublasLtMatrixLayout_t)
DESTROYS(cublasLtMatmulPreferenceDestroy, cublasLtMatmulPreference_t)

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
	create(handle);
	return start_device() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference)
{
	create(preference);
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *descriptor,
					UNUSED cublasComputeType_t compute_type,
					cudaDataType_t scale_type)
{
	int64_t *attributes = create(descriptor);

	attributes[CUBLASLT_MATMUL_DESC_SCALE_TYPE] = scale_type;
	attributes[CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE] = -1;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type,
					  uint64_t rows, uint64_t columns, int64_t ld)
{
	int64_t *attributes = create(layout);

	attributes[CUBLASLT_MATRIX_LAYOUT_TYPE] = type;
	attributes[CUBLASLT_MATRIX_LAYOUT_ROWS] = (int64_t)rows;
	attributes[CUBLASLT_MATRIX_LAYOUT_COLS] = (int64_t)columns;
	attributes[CUBLASLT_MATRIX_LAYOUT_LD] = ld;
	attributes[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = 1;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t descriptor,
					      cublasLtMatmulDescAttributes_t attribute,
					      const void *value, size_t size)
{
	bool is_wide = (attribute >= CUBLASLT_MATMUL_DESC_BIAS_POINTER &&
			attribute <= CUBLASLT_MATMUL_DESC_AMAX_D_POINTER &&
			attribute != CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET) ||
		       attribute == CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER ||
		       attribute == CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER;

	return set(descriptor, attribute, value, size,
		   attribute == CUBLASLT_MATMUL_DESC_FAST_ACCUM ? 1
		   : is_wide					? 8
								: 4);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
						cublasLtMatrixLayoutAttribute_t attribute,
						const void *value, size_t size)
{
	return set(layout, attribute, value, size,
		   attribute == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET ? 8 : 4);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
						    cublasLtMatmulPreferenceAttributes_t attribute,
						    const void *value, size_t size)
{
	return set(preference, attribute, value, size, 8);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
	UNUSED cublasLtHandle_t handle, UNUSED cublasLtMatmulDesc_t descriptor,
	cublasLtMatrixLayout_t a, UNUSED cublasLtMatrixLayout_t b, UNUSED cublasLtMatrixLayout_t c,
	UNUSED cublasLtMatrixLayout_t d, cublasLtMatmulPreference_t preference, int wanted,
	cublasLtMatmulHeuristicResult_t results[], int *found)
{
	REQUIRE(wanted == 1);
	results[0] = (cublasLtMatmulHeuristicResult_t){
		.algo = {{ALGORITHM, get(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)}}};
	*found = get(a, CUBLASLT_MATRIX_LAYOUT_LD) % 2 == 0;
	return CUBLAS_STATUS_SUCCESS;
}

static int64_t rows_of(cublasLtMatrixLayout_t layout, bool is_transposed)
{
	return get(layout,
		   is_transposed ? CUBLASLT_MATRIX_LAYOUT_COLS : CUBLASLT_MATRIX_LAYOUT_ROWS);
}

static bool has_layout(const void *matrix, cublasLtMatrixLayout_t layout)
{
	bool by_rows = get(layout, CUBLASLT_MATRIX_LAYOUT_ORDER) == CUBLASLT_ORDER_ROW;
	int64_t type = get(layout, CUBLASLT_MATRIX_LAYOUT_TYPE);
	int64_t per_element = type == CUDA_R_4F_E2M1 ? 2 : 1;
	size_t size = per_element == 2 ? 1 : size_of(type);
	int64_t count = get(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
	int64_t rows = rows_of(layout, by_rows) / per_element;
	int64_t columns = rows_of(layout, !by_rows);
	int64_t ld = get(layout, CUBLASLT_MATRIX_LAYOUT_LD) / per_element;

	if (get(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE) == CUBLASLT_BATCH_MODE_POINTER_ARRAY)
		return has_listed(matrix, count, rows, columns, ld, size);
	return has_strided(matrix, count,
			   get(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) / per_element,
			   rows, columns, ld, size);
}

static void check_epilogue(cublasLtMatmulDesc_t descriptor, int64_t m, int64_t n, size_t size)
{
	int64_t epilogue = get(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE);
	void *bias = (void *)get(descriptor, CUBLASLT_MATMUL_DESC_BIAS_POINTER);
	void *auxiliary = (void *)get(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER);
	int64_t ld = get(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD);
	int64_t bias_type = get(descriptor, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);

	REQUIRE(!(epilogue & CUBLASLT_EPILOGUE_BIAS) ||
		has_vector(bias, m, 1, bias_type < 0 ? size : size_of(bias_type)));
	REQUIRE(epilogue != CUBLASLT_EPILOGUE_GELU_AUX_BIAS ||
		(ld % 8 == 0 && has_matrix(auxiliary, m, n, ld, size)));
}

/* Blocks of scales come in tiles of 128 rows by 4 blocks. */
static void check_scale(const void *scale, int64_t mode, int64_t rows, int64_t k)
{
	int64_t tile_k = mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3 ? 64 : 128;
	int64_t tiles = (rows + 127) / 128 * ((k + tile_k - 1) / tile_k);

	if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F)
		REQUIRE(!scale || has_vector(scale, 1, 1, sizeof(float)));
	else if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F)
		REQUIRE(has_vector(scale, rows, 1, sizeof(float)));
	else if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F)
		REQUIRE(has_vector(scale, rows * ((k + 127) / 128), 1, sizeof(float)));
	else if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F)
		REQUIRE(has_vector(scale, (rows + 127) / 128 * ((k + 511) / 512 * 4), 1,
				   sizeof(float)));
	else
		REQUIRE(has_bytes(scale, tiles * 128 * 4));
	if (!scale)
		return;

	const void *first = device_contents(scale);

	if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3)
		REQUIRE(*(const uint8_t *)first == ONE_IN_UE4M3);
	else if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0)
		REQUIRE(*(const uint8_t *)first == ONE_IN_UE8M0);
	else
		REQUIRE(*(const float *)first == 1);
}

cublasStatus_t cublasLtMatmul(UNUSED cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
			      const void *alpha, const void *a, cublasLtMatrixLayout_t a_layout,
			      const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
			      const void *c, cublasLtMatrixLayout_t c_layout, void *d,
			      cublasLtMatrixLayout_t d_layout,
			      const cublasLtMatmulAlgo_t *algorithm, void *workspace,
			      size_t workspace_size, UNUSED cudaStream_t stream)
{
	bool transposes_a = get(descriptor, CUBLASLT_MATMUL_DESC_TRANSA) != CUBLAS_OP_N;
	bool transposes_b = get(descriptor, CUBLASLT_MATMUL_DESC_TRANSB) != CUBLAS_OP_N;
	int64_t mode = get(descriptor, CUBLASLT_MATMUL_DESC_POINTER_MODE);
	size_t size = size_of(get(descriptor, CUBLASLT_MATMUL_DESC_SCALE_TYPE));
	int64_t m = rows_of(d_layout, false);
	int64_t n = rows_of(d_layout, true);

	REQUIRE(rows_of(a_layout, transposes_a) == m && rows_of(b_layout, !transposes_b) == n);
	REQUIRE(rows_of(a_layout, !transposes_a) == rows_of(b_layout, transposes_b));
	REQUIRE(has_layout(a, a_layout) && has_layout(b, b_layout));
	REQUIRE(has_layout(c, c_layout) && has_layout(d, d_layout));
	REQUIRE(mode == CUBLASLT_POINTER_MODE_HOST
			? is_on_host(alpha)
			: has_vector(alpha, mode == CUBLASLT_POINTER_MODE_DEVICE ? 1 : m, 1, size));
	REQUIRE(is_on_host(beta) == (mode == CUBLASLT_POINTER_MODE_HOST ||
				     mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST));
	REQUIRE(algorithm->data[0] == ALGORITHM && algorithm->data[1] == workspace_size);
	REQUIRE(has_bytes(workspace, (int64_t)workspace_size));
	check_epilogue(descriptor, m, n, size_of(get(d_layout, CUBLASLT_MATRIX_LAYOUT_TYPE)));
	check_scale((void *)get(descriptor, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER),
		    get(descriptor, CUBLASLT_MATMUL_DESC_A_SCALE_MODE), m,
		    rows_of(a_layout, !transposes_a));
	check_scale((void *)get(descriptor, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER),
		    get(descriptor, CUBLASLT_MATMUL_DESC_B_SCALE_MODE), n,
		    rows_of(a_layout, !transposes_a));
	check_scale((void *)get(descriptor, CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER),
		    get(descriptor, CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE), n, m);
	return launch();
}
