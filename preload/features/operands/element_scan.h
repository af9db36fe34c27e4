/* Looking for NaN and Inf in the part of an array that a rule of the catalog describes. Elements
 * are only ever loaded as integers, but the rule's expressions compute with doubles. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_ELEMENT_SCAN_H
#define DIAGTRACE_FEATURES_OPERANDS_ELEMENT_SCAN_H

#include "common/call/call.h"
#include "common/catalog/scan_rules.h"

/* A scan gives a set of these. */
enum {
	FOUND_INF = 1,
	FOUND_NAN = 2,
	FOUND_UNKNOWN = 4, /* it could not look */
};

unsigned scan_f32_bits(uint32_t bits);
unsigned scan_f64_bits(uint64_t bits);

/* The call's arguments must be legal. `numbers` are as catalog_evaluate takes them. `place` is
 * set to the first NaN, or failing that to the first Inf. */
unsigned scan_array(const struct catalog_function *function, const struct scan_rule *rule,
		    const double *numbers, const char *array, struct nan_place *place);

#endif
