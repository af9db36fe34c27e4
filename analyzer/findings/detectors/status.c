/* Calls that returned a failure or were given an illegal argument, and what a status means. */
#include "common/base/allocate.h"
#include "common/base/hash.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"
#include "common/catalog/replay_rules.h"
#include "findings/capture_advice.h"
#include "findings/causes.h"
#include "findings/detector.h"
#include "findings/nan_scalars.h"
#include "findings/nan_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_NAME 63
#define PLACEHOLDER "INFO"
/* ScaLAPACK blames element E of argument N, which is a descriptor, as argument 100*N + E. */
#define ELEMENTS_PER_ARGUMENT 100
#define LAPACKE_NO_WORKSPACE (-1010)
#define LAPACKE_NO_TRANSPOSE (-1011)

static const struct finding_kind error_status = {.id = "error-status", .severity = SEVERITY_ERROR};

/* What an error handler, such as xerbla, was told about an illegal argument. Calls arrive before
 * their callers, so this is kept until the call that is to blame arrives. */
struct complaint {
	const struct call *culprit;
	const struct catalog_function *rejecter; /* that called the handler; NULL if unknown */
	const char *rejecter_name;
	int64_t position;  /* of the argument, from 1 */
	bool has_reported; /* since the program's current call began */
	bool is_from_nan;  /* a nested call rejected a NaN, so the program's call is the culprit */
};

struct status_state {
	struct complaint complaint;
	struct nan_scalars scalars;
};

static bool is_error_handler(const struct call *call)
{
	return catalog_is_error_handler(call->function->routine->catalog);
}

static const struct catalog_rule *rule_for(const struct call *call, enum catalog_rule_kind kind,
					   int64_t status)
{
	const struct routine *routine = call->function->routine;
	if (!routine->catalog)
		return NULL;
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(routine, call->inputs, numbers);
	numbers[CATALOG_INDEX_SLOT] = (double)status;
	for (const struct catalog_rule *rule = catalog_rules_of(routine->catalog); rule->kind;
	     rule++) {
		double holds = rule->kind == kind ? catalog_evaluate(rule->first, numbers) : 0;
		if (!isnan(holds) && holds != 0)
			return rule;
	}
	return NULL;
}

/* Fortran gives the name in upper case, padded with blanks. */
static void read_rejecter(struct complaint *complaint, const char *given)
{
	char name[LONGEST_NAME + 1];
	size_t length = strcspn(given, " ");
	length = length < LONGEST_NAME ? length : LONGEST_NAME;
	complaint->rejecter = catalog_find(given, length);
	for (size_t i = 0; i < length; i++)
		name[i] = (char)(complaint->rejecter ? given[i] : tolower((unsigned char)given[i]));
	name[length] = '\0';
	complaint->rejecter = catalog_find(name, length);
	complaint->rejecter_name = intern_text(name);
}

/* If dgemm rejects an argument that cblas_dgemm passed on, the wrapper is blamed, since that is the
 * call that the user wrote. One handler may call another, and only the outermost counts. */
static void note_complaint(struct complaint *complaint, const struct call *handler)
{
	const struct call *caller = handler->caller;
	if (complaint->culprit || (caller && is_error_handler(caller)))
		return;
	const struct call *culprit = call_is_outermost(handler) || !caller ? handler : caller;
	const char *name = NULL;
	FOR_EACH_FIELD(field, handler->function->routine) {
		struct value value = call_value(handler, field);
		if (value.kind == VALUE_TEXT && !name)
			name = value.text;
		else if (value.kind == VALUE_SIGNED)
			complaint->position = value.integer;
	}
	read_rejecter(complaint, name && *name ? name : culprit->function->routine->name);
	while (culprit->caller && is_library_call(culprit->caller) &&
	       strstr(culprit->caller->function->routine->name, complaint->rejecter_name))
		culprit = culprit->caller;
	complaint->culprit = culprit;
}

static const struct catalog_arg *argument_at(const struct catalog_function *function,
					     uint64_t position)
{
	return function && position >= 1 && position <= function->arg_count
		       ? &catalog_args_of(function)[position - 1]
		       : NULL;
}

static void print_argument(FILE *out, const struct call *call,
			   const struct catalog_function *function, int64_t signed_position)
{
	const struct routine *routine = call->function->routine;
	uint64_t position =
		signed_position < 0 ? -(uint64_t)signed_position : (uint64_t)signed_position;
	const struct catalog_arg *array = argument_at(function, position / ELEMENTS_PER_ARGUMENT);
	if (array && array->passing == CATALOG_ARRAY && array->type == CATALOG_INT) {
		fprintf(out, "element %" PRIu64 " of ", position % ELEMENTS_PER_ARGUMENT);
		position /= ELEMENTS_PER_ARGUMENT;
	}
	const struct catalog_arg *arg = argument_at(function, position);
	fprintf(out, "argument %" PRIu64, position);
	if (!arg)
		return;
	fprintf(out, " (%s", catalog_text(arg->name));
	FOR_EACH_FIELD(field, routine) {
		if (function != routine->catalog || field->role != FIELD_INPUT ||
		    field->catalog_arg + 1U != position)
			continue;
		struct short_text buffer;
		struct value value = call_value(call, field);
		fprintf(out, " = %s", value_text(&value, &buffer));
	}
	fputc(')', out);
}

static void print_complaint(FILE *out, const struct complaint *complaint, const struct call *call)
{
	const struct routine *routine = call->function->routine;
	fputs("was stopped by an illegal value in ", out);
	print_argument(out, call, complaint->rejecter, complaint->position);
	if (strcmp(routine->name, complaint->rejecter_name) == 0)
		return;
	fprintf(out, " of %s", complaint->rejecter_name);
	FOR_EACH_FIELD(field, routine) {
		struct value value = call_value(call, field);
		if (field->type == FIELD_ENUM && value.text && strstr(value.text, "RowMajor"))
			fputs("; a row-major call reaches that with rows and columns exchanged, "
			      "and perhaps its operands too",
			      out);
	}
}

static void print_negative_info(FILE *out, const struct call *call, int64_t info, bool knows_cause)
{
	const struct catalog_function *function = call->function->routine->catalog;
	fprintf(out, "gave info = %" PRId64 ": ", info);
	if (info == LAPACKE_NO_WORKSPACE || info == LAPACKE_NO_TRANSPOSE) {
		fputs("it could not allocate memory", out);
		return;
	}
	print_argument(out, call, function, info);
	const struct catalog_arg *arg = argument_at(function, -(uint64_t)info);
	fputs(!knows_cause && arg && arg->passing == CATALOG_ARRAY && arg->type != CATALOG_INT
		      ? " is illegal, which for an array usually means that it holds a NaN"
		      : " has an illegal value",
	      out);
}

static void print_positive_info(FILE *out, const struct call *call, int64_t info)
{
	const struct catalog_rule *rule = rule_for(call, RULE_MEANS, info);
	const char *meaning = rule ? catalog_text(rule->second)
				   : "it could not do all its work; its documentation says why";
	const char *place = strstr(meaning, PLACEHOLDER);
	fprintf(out, "gave info = %" PRId64 ": ", info);
	if (place)
		fprintf(out, "%.*s%" PRId64, (int)(place - meaning), meaning, info);
	fputs(place ? place + strlen(PLACEHOLDER) : meaning, out);
}

static bool only_warns(const struct call *call, struct value status)
{
	const struct routine *routine = call->function->routine;
	if (routine->status_kind == STATUS_INFO || routine->status_kind == STATUS_SIGNED)
		return status.integer > 0;
	return routine->warning && call_verdict(call) == routine->warning;
}

static void print_code(FILE *out, const struct call *call, struct value status)
{
	struct short_text buffer;
	const char *text = status.kind == VALUE_ADDRESS ? "NULL" : value_text(&status, &buffer);
	if (only_warns(call, status))
		fprintf(out, "gave %s = %s", call_verdict(call)->name, text);
	else if (call->function->routine->status_kind == STATUS_SUCCESS)
		fprintf(out, "failed and returned %s", text);
	else
		fprintf(out, "failed with status %s", text);
	const struct catalog_rule *rule = rule_for(call, RULE_MEANS, status.integer);
	if (rule)
		fprintf(out, ": %s", catalog_text(rule->second));
}

/* The argument that the call, or one inside it, found illegal; or NULL. */
static const struct catalog_arg *rejected_argument(const struct complaint *complaint,
						   const struct call *call, struct value status)
{
	const struct routine *routine = call->function->routine;
	if (call == complaint->culprit && complaint->is_from_nan)
		return argument_at(complaint->rejecter, (uint64_t)complaint->position);
	if (routine->status_kind == STATUS_INFO && status.integer < 0)
		return argument_at(routine->catalog, -(uint64_t)status.integer);
	return call == complaint->culprit
		       ? argument_at(complaint->rejecter, (uint64_t)complaint->position)
		       : NULL;
}

static bool is_floating(const struct catalog_arg *arg)
{
	return arg && (arg->type == CATALOG_F32 || arg->type == CATALOG_F64 ||
		       catalog_type_is_complex(arg->type));
}

/* A NaN in a right-hand side does not make a matrix singular. So unless the argument was rejected,
 * only the first array counts. */
static bool failed_on_handed_nan(const struct call *call, const struct catalog_arg *rejected)
{
	const struct catalog_function *function = call->function->routine->catalog;
	if (call->nan.state != NAN_HANDED || !function)
		return false;
	if (rejected)
		return true;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (arg->passing == CATALOG_ARRAY && is_floating(arg))
			return strcmp(catalog_text(arg->name), call->nan.argument) == 0;
	}
	return false;
}

static void print_cause(FILE *out, const struct call *call, bool was_handed,
			const struct nan_sighting *sighting)
{
	fputs(NAN_IS_THE_CAUSE, out);
	if (was_handed) {
		fputs("the ", out);
		print_nan(out, call);
		return;
	}
	fprintf(out, "%s in its data: ", sighting->is_infinite ? "an Inf" : "a NaN");
	print_nan_sighting(out, sighting);
}

static void print_failure(FILE *out, const struct complaint *complaint, const struct call *call,
			  struct value status, bool is_complaint, bool knows_cause)
{
	const struct routine *routine = call->function->routine;
	fprintf(out, "%s ", routine->name);
	if (is_complaint)
		print_complaint(out, complaint, call);
	else if (routine->status_kind != STATUS_INFO)
		print_code(out, call, status);
	else if (status.integer > 0)
		print_positive_info(out, call, status.integer);
	else
		print_negative_info(out, call, status.integer, knows_cause);
}

/* There is one finding for each function, call site and status. All positive values of info share
 * one, because such a value is often a row number that differs from call to call. */
static void report(struct status_state *state, const struct detector_context *context,
		   const struct call *call, struct value status)
{
	const struct complaint *complaint = &state->complaint;
	const struct routine *routine = call->function->routine;
	bool is_info = routine->status_kind == STATUS_INFO;
	bool is_complaint = call == complaint->culprit && !(is_info && status.integer < 0);
	bool is_warning = !is_complaint && only_warns(call, status);
	const struct catalog_arg *rejected = rejected_argument(complaint, call, status);
	bool is_about_data = (is_warning && is_info) || is_floating(rejected);
	const struct nan_sighting *sighting = nan_scalars_seen_in(&state->scalars, call);
	bool was_handed = is_about_data && failed_on_handed_nan(call, rejected);
	bool blames_nan =
		was_handed || (is_about_data && sighting && call->nan.state != NAN_HANDED);
	state->scalars.is_explained |= blames_nan;
	if (blames_nan && is_complaint && call->thread->process->fate == PROCESS_EXITED)
		explain_death(context->list, call);

	uint64_t group = hash_word(hash_word(blames_nan, (uintptr_t)routine->name),
				   (uintptr_t)call->site_object);
	group = hash_word(hash_word(group, call->site_offset),
			  is_complaint ? complaint->position
				       : (is_warning && is_info ? 0 : status.integer));
	struct finding *finding = finding_repeat(context->list, &error_status, group, call);
	if (!finding)
		return;

	struct memstream message;
	FILE *out = memstream_open(&message);
	print_failure(out, complaint, call, status, is_complaint, blames_nan);
	if (blames_nan)
		print_cause(out, call, was_handed, sighting);
	finding->severity = is_warning ? SEVERITY_WARNING : error_status.severity;
	finding->message = memstream_close(&message);
	finding->is_numbered = true;
	free(finding->fix);
	finding->fix = NULL;
	if (blames_nan)
		finding->fix = capture_advice(context->inputs, call, "nan,errors");
	else if (is_warning || (is_about_data && rejected->passing == CATALOG_ARRAY))
		finding->fix = capture_advice(context->inputs, call,
					      call_failed(call) ? "errors" : routine->name);
}

/* LAPACKE's helper functions return true or false, so their positive results are not failures. */
static bool is_failure(const struct call *call, int64_t status)
{
	const struct routine *routine = call->function->routine;
	bool is_helper = routine->catalog && routine->status_kind == STATUS_INFO &&
			 (routine->catalog->flags & CATALOG_OFF_BY_DEFAULT) && status > 0;
	return call_failed(call) && !is_helper && !rule_for(call, RULE_TOLERATE, status);
}

/* When a routine deep inside LAPACK rejects a NaN, the user needs to hear of their own call. */
static void blame_programs_call_for_nan(struct status_state *state, const struct call *call)
{
	struct complaint *complaint = &state->complaint;
	const struct call *outermost = outermost_call_of(call);
	if (outermost == call || outermost->function->routine->is_proxy ||
	    !is_floating(argument_at(complaint->rejecter, (uint64_t)complaint->position)) ||
	    (!nan_scalars_seen_in(&state->scalars, outermost) &&
	     outermost->nan.state != NAN_HANDED))
		return;
	complaint->culprit = outermost;
	complaint->is_from_nan = true;
}

/* The status of an inner call is ignored: the library that made the call may well handle it. */
static void judge_status(struct status_state *state, const struct detector_context *context,
			 const struct call *call)
{
	struct complaint *complaint = &state->complaint;
	const struct field *field = call->function->routine->status;
	if (is_error_handler(call))
		note_complaint(complaint, call);
	if (!field && !complaint->culprit && !complaint->has_reported)
		return;
	struct value status = field ? call_value(call, call_verdict(call)) : (struct value){0};
	bool is_own = call_is_outermost(call);
	if (call == complaint->culprit)
		blame_programs_call_for_nan(state, call);
	if (call == complaint->culprit) {
		report(state, context, call, status);
		*complaint = (struct complaint){.has_reported = true};
	} else if (is_own && !(complaint->has_reported && status.integer < 0) &&
		   is_failure(call, status.integer)) {
		report(state, context, call, status);
	}
	complaint->has_reported &= !is_own;
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	struct status_state *status = state;
	nan_scalars_add(&status->scalars, call);
	judge_status(status, context, call);
}

static void finish(void *state, const struct detector_context *context)
{
	const struct status_state *status = state;
	nan_scalars_report(&status->scalars, context);
}

const struct detector status_detector = {
	.kinds = {&error_status, &nan_scalar},
	.state_size = sizeof(struct status_state),
	.call_classes = TRACED_CALLS | LOGGED_CALLS,
	.add_call = add_call,
	.finish = finish,
};
