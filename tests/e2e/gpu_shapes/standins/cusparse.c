/* A cuSPARSE whose sparse product gives its result 77 nonzeros. */
#include <cusparse.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

struct cusparseSpMatDescr {
	int64_t rows, columns, nonzeros;
};

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t columns,
				   int64_t nonzeros, void *offsets, void *indices, void *values,
				   cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
				   cusparseIndexBase_t base, cudaDataType type)
{
	*matrix = malloc(sizeof **matrix);
	if (!*matrix)
		return CUSPARSE_STATUS_ALLOC_FAILED;
	**matrix = (struct cusparseSpMatDescr){rows, columns, nonzeros};
	return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t *rows,
				      int64_t *columns, int64_t *nonzeros)
{
	*rows = matrix->rows;
	*columns = matrix->columns;
	*nonzeros = matrix->nonzeros;
	return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpGEMM_compute(cusparseHandle_t handle, cusparseOperation_t op_a,
					cusparseOperation_t op_b, const void *alpha,
					cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b,
					const void *beta, cusparseSpMatDescr_t c, cudaDataType type,
					cusparseSpGEMMAlg_t algorithm,
					cusparseSpGEMMDescr_t product, size_t *size, void *buffer)
{
	c->nonzeros = 77;
	return CUSPARSE_STATUS_SUCCESS;
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
