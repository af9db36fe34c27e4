#include "common/allocate.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *checked(void *allocation)
{
	if (!allocation) {
		fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
		exit(2);
	}
	return allocation;
}

void *allocate(size_t size)
{
	return checked(calloc(1, size ? size : 1));
}

/* The capacity is implied: the count, rounded up to a power of two. */
void *grow_array(void *array, size_t count, size_t element_size)
{
	if (count & (count - 1))
		return array;
	return checked(reallocarray(array, count ? 2 * count : 1, element_size));
}

void deallocate(void *allocation)
{
	free(allocation);
}

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	qsort(array, count, size, compare);
}

char *format_text(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : text);
}
