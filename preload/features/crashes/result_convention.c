#include "features/crashes/result_convention.h"

#include "common/format/crash_facts.h"
#include "record/limits.h"
#include "runtime/critical.h"
#include "runtime/safe_read.h"
#include "writer/definitions.h"

#include <stdio.h>
#include <string.h>

/* A dot product takes n, x, incx, y and incy. A shift puts an array where an increment should be,
 * and the first 32 bits of an array are hardly ever a small number other than 0. */
#define DOT_ARGUMENTS 5
#define FIRST_INCREMENT 2
#define LARGEST_INCREMENT (1 << 20)

struct first_call {
	const struct arg_spec *spec;
	const struct saved_call *saved;
};

static bool is_increment(int32_t value)
{
	return value != 0 && value >= -LARGEST_INCREMENT && value <= LARGEST_INCREMENT;
}

static bool is_complex_dot(const struct catalog_function *function)
{
	return function->abi == CATALOG_ABI_FORTRAN &&
	       catalog_type_is_complex(function->result_type) &&
	       function->arg_count == DOT_ARGUMENTS;
}

/* Under either convention this register points to something that the caller passed. */
static bool fits_library(const struct first_call *call)
{
	uintptr_t address = call->saved->integer[FIRST_INCREMENT + call->spec->result.indirect];
	int32_t increment = 0;
	if (address >= LOWEST_ADDRESS)
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		memcpy(&increment, (const void *)address, sizeof increment);
	return is_increment(increment);
}

static void note_shifted_arguments(const struct first_call *call)
{
	const struct catalog_function *function = call->spec->function;
	const uint64_t *registers = call->saved->integer + !call->spec->result.indirect;
	char text[128];
	size_t length = 0;
	for (unsigned i = 0; i < DOT_ARGUMENTS; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		int32_t value = 0;
		if (arg->type != CATALOG_INT)
			continue;
		if (!read_safely(&value, registers[i], sizeof value) ||
		    (i < FIRST_INCREMENT ? value <= 0 : !is_increment(value)))
			return;
		length += (size_t)snprintf(text + length, sizeof text - length, "%s%s=%d",
					   length ? " " : "", catalog_text(arg->name), value);
	}
	define_late_fact(SHIFTED_ARGUMENTS, catalog_text(function->name), FACT_TEXT, text);
}

static void examine(void *context)
{
	const struct first_call *call = context;
	if (call->spec->result.indirect)
		define_late_fact(HIDDEN_RESULTS, catalog_text(call->spec->function->name),
				 FACT_TEXT, call->spec->module->soname);
	if (!fits_library(call))
		note_shifted_arguments(call);
}

void check_result_convention(const struct arg_spec *spec, const struct saved_call *saved)
{
	if (is_complex_dot(spec->function) && spec->module->results != RESULTS_COMPLEX_UNKNOWN)
		critical_run(examine, &(struct first_call){spec, saved});
}
