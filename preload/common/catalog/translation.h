/* The other names that libraries have for an operation, an argument or a value. */
#ifndef DIAGTRACE_COMMON_CATALOG_TRANSLATION_H
#define DIAGTRACE_COMMON_CATALOG_TRANSLATION_H

#include <stdint.h>

enum alias_kind {
	ALIAS_OPERATION,
	ALIAS_ARGUMENT,
	ALIAS_VALUE,
	ALIAS_VALUE_PREFIX,
};

/* Each uint32_t is for catalog_text. */
struct catalog_alias {
	uint32_t name;	 /* the common one, which a translation goes through */
	uint32_t others; /* a list of words */
	uint32_t stems;	 /* the operations in which it holds, or 0 for all */
	uint8_t kind;
};

/* Ends with a row that has no name. */
extern const struct catalog_alias catalog_aliases[];

#define FOR_EACH_ALIAS(each, wanted_kind) \
	for (const struct catalog_alias *(each) = catalog_aliases; (each)->name; (each)++) \
		if ((each)->kind == (wanted_kind))

#endif
