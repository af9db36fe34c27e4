#include "skip.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REASON_SIZE 1024

#define FORMAT_REASON(reason, format) \
	do { \
		va_list values; \
		va_start(values, format); \
		(void)vsnprintf(reason, sizeof(reason), format, values); \
		va_end(values); \
	} while (0)

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

/* Prints the reason, which Criterion alone would show only when verbose. `cause` is NULL if the
 * skip is unexpected. */
static __attribute__((noreturn)) void skip(const char *cause, const char *reason)
{
	cr_assert(cause || !is_set("TEST_STRICT"), "TEST_STRICT forbids this skip: %s", reason);
	(void)fprintf(stderr, "skipped %s/%s (%s): %s\n", criterion_current_test->category,
		      criterion_current_test->name, cause ? cause : "not installed", reason);
	cr_skip_test("%s", reason);
	abort();
}

static const char *const cause_names[] = {
	[OTHER_PROCESSOR] = "processor",       [KERNEL_LIMIT] = "kernel",
	[PRIVILEGES] = "privileges",	       [GPU_PRESENT] = "has a GPU",
	[NO_CUDA_TOOLKIT] = "no CUDA toolkit", [SANITIZED_BUILD] = "sanitized build",
};

void skip_as_expected(enum expected_skip cause, const char *format, ...)
{
	char reason[REASON_SIZE];

	FORMAT_REASON(reason, format);
	skip(cause_names[cause], reason);
}

void skip_test(const char *format, ...)
{
	char reason[REASON_SIZE];

	FORMAT_REASON(reason, format);
	skip(NULL, reason);
}

void skip_without_cuda(const char *format, ...)
{
	const char *toolkit = getenv("CUDA_HOME");
	char header[PATH_MAX];
	char reason[REASON_SIZE];

	FORMAT_REASON(reason, format);
	(void)snprintf(header, sizeof(header), "%s/include/cuda.h",
		       toolkit ? toolkit : "/usr/local/cuda");
	skip(access(header, R_OK) == 0 ? NULL : cause_names[NO_CUDA_TOOLKIT], reason);
}

void leave_out_of_quick_tier(void)
{
	if (is_set("TEST_QUICK"))
		cr_skip_test("not in the quick tier");
}
