#include "common/catalog/catalog.h"

#include <limits.h>
#include <string.h>

#include "common/base/count.h"
#include "common/catalog/tables.h"

#define SLOT_INDEX_MASK 0xffffU
#define CACHE_LINE 64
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

/* FNV-1a, as in lookup.py. */
#define EMPTY_HASH 2166136261U

static uint32_t hash_further(uint32_t hash, char letter)
{
	return (hash ^ (unsigned char)letter) * 16777619U;
}

static const struct catalog_function *find_hashed(const char *symbol, size_t length, uint32_t hash)
{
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

const struct catalog_function *catalog_find(const char *symbol, size_t length)
{
	uint32_t hash = EMPTY_HASH;

	for (size_t i = 0; i < length; i++)
		hash = hash_further(hash, symbol[i]);
	return find_hashed(symbol, length, hash);
}

const struct catalog_family *catalog_find_family(const char *name)
{
	for (uint32_t i = 0; i < catalog_family_count; i++)
		if (strcmp(catalog_text(catalog_families[i].name), name) == 0)
			return &catalog_families[i];
	return NULL;
}

enum catalog_interface catalog_interface_of(const char *family)
{
	const struct catalog_family *found = catalog_find_family(family);
	return found ? found->interface : INTERFACE_OTHER;
}

/* Every function that a process loads is looked up, with and without each suffix, so a name is
 * hashed only once. */
struct hashed_name {
	const char *text;
	size_t length;
	uint32_t hashes[MAX_SPELLING + 1]; /* element N is the hash of the first N letters */
};

/* Fails on a name that is too long to be a spelling. */
static bool hash_name(struct hashed_name *name, const char *text)
{
	uint32_t hash = EMPTY_HASH;
	size_t length = 0;

	name->hashes[0] = hash;
	for (; text[length]; length++) {
		if (length == MAX_SPELLING)
			return false;
		hash = hash_further(hash, text[length]);
		name->hashes[length + 1] = hash;
	}
	name->text = text;
	name->length = length;
	return true;
}

static const struct catalog_function *find_start(const struct hashed_name *name, size_t length)
{
	return find_hashed(name->text, length, name->hashes[length]);
}

/* Fails on a name that has a lower-case letter already. */
static bool copy_in_lower_case(char *copy, const char *name)
{
	for (; *name; name++) {
		if (*name >= 'a' && *name <= 'z')
			return false;
		*copy++ = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
	}
	*copy = '\0';
	return true;
}

static bool has_suffix(const struct hashed_name *name, const struct suffix *suffix)
{
	if (name->length <= suffix->length)
		return false;
	for (size_t i = 1; i <= suffix->length; i++)
		if (name->text[name->length - i] != suffix->text[suffix->length - i])
			return false;
	return true;
}

static bool recognise_decorated(const struct hashed_name *name, bool was_upper_case,
				struct catalog_spelling *spelling)
{
	for (size_t i = 0; i < COUNT(suffixes); i++) {
		const struct suffix *suffix = &suffixes[i];
		const struct catalog_function *function =
			has_suffix(name, suffix) ? find_start(name, name->length - suffix->length)
						 : NULL;

		if (!function || !catalog_is_decorated[function->family])
			continue;
		if (function->abi != CATALOG_ABI_FORTRAN &&
		    (was_upper_case || suffix->fortran_only))
			continue;
		*spelling = (struct catalog_spelling){
			.function = function,
			.wide_integers = suffix->wide_integers,
		};
		return true;
	}
	return false;
}

static bool has_known_start(const char *text)
{
	for (unsigned i = 1; i < CHAR_BIT && text[i]; i++)
		if (!(catalog_letter_positions[(unsigned char)text[i]] >> i & 1))
			return false;
	return true;
}

bool catalog_recognise(const char *symbol, struct catalog_spelling *spelling)
{
	bool has_prefix = symbol[0] == WHEEL_PREFIX[0] && symbol[1] == WHEEL_PREFIX[1] &&
			  strncmp(symbol, WHEEL_PREFIX, WHEEL_PREFIX_LENGTH) == 0;
	const char *text = has_prefix ? symbol + WHEEL_PREFIX_LENGTH : symbol;
	struct hashed_name name;

	if (!catalog_is_initial[(unsigned char)text[0]] ||
	    (text[0] == '_' && !has_known_start(text)) || !hash_name(&name, text))
		return false;
	const struct catalog_function *exact = has_prefix ? NULL : find_start(&name, name.length);

	if (exact) {
		*spelling = (struct catalog_spelling){
			.function = exact,
			.bare = exact->abi == CATALOG_ABI_FORTRAN,
		};
		return true;
	}
	char lowered[MAX_SPELLING + 1];
	bool was_upper_case = copy_in_lower_case(lowered, text) && hash_name(&name, lowered);

	return recognise_decorated(&name, was_upper_case, spelling);
}

/* Reading a whole table in order is far faster than missing the cache on its lines at random. */
static void bring_into_cache(const void *table, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE)
		(void)((const volatile char *)table)[at];
}

void catalog_warm_up(void)
{
	bring_into_cache(catalog_slots, catalog_slot_count * sizeof *catalog_slots);
	bring_into_cache(catalog_spelling_filter, sizeof catalog_spelling_filter);
}
