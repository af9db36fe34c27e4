#include "bench/base/rejection.h"

#include <ctype.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rejection last_rejection;

/* A C caller may not pass Fortran's hidden length, so the name also ends at a zero or a space. */
static void note(const char *name, size_t length, int position)
{
	size_t i = 0;
	for (; i < length && i + 1 < sizeof last_rejection.routine && isgraph((uint8_t)name[i]);
	     i++)
		last_rejection.routine[i] = (char)tolower((uint8_t)name[i]);
	last_rejection.routine[i] = '\0';
	last_rejection.position = position < 0 ? -position : position;
}

/* On a little-endian machine, a 64-bit position can be read as an int, so one function serves both
 * integer widths. */
void xerbla_(const char *name, const int *position, unsigned length)
{
	note(name, length, *position);
}

#define SAME_AS_XERBLA(name) \
	void name(const char *, const int *, unsigned) __attribute__((alias("xerbla_")))
SAME_AS_XERBLA(xerbla);
SAME_AS_XERBLA(xerbla_64_);
SAME_AS_XERBLA(scipy_xerbla_);
SAME_AS_XERBLA(scipy_xerbla_64_);

union name_or_position {
	const char *name;
	int position;
};

/* Netlib's cblas_xerbla takes the position first, and MKL's takes the name first. */
void cblas_xerbla(union name_or_position first, union name_or_position second)
{
	const int last_position = 1024;
	if (first.position >= -last_position && first.position <= last_position)
		note(second.name, SIZE_MAX, first.position);
	else
		note(first.name, SIZE_MAX, second.position);
}

#define SAME_AS_CBLAS_XERBLA(name) \
	void name(union name_or_position, union name_or_position) \
		__attribute__((alias("cblas_xerbla")))
SAME_AS_CBLAS_XERBLA(cblas_xerbla64_);
SAME_AS_CBLAS_XERBLA(scipy_cblas_xerbla);
SAME_AS_CBLAS_XERBLA(scipy_cblas_xerbla64_);

static ssize_t scan_for_rejection(void *cookie, const char *bytes, size_t size)
{
	static const char before_name[] = "On entry to ";
	static const char before_position[] = " parameter number ";
	char line[160];
	(void)cookie;
	snprintf(line, sizeof line, "%.*s", (int)(size < sizeof line ? size : sizeof line), bytes);
	const char *name = strstr(line, before_name);
	const char *position = name ? strstr(name, before_position) : NULL;
	if (!position)
		return write(STDERR_FILENO, bytes, size);
	note(name + strlen(before_name), SIZE_MAX,
	     (int)strtol(position + strlen(before_position), NULL, 10));
	return (ssize_t)size;
}

void divert_library_output(void)
{
	FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = scan_for_rejection});
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (stream && setvbuf(stream, NULL, _IOLBF, BUFSIZ) == 0)
		stdout = stream;
}
