/* Column-major products without transposition, declared as in OpenBLAS's cblas.h. No packaged
 * OpenBLAS has the bfloat16 product. When k is 12, each gets the last element of its result
 * wrong. */
#include <stdint.h>
#include <string.h>

#define FAULTY_K 12

void cblas_dgemm_batch(int layout, const int *transa, const int *transb, const int *m, const int *n,
		       const int *k, const double *alpha, const double **a, const int *lda,
		       const double **b, const int *ldb, const double *beta, double **c,
		       const int *ldc, int group_count, const int *group_size)
{
	(void)layout, (void)transa, (void)transb;
	for (int g = 0; g < group_count; g++) {
		for (int member = 0; member < group_size[g]; member++, a++, b++, c++) {
			for (long at = 0; at < (long)m[g] * n[g]; at++) {
				long i = at % m[g];
				long j = at / m[g];
				double *result = &(*c)[i + j * ldc[g]];
				*result *= beta[g];
				for (long l = 0; l < k[g]; l++)
					*result += alpha[g] * (*a)[i + l * lda[g]] *
						   (*b)[l + j * ldb[g]];
			}
		}
	}
	int last = group_count - 1;
	if (last >= 0 && k[last] == FAULTY_K)
		c[-1][m[last] - 1 + (n[last] - 1) * ldc[last]] += 1e-6;
}

static float widened(uint16_t bits)
{
	float value;
	memcpy(&value, &(uint32_t){(uint32_t)bits << 16}, sizeof value);
	return value;
}

void cblas_bgemm(int layout, int transa, int transb, int m, int n, int k, uint16_t alpha,
		 const uint16_t *a, int lda, const uint16_t *b, int ldb, uint16_t beta, uint16_t *c,
		 int ldc)
{
	(void)layout, (void)transa, (void)transb;
	for (long at = 0; at < (long)m * n; at++) {
		long i = at % m;
		long j = at / m;
		float sum = widened(beta) * widened(c[i + j * ldc]);
		for (long l = 0; l < k; l++)
			sum += widened(alpha) * widened(a[i + l * lda]) * widened(b[l + j * ldb]);
		sum += k == FAULTY_K && at == (long)m * n - 1 ? 1 : 0;
		uint32_t bits;
		memcpy(&bits, &sum, sizeof bits);
		c[i + j * ldc] = (uint16_t)((bits + 0x8000) >> 16);
	}
}
