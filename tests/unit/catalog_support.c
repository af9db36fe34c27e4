#include "catalog_support.h"

#include <criterion/criterion.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct catalog_function *find(const char *symbol)
{
	const struct catalog_function *function = catalog_find(symbol, strlen(symbol));

	cr_assert_not_null(function, "%s", symbol);
	return function;
}

size_t position(const struct catalog_function *function, const char *name)
{
	for (size_t i = 0; i < function->arg_count; i++)
		if (strcmp(catalog_text(catalog_args_of(function)[i].name), name) == 0)
			return i;
	cr_assert_fail("%s has no %s", catalog_text(function->symbol), name);
	return 0;
}

const char *type_name(uint8_t type, uint16_t enumeration)
{
	static const char *const names[] = {
		[CATALOG_VOID] = "void",       [CATALOG_INT] = "int",
		[CATALOG_I32] = "i32",	       [CATALOG_I64] = "i64",
		[CATALOG_U8] = "u8",	       [CATALOG_U16] = "u16",
		[CATALOG_U32] = "u32",	       [CATALOG_U64] = "u64",
		[CATALOG_CHAR] = "char",       [CATALOG_STRING] = "string",
		[CATALOG_F32] = "f32",	       [CATALOG_F64] = "f64",
		[CATALOG_C32] = "c32",	       [CATALOG_C64] = "c64",
		[CATALOG_POINTER] = "pointer", [CATALOG_ADDRESS] = "address",
		[CATALOG_HANDLE] = "handle",   [CATALOG_HANDLE32] = "handle32",
		[CATALOG_STRUCT] = "struct",   [CATALOG_SCALAR] = "scalar",
		[CATALOG_I8] = "i8",	       [CATALOG_I16] = "i16",
		[CATALOG_F16] = "f16",	       [CATALOG_BF16] = "bf16",
		[CATALOG_E5M2] = "e5m2",       [CATALOG_E4M3] = "e4m3",
		[CATALOG_LIST] = "list",
	};

	return type == CATALOG_ENUM ? catalog_text(catalog_enumerations[enumeration].name)
				    : names[type];
}

bool is_served_by(const struct catalog_family *family, const char *soname)
{
	char *copy = strdup(catalog_text(family->sonames));
	bool found = false;

	for (char *rest = copy; rest && !found;)
		found = fnmatch(strsep(&rest, " "), soname, 0) == 0;
	free(copy);
	return found;
}

struct call call(const char *format, ...)
{
	struct call made;
	char text[200];
	char *rest = text;
	va_list numbers;

	va_start(numbers, format);
	vsnprintf(text, sizeof(text), format, numbers);
	va_end(numbers);
	made.function = find(strsep(&rest, " "));
	for (size_t i = 0; i < CATALOG_MAX_ARGS; i++)
		made.values[i] = NAN;
	while (rest) {
		char *value = strsep(&rest, " ");
		const char *name = strsep(&value, "=");

		made.values[position(made.function, name)] =
			value[0] >= 'A' ? value[0] : strtod(value, NULL);
	}
	return made;
}

double flops(struct call made)
{
	return catalog_evaluate(made.function->flops, made.values);
}
