/* Reading a product in a line of Python. */
#include "source/product_line.h"

#include "common/base/allocate.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct product_line line_in(const char *text)
{
	return product_line_in(text, text);
}

Test(product_line, operators_and_functions)
{
	cr_expect(line_in("c = (a.T @ b).sum() % 7").has_product);
	cr_expect_not(line_in("c = (a.T @ b).sum() % 7").has_other_calls);
	cr_expect(line_in("return a.dot (b)").has_product);
	cr_expect(line_in("@ b").has_product);
	cr_expect(line_in("c = load() @ b").has_other_calls);
	cr_expect_not(line_in("@numba.njit(cache=True)").has_product);
	cr_expect_not(line_in("dot = plot_dot(a)").has_product);
}

static bool einsum_counts(const char *subscripts, const char *rest)
{
	char *text = format_text("np.einsum('%s', a, b%s", subscripts, rest);
	bool counts = line_in(text).has_einsum;

	free(text);
	return counts;
}

Test(product_line, only_an_einsum_that_a_blas_would_speed_up)
{
	const char *const products[] = {"ij,jk->ik", "ij, kj", "abcd,cdef->abef", "ij,j,jk->ik"};
	const char *const others[] = {"ij,ij->i",     "i,j->ij",     "ii", "ij,j->i",
				      "nij,njk->nik", "...ij,...jk", "{s}"};

	for (size_t i = 0; i < sizeof products / sizeof *products; i++)
		cr_expect(einsum_counts(products[i], ")"), "%s", products[i]);
	for (size_t i = 0; i < sizeof others / sizeof *others; i++)
		cr_expect_not(einsum_counts(others[i], ")"), "%s", others[i]);
	cr_expect_not(einsum_counts("ij,jk", ", optimize=True)"));
	cr_expect_not(einsum_counts("ij,jk", ","));
}

/* With one operand or none there is no product, whatever else the text holds. */
Test(product_line, random_text_is_read_within_its_bounds)
{
	const char letters[] = "ijk[`->'\") (@\xff,";
	unsigned seed = 1;

	for (int i = 0; i < 20000; i++) {
		char *text = format_text("einsum('%*s", rand_r(&seed) % 60, "");

		for (char *at = strchr(text, '\'') + 1; *at; at++)
			*at = letters[(size_t)rand_r(&seed) % (sizeof letters - 1)];
		cr_assert(!line_in(text).has_einsum || strchr(text, ','), "%s", text);
		free(text);
	}
}
