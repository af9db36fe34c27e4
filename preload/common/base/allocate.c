#include "common/base/allocate.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *heap_allocate(size_t size)
{
	return calloc(1, size ? size : 1);
}

static void *heap_enlarge(void *allocation, size_t old_size, size_t size)
{
	(void)old_size;
	return realloc(allocation, size);
}

static __attribute__((noreturn)) void heap_run_out(void)
{
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	exit(2);
}

static struct allocator allocator = {heap_allocate, heap_enlarge, free, qsort, heap_run_out};

void allocator_use(const struct allocator *chosen)
{
	allocator = *chosen;
}

void *checked(void *allocation)
{
	if (!allocation)
		allocator.run_out();
	return allocation;
}

void *allocate(size_t size)
{
	return checked(allocator.allocate(size));
}

/* The capacity is implied: the count, rounded up to a power of two. */
void *grow_array(void *array, size_t count, size_t element_size)
{
	if (count & (count - 1))
		return array;
	size_t size;
	if (__builtin_mul_overflow(count ? 2 * count : 1, element_size, &size))
		allocator.run_out();
	return checked(allocator.enlarge(array, count * element_size, size));
}

void deallocate(void *allocation)
{
	allocator.release(allocation);
}

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	allocator.sort(array, count, size, compare);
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
