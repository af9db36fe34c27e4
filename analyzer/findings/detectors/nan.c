/* Where the first NaN or Inf appeared, from what DIAGTRACE_CHECK=nan recorded. */
#include "common/base/memstream.h"
#include "findings/capture_advice.h"
#include "findings/detector.h"
#include "findings/nan_text.h"

#include <string.h>

static const struct finding_kind first_nan = {.id = "first-nan", .severity = SEVERITY_ERROR};
static const struct finding_kind nan_input = {.id = "nan-input", .severity = SEVERITY_WARNING};
static const struct finding_kind nan_output = {.id = "nan-output", .severity = SEVERITY_WARNING};

/* Both arrays are indexed by enum nan_state. */
struct nan_calls {
	struct call_copy first[NAN_RETURNED + 1];
	uint64_t counts[NAN_RETURNED + 1];
	struct call_copy first_computing; /* of those that were handed one */
};

static bool computes(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	return routine->status || routine_flops(routine, call->inputs) > 0;
}

/* A library may compute with Inf on purpose, so only what reaches the program counts. */
static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct nan_calls *calls = state;
	enum nan_state origin = call->nan.state;
	if (!call_is_outermost(call))
		return;
	if (calls->counts[origin] == 0 || call->start_ns < calls->first[origin].call.start_ns)
		copy_call(&calls->first[origin], call);
	calls->counts[origin] += call->count;
	const struct call *computing = &calls->first_computing.call;
	if (origin == NAN_HANDED &&
	    (!computing->function || call->start_ns < computing->start_ns) && computes(call))
		copy_call(&calls->first_computing, call);
}

static bool comes_before(const struct nan_calls *calls, enum nan_state origin, enum nan_state other)
{
	return calls->counts[other] == 0 ||
	       calls->first[origin].call.start_ns < calls->first[other].call.start_ns;
}

/* NumPy copies a matrix, a column at a time, before it calls LAPACK. The call that follows on the
 * same line is the one that the user knows, and it has the whole matrix. */
static const struct call *example_of(const struct nan_calls *calls, enum nan_state origin)
{
	const struct call *first = &calls->first[origin].call;
	const struct call *computing = &calls->first_computing.call;
	bool is_same_step = origin == NAN_HANDED && computing->function &&
			    computing->thread == first->thread &&
			    computing->source == first->source &&
			    (first->source || computing->site_object == first->site_object);
	return is_same_step ? computing : first;
}

/* The finding for a call that failed on a NaN names the NaN too. */
static bool is_reported_as_failure(const struct finding_list *list, const struct call *call)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct finding *finding = list->items[i];
		const struct call *other = finding_call(finding);
		if (other && other->thread == call->thread && other->start_ns == call->start_ns &&
		    other->function == call->function && strstr(finding->message, NAN_IS_THE_CAUSE))
			return true;
	}
	return false;
}

static void report(const struct nan_calls *calls, const struct detector_context *context,
		   enum nan_state origin)
{
	static const struct {
		const struct finding_kind *kind;
		const char *verb;
		const char *cause;
	} words[] = {
		[NAN_MADE] = {&first_nan, "made the first", ", from inputs that were all finite"},
		[NAN_HANDED] = {&nan_input, "was handed",
				"; no traced call had made one, so it comes from the program's own "
				"code or data"},
		[NAN_RETURNED] =
			{&nan_output, "returned",
			 "; it may have been handed one, since an input could not be scanned"},
	};
	if (calls->counts[origin] == 0)
		return;
	const struct call *call = example_of(calls, origin);
	if (origin == NAN_HANDED && is_reported_as_failure(context->list, call))
		return;
	struct memstream message;
	FILE *out = memstream_open(&message);
	fprintf(out, "%s %s ", call->function->routine->name, words[origin].verb);
	print_nan(out, call);
	fputs(words[origin].cause, out);
	struct finding *finding =
		finding_add(context->list, words[origin].kind, call, memstream_close(&message));
	finding->fix = capture_advice(context->inputs, call, "nan");
	finding->count = calls->counts[origin];
	finding->is_numbered = true;
}

static void finish(void *state, const struct detector_context *context)
{
	const struct nan_calls *calls = state;
	report(calls, context, NAN_MADE);
	if (comes_before(calls, NAN_RETURNED, NAN_MADE))
		report(calls, context, NAN_RETURNED);
	if (comes_before(calls, NAN_HANDED, NAN_MADE) &&
	    comes_before(calls, NAN_HANDED, NAN_RETURNED))
		report(calls, context, NAN_HANDED);
}

const struct detector nan_detector = {
	.kinds = {&first_nan, &nan_input, &nan_output},
	.state_size = sizeof(struct nan_calls),
	.call_classes = CALLS_WITH_NAN,
	.add_call = add_call,
	.finish = finish,
};
