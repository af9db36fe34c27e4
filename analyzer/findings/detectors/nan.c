/* Where the first NaN or Inf appeared, from what DIAGTRACE_CHECK=nan recorded. */
#include "common/base/allocate.h"
#include "findings/detector.h"

static const struct finding_kind first_nan = {.id = "first-nan", .severity = SEVERITY_ERROR};
static const struct finding_kind nan_input = {.id = "nan-input", .severity = SEVERITY_WARNING};
static const struct finding_kind nan_output = {.id = "nan-output", .severity = SEVERITY_WARNING};

/* Both arrays are indexed by enum nan_state. */
struct nan_calls {
	struct call_copy first[NAN_RETURNED + 1];
	uint64_t counts[NAN_RETURNED + 1];
};

/* A library may compute with Inf on purpose, so only what reaches the program counts. */
static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct nan_calls *calls = state;
	enum nan_state origin = call->nan.state;
	if (!is_programs_call(call))
		return;
	if (calls->counts[origin] == 0 || call->start_ns < calls->first[origin].call.start_ns)
		copy_call(&calls->first[origin], call);
	calls->counts[origin] += call->count;
}

static bool comes_before(const struct nan_calls *calls, enum nan_state origin, enum nan_state other)
{
	return calls->counts[other] == 0 ||
	       calls->first[origin].call.start_ns < calls->first[other].call.start_ns;
}

static void report(const struct nan_calls *calls, struct finding_list *list, enum nan_state origin)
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
	const struct call *call = &calls->first[origin].call;
	char *message = format_text("%s %s %s in %s%s", call->function->routine->name,
				    words[origin].verb, call->nan.is_infinite ? "Inf" : "NaN",
				    call->nan.argument ? call->nan.argument : "an operand",
				    words[origin].cause);
	struct finding *finding = finding_add(list, words[origin].kind, call, message);
	finding->count = calls->counts[origin];
	finding->is_numbered = true;
}

static void finish(void *state, const struct detector_context *context)
{
	const struct nan_calls *calls = state;
	struct finding_list *list = context->list;
	report(calls, list, NAN_MADE);
	if (comes_before(calls, NAN_RETURNED, NAN_MADE))
		report(calls, list, NAN_RETURNED);
	if (comes_before(calls, NAN_HANDED, NAN_MADE) &&
	    comes_before(calls, NAN_HANDED, NAN_RETURNED))
		report(calls, list, NAN_HANDED);
}

const struct detector nan_detector = {
	.kinds = {&first_nan, &nan_input, &nan_output},
	.state_size = sizeof(struct nan_calls),
	.call_classes = CALLS_WITH_NAN,
	.add_call = add_call,
	.finish = finish,
};
