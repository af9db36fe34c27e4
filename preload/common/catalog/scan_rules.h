/* What the catalog knows about which elements a call reads and writes. */
#ifndef DIAGTRACE_COMMON_CATALOG_SCAN_RULES_H
#define DIAGTRACE_COMMON_CATALOG_SCAN_RULES_H

#include "common/catalog/catalog.h"

enum scan_storage {
	SCAN_END,
	SCAN_CALL, /* the first rule: `when` says that the arguments are legal and there is work */
	SCAN_SCALAR,
	/* A vector has `rows` elements, `step` apart, and starts at the far end if that is
	 * negative. For the kinds below, `step` is the leading dimension. */
	SCAN_VECTOR,
	SCAN_FULL,
	SCAN_BAND,	 /* in a row-major call, a row of the matrix at a time, as in CBLAS */
	SCAN_BAND_ARRAY, /* in a row-major call, a diagonal at a time, as in LAPACKE */
	SCAN_PACKED,
};

/* A part of one argument. */
struct scan_rule {
	catalog_expression when;
	catalog_expression rows;
	catalog_expression columns;
	catalog_expression step;
	/* The diagonals on each side of the main one, where -1 leaves that out too. Without these
	 * expressions, all of them. */
	catalog_expression below;
	catalog_expression above;
	/* The diagonals that band storage has room for. */
	catalog_expression stored_below;
	catalog_expression stored_above;
	/* In a batch. Without a stride, the argument is a list of the members' addresses. */
	catalog_expression members;
	catalog_expression stride;
	uint8_t storage;
	uint8_t direction;
	uint8_t arg;
	bool real_diagonal;
};

extern const struct scan_rule catalog_scan_rules[];
extern const uint16_t catalog_first_scan_rules[];

/* NULL for a function that is not described. */
static inline const struct scan_rule *catalog_scan_rules_of(const struct catalog_function *function)
{
	uint16_t first = catalog_first_scan_rules[function - catalog_functions];
	return first ? &catalog_scan_rules[first] : NULL;
}

#endif
