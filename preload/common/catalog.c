#include "common/catalog.h"

#include <string.h>

#include "common/catalog_tables.h"

#define SLOT_INDEX_MASK 0xffffU
#define WHEEL_PREFIX "scipy_"
#define WHEEL_PREFIX_LENGTH (sizeof(WHEEL_PREFIX) - 1)
#define MAX_SPELLING (CATALOG_MAX_SYMBOL + sizeof("_64_") - 1)

static const struct suffix {
	char text[sizeof("_64_")];
	uint8_t length;
	bool wide_integers;
	bool fortran_only;
} suffixes[] = {
	{"_64_", 4, true, false}, {"64_", 3, true, false}, {"_64", 3, true, false},
	{"_", 1, false, true},	  {"", 0, false, false},
};

/* FNV-1a, as in generate.py. */
static uint32_t hash_of(const char *symbol, size_t length)
{
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)symbol[i]) * 16777619U;
	return hash;
}

const struct catalog_function *catalog_find(const char *symbol, size_t length)
{
	uint32_t hash = hash_of(symbol, length);
	uint32_t mask = catalog_slot_count - 1;

	for (uint32_t i = hash & mask; catalog_slots[i]; i = (i + 1) & mask) {
		if ((catalog_slots[i] ^ hash) & ~SLOT_INDEX_MASK)
			continue;
		const struct catalog_function *function =
			&catalog_functions[(catalog_slots[i] & SLOT_INDEX_MASK) - 1];
		const char *candidate = catalog_text(function->symbol);

		if (strlen(candidate) == length && memcmp(candidate, symbol, length) == 0)
			return function;
	}
	return NULL;
}

/* Fails on a name that has a lower-case letter already. */
static bool copy_in_lower_case(char *copy, const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (name[i] >= 'a' && name[i] <= 'z')
			return false;
		copy[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
	}
	return true;
}

static bool recognise_decorated(const char *name, size_t length, bool has_prefix,
				struct catalog_spelling *spelling)
{
	char lowered[MAX_SPELLING];
	bool was_upper_case = copy_in_lower_case(lowered, name, length);

	if (was_upper_case)
		name = lowered;
	for (size_t i = 0; i < sizeof(suffixes) / sizeof(suffixes[0]); i++) {
		const struct suffix *suffix = &suffixes[i];

		if (length <= suffix->length ||
		    memcmp(name + length - suffix->length, suffix->text, suffix->length) != 0)
			continue;
		const struct catalog_function *function =
			catalog_find(name, length - suffix->length);

		if (!function || !catalog_is_decorated[function->family])
			continue;
		if (function->abi != CATALOG_ABI_FORTRAN &&
		    (was_upper_case || suffix->fortran_only))
			continue;
		*spelling = (struct catalog_spelling){
			.function = function,
			.wide_integers = suffix->wide_integers,
			.bare = !has_prefix && !was_upper_case && suffix->length == 0,
		};
		return true;
	}
	return false;
}

bool catalog_recognise(const char *symbol, struct catalog_spelling *spelling)
{
	bool has_prefix = symbol[0] == WHEEL_PREFIX[0] &&
			  strncmp(symbol, WHEEL_PREFIX, WHEEL_PREFIX_LENGTH) == 0;
	const char *name = has_prefix ? symbol + WHEEL_PREFIX_LENGTH : symbol;

	if (!catalog_is_initial[(unsigned char)name[0]])
		return false;
	if (name[0] == '_' && !(name[1] && catalog_is_third_letter[(unsigned char)name[2]]))
		return false;
	size_t length = strnlen(name, MAX_SPELLING + 1);

	if (length > MAX_SPELLING)
		return false;
	const struct catalog_function *exact = has_prefix ? NULL : catalog_find(name, length);

	if (!exact)
		return recognise_decorated(name, length, has_prefix, spelling);
	*spelling = (struct catalog_spelling){
		.function = exact,
		.bare = exact->abi == CATALOG_ABI_FORTRAN,
	};
	return true;
}
