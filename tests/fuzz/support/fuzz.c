#include "fuzz.h"

#include "common/allocate.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The sanitizers keep a copy of stderr when libFuzzer closes it. */
void __sanitizer_report_error_summary(const char *text); // NOLINT(*-reserved-identifier,cert-dcl*)

void fuzz_fail(const char *promise, const char *text)
{
	__sanitizer_report_error_summary(format_text("not true that %s: %s", promise, text));
	abort();
}

char *fuzz_file(const void *data, size_t size)
{
	static int descriptor;
	static char *path;
	if (!path) {
		descriptor = memfd_create("input", 0);
		path = format_text("/proc/self/fd/%d", descriptor);
	}
	if (pwrite(descriptor, data, size, 0) != (ssize_t)size ||
	    ftruncate(descriptor, (off_t)size) != 0)
		fuzz_fail("the input can be written", path);
	return path;
}
