#include "bench/verify/verify.h"

#include "bench/verify/comparison.h"
#include "bench/verify/reference.h"
#include "bench/verify/residual.h"

#include <stdarg.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void say(struct verdict *verdict, const char *format,
						      ...)
{
	size_t length = strlen(verdict->text);
	if (length > 0)
		snprintf(verdict->text + length, sizeof verdict->text - length, "; ");
	length = strlen(verdict->text);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(verdict->text + length, sizeof verdict->text - length, format, arguments);
	va_end(arguments);
}

static void report(struct verdict *verdict, const struct assessment *assessment, const char *method)
{
	bool is_wrong = assessment_is_wrong(assessment);
	if (*assessment->checked)
		say(verdict, "%s %s, error %.1e, tolerance %.1e",
		    is_wrong ? assessment->worst : assessment->checked + 1, method,
		    assessment->error, assessment->tolerance);
	if (*assessment->obstacle.text)
		say(verdict, "%s", assessment->obstacle.text);
}

/* A call passes only if every check that the catalog has for it could be made. */
void verify_call(const struct job *job, const struct replay *replay, struct verdict *verdict)
{
	static struct plain_call plain;
	static struct member member;
	const struct routine *routine = replay->call->draft.function->routine;
	struct assessment residual = {0};
	struct assessment compared = {0};
	*verdict = (struct verdict){.kind = VERDICT_NOT_VERIFIED};
	if (plain_call_of(replay, &plain, &compared.obstacle)) {
		for (size_t i = 0; i < plain.members; i++) {
			take_member(&plain, i, &member);
			check_residuals(&member.call, &residual);
		}
		if (has_comparable_results(function_of(&plain.call)))
			check_against_reference(job, &plain, &compared);
	}
	report(verdict, &residual, "by residual");
	report(verdict, &compared, "against the reference");
	if (assessment_is_wrong(&residual) || assessment_is_wrong(&compared))
		verdict->kind = VERDICT_WRONG;
	else if (!*verdict->text)
		say(verdict, "the catalog has no check for this call of %s", routine->name);
	else if (!*residual.obstacle.text && !*compared.obstacle.text)
		verdict->kind = VERDICT_PASSED;
}
