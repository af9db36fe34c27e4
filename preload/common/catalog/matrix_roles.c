#include "common/catalog/matrix_roles.h"

#include "common/base/words.h"
#include "common/catalog/lists.h"
#include "common/catalog/scan_rules.h"

static unsigned if_listed(const char *globs, const char *symbol, enum matrix_role role)
{
	return matches_any_glob(globs, symbol) ? role : 0;
}

unsigned catalog_matrix_roles(const struct catalog_function *function)
{
	if (!catalog_scan_rules_of(function))
		return 0;
	const char *symbol = catalog_text(function->symbol);
	return if_listed(catalog_factoring_functions, symbol, ROLE_FACTORS) |
	       if_listed(catalog_cholesky_functions, symbol, ROLE_CHOLESKY) |
	       if_listed(catalog_least_squares_functions, symbol, ROLE_LEAST_SQUARES) |
	       if_listed(catalog_decomposing_functions, symbol, ROLE_DECOMPOSES) |
	       if_listed(catalog_inverting_functions, symbol, ROLE_INVERTS) |
	       if_listed(catalog_solving_functions, symbol, ROLE_SOLVES) |
	       if_listed(catalog_matrix_vector_functions, symbol, ROLE_MATRIX_VECTOR) |
	       if_listed(catalog_matrix_matrix_functions, symbol, ROLE_MATRIX_MATRIX);
}
