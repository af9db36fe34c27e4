#include "bench/cli/outcome_text.h"

#include "common/base/safe_text.h"
#include "common/call/call_text.h"

const char *state_name(const struct outcome *outcome)
{
	static const char *const names[] = {
		[JOB_WAITING] = "-",	   [JOB_RAN] = "ran",	      [JOB_FAILED] = "failed",
		[JOB_REFUSED] = "refused", [JOB_CRASHED] = "crashed", [JOB_TIMED_OUT] = "failed",
	};
	return names[outcome->state];
}

const char *verdict_name(const struct verdict *verdict)
{
	static const char *const names[] = {[VERDICT_NOT_VERIFIED] = "not verified",
					    [VERDICT_PASSED] = "passed",
					    [VERDICT_WRONG] = "wrong"};
	return names[verdict->kind];
}

void print_values(FILE *out, const char *separator, const struct routine *routine,
		  const uint64_t *words, bool outputs, uint64_t inputs)
{
	FOR_EACH_FIELD(field, routine) {
		struct short_text buffer;
		if (!is_chosen(field, outputs, inputs))
			continue;
		struct value value = field_value(routine, field, words);
		if (value.kind == VALUE_UNKNOWN)
			continue;
		fprintf(out, "%s%s=", separator, field->name);
		print_plain(out, value_text(&value, &buffer));
		separator = " ";
	}
}

void print_inputs(FILE *out, const struct routine *routine, const uint64_t *inputs, uint64_t chosen)
{
	print_values(out, " ", routine, inputs, false, chosen);
}

void print_libraries_used(FILE *out, const struct outcome *outcome)
{
	print_plain(out, outcome->served_by);
	if (outcome->is_fallback)
		fputs(" (the system's, since --lib has no such routine)", out);
	if (outcome->blas && outcome->blas != outcome->served_by) {
		fputs(" over the BLAS of ", out);
		print_plain(out, outcome->blas);
	}
}
