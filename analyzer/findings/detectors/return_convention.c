/* A caller and a library that disagree on how a Fortran function returns a complex number. */
#include "common/base/allocate.h"
#include "common/base/prefix.h"
#include "common/format/crash_facts.h"
#include "findings/causes.h"
#include "findings/detector.h"
#include "findings/mkl_layers.h"
#include "model/facts.h"

#include <stdlib.h>

#define LARGEST_INCREMENT (1 << 20)
#define BY_POINTER "through a hidden first argument"
#define IN_REGISTERS "in registers"

static const struct finding_kind return_convention = {.id = "return-convention",
						      .severity = SEVERITY_ERROR,
						      .cannot_be_repeated = true,
						      .has_misread_arguments = true};

/* What the preload noted of the function that was last seen. */
struct noted {
	const struct process *process;
	const char *name;
	const struct fact *hidden_result;
	const struct fact *shifted_arguments;
};

/* Shifted arguments put an array where an increment should be. */
static bool has_odd_increment(const struct call *call)
{
	bool is_odd = false;
	FOR_EACH_FIELD(field, call->function->routine) {
		int64_t value = call_value(call, field).integer;
		is_odd |= has_prefix(field->name, "inc") &&
			  (value == 0 || value > LARGEST_INCREMENT || value < -LARGEST_INCREMENT);
	}
	return is_odd;
}

static bool died_in(const struct call *call)
{
	return call->ending == ENDED_UNFINISHED && call->thread->process->fate == PROCESS_VANISHED;
}

static void advise(struct finding *finding, const struct call *call, bool library_hides)
{
	struct mkl_layer layer;
	free(finding->fix);
	finding->setting = NULL;
	if (mkl_layer_of(call, &layer))
		advise_mkl_layer(finding, call, (struct mkl_layer){library_hides, layer.is_wide},
				 "");
	else
		finding->fix = format_text(
			"Call cblas_%s_sub, which has one convention everywhere, "
			"or build the caller with gfortran %s -ff2c.",
			call->function->routine->name, library_hides ? "and" : "and without");
}

static char *message_for(const struct call *call, const struct noted *noted)
{
	const struct fact *meant = noted->shifted_arguments;
	return format_text(
		"%s%s%s: %s returns its result %s, but the caller %s it %s, so the library sees "
		"every argument shifted by one%s%s",
		died_in(call) ? "the process died in " : "", call->function->routine->name,
		died_in(call) ? "" : " went wrong", call->function->library->soname,
		noted->hidden_result ? BY_POINTER : IN_REGISTERS,
		meant ? "expects" : "seems to expect",
		noted->hidden_result ? IN_REGISTERS ", as gfortran does" : BY_POINTER,
		meant ? "; the caller passed " : "", meant ? meant->value : "");
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (!routine->catalog || !catalog_type_is_complex(routine->catalog->result_type) ||
	    !call->function->library)
		return;
	struct noted *noted = state;
	const struct process *process = call->thread->process;
	if (noted->process != process || noted->name != routine->name)
		*noted = (struct noted){process, routine->name,
					fact_of(process, HIDDEN_RESULTS, routine->name),
					fact_of(process, SHIFTED_ARGUMENTS, routine->name)};
	/* The preload examines only a function's first call. A later caller shows by its crash. */
	bool is_suspect = noted->shifted_arguments || (noted->hidden_result && died_in(call));
	if (!is_suspect || !has_odd_increment(call))
		return;
	explain_failure(context->list, call);
	struct finding *finding =
		finding_repeat(context->list, &return_convention, (uintptr_t)routine->name, call);
	if (!finding)
		return;
	finding->message = message_for(call, noted);
	finding->is_numbered = true;
	advise(finding, call, noted->hidden_result != NULL);
}

const struct detector return_convention_detector = {
	.kinds = {&return_convention},
	.state_size = sizeof(struct noted),
	.call_classes = TRACED_CALLS,
	.add_call = add_call,
};
