/* What a function does with its matrix, from the lists in data/cpu/matrix-roles.def. */
#ifndef DIAGTRACE_COMMON_CATALOG_MATRIX_ROLES_H
#define DIAGTRACE_COMMON_CATALOG_MATRIX_ROLES_H

#include "common/catalog/catalog.h"

enum matrix_role {
	ROLE_FACTORS = 1 << 0, /* with pivoting */
	ROLE_CHOLESKY = 1 << 1,
	ROLE_LEAST_SQUARES = 1 << 2,
	ROLE_DECOMPOSES = 1 << 3, /* for the sake of the parts, as QR, SVD and eigensolvers do */
	ROLE_INVERTS = 1 << 4,	  /* in place */
	ROLE_SOLVES = 1 << 5,	  /* for its second matrix, in place */
	ROLE_MATRIX_VECTOR = 1 << 6,
	ROLE_MATRIX_MATRIX = 1 << 7,

	ANY_FACTORING_ROLE = ROLE_FACTORS | ROLE_CHOLESKY | ROLE_LEAST_SQUARES | ROLE_DECOMPOSES,
	ANY_PRODUCT_ROLE = ROLE_MATRIX_VECTOR | ROLE_MATRIX_MATRIX,
};

unsigned catalog_matrix_roles(const struct catalog_function *function);

#endif
