/* A stand-in hipBLASLt. Descriptors are opaque, so it keeps nothing in them that a tracer could
 * read. */
#include "hipblaslt_api.h"

#include <stdbool.h>

#define UNUSED __attribute__((unused))
#define MAX_OBJECTS 16
#define ALLOC_FAILED 2
#define INVALID_VALUE 3

/* A new descriptor takes the first free slot, so a destroyed one's address is reused at once. */
static uint64_t is_taken[MAX_OBJECTS];

static int take(void **object)
{
	for (size_t i = 0; i < MAX_OBJECTS; i++) {
		if (!is_taken[i]) {
			is_taken[i] = true;
			*object = &is_taken[i];
			return 0;
		}
	}
	return ALLOC_FAILED;
}

static int release(void *object)
{
	*(uint64_t *)object = false;
	return 0;
}

int hipblasLtCreate(void **handle)
{
	return take(handle);
}

int hipblasLtMatmulDescCreate(void **product, UNUSED int compute_type, UNUSED int scale_type)
{
	return take(product);
}

int hipblasLtMatmulDescSetAttribute(UNUSED void *product, UNUSED int attribute, const void *value,
				    size_t size)
{
	return value && size >= sizeof(int32_t) ? 0 : INVALID_VALUE;
}

int hipblasLtMatmulDescDestroy(void *product)
{
	return release(product);
}

int hipblasLtMatrixLayoutCreate(void **layout, UNUSED int type, UNUSED uint64_t rows,
				UNUSED uint64_t columns, UNUSED int64_t ld)
{
	return take(layout);
}

int hipblasLtMatrixLayoutSetAttribute(UNUSED void *layout, UNUSED int attribute, const void *value,
				      size_t size)
{
	return value && size >= sizeof(int32_t) ? 0 : INVALID_VALUE;
}

int hipblasLtMatrixLayoutDestroy(void *layout)
{
	return release(layout);
}

int hipblasLtMatmul(UNUSED void *handle, UNUSED void *product, UNUSED const void *alpha,
		    UNUSED const void *a, UNUSED void *a_layout, UNUSED const void *b,
		    UNUSED void *b_layout, UNUSED const void *beta, UNUSED const void *c,
		    UNUSED void *c_layout, UNUSED void *d, UNUSED void *d_layout,
		    UNUSED const void *algorithm, UNUSED void *workspace,
		    UNUSED size_t workspace_size, UNUSED void *stream)
{
	return 0;
}

int copy_matmul(UNUSED void *source, UNUSED void *destination)
{
	return 0;
}
