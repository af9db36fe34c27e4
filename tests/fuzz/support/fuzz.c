#include "fuzz.h"

#include "common/base/allocate.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The sanitizers keep a copy of stderr when libFuzzer closes it. */
void __sanitizer_report_error_summary(const char *text); // NOLINT(*-reserved-identifier,cert-dcl*)

void fuzz_fail(const char *promise, const char *text)
{
	__sanitizer_report_error_summary(format_text("not true that %s: %s", promise, text));
	abort();
}

void fuzz_check_output(char *text, const char *allowed_controls, bool is_json)
{
	for (const char *c = text; *c; c++)
		if ((uint8_t)*c < ' ' && !strchr(allowed_controls, *c))
			fuzz_fail("output has no control character", c);
	for (const char *next = text; is_json && next[strspn(next, "\n")];) {
		cJSON *value = cJSON_ParseWithOpts(next, &next, false);
		if (!value)
			fuzz_fail("JSON parses", next);
		cJSON_Delete(value);
	}
	free(text);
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
