/* What the tests of the catalog share. */
#ifndef DIAGTRACE_TEST_CATALOG_SUPPORT_H
#define DIAGTRACE_TEST_CATALOG_SUPPORT_H

#include "common/catalog/catalog.h"

/* These two fail the test if it is not there. */
const struct catalog_function *find(const char *symbol);
size_t position(const struct catalog_function *function, const char *name);

/* As the scripts in tests/catalog spell it. */
const char *type_name(uint8_t type, uint16_t enumeration);

bool is_served_by(const struct catalog_family *family, const char *soname);

struct call {
	const struct catalog_function *function;
	double values[CATALOG_MAX_ARGS];
};

/* From text such as "dgemv trans=N m=3". What is not named is unknown. */
__attribute__((format(printf, 1, 2))) struct call call(const char *format, ...);

double flops(struct call made);

#endif
