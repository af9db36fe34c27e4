/* The part of hipBLASLt that the stand-in implements. Its enumerations are passed as ints. */
#ifndef DIAGTRACE_STANDIN_HIPBLASLT_API_H
#define DIAGTRACE_STANDIN_HIPBLASLT_API_H

#include <stddef.h>
#include <stdint.h>

int hipblasLtCreate(void **handle);
int hipblasLtMatmulDescCreate(void **product, int compute_type, int scale_type);
int hipblasLtMatmulDescSetAttribute(void *product, int attribute, const void *value, size_t size);
int hipblasLtMatmulDescDestroy(void *product);
int hipblasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t columns,
				int64_t ld);
int hipblasLtMatrixLayoutSetAttribute(void *layout, int attribute, const void *value, size_t size);
int hipblasLtMatrixLayoutDestroy(void *layout);
int hipblasLtMatmul(void *handle, void *product, const void *alpha, const void *a, void *a_layout,
		    const void *b, void *b_layout, const void *beta, const void *c, void *c_layout,
		    void *d, void *d_layout, const void *algorithm, void *workspace,
		    size_t workspace_size, void *stream);

/* hipblaslt_ext::copyMatmul */
int copy_matmul(void *source, void *destination) __asm__(
	"_ZN13hipblaslt_ext10copyMatmulEP27hipblasLtMatmulDescOpaque_tS1_");

#endif
