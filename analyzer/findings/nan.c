#include "findings/nan.h"

#include "common/base/allocate.h"

/* A library may compute with Inf on purpose, so only what reaches the program counts. */
void nan_detector_add(struct nan_detector *detector, const struct call *call)
{
	enum nan_state state = call->nan.state;
	if (!is_programs_call(call))
		return;
	if (detector->counts[state] == 0 || call->start_ns < detector->first[state].call.start_ns)
		copy_call(&detector->first[state], call);
	detector->counts[state] += call->count;
}

static bool comes_before(const struct nan_detector *detector, enum nan_state state,
			 enum nan_state other)
{
	return detector->counts[other] == 0 ||
	       detector->first[state].call.start_ns < detector->first[other].call.start_ns;
}

static void report(const struct nan_detector *detector, struct finding_list *list,
		   enum nan_state state)
{
	static const struct {
		const char *kind;
		const char *verb;
		const char *cause;
	} words[] = {
		[NAN_MADE] = {"first-nan", "made the first", ", from inputs that were all finite"},
		[NAN_HANDED] = {"nan-input", "was handed",
				"; no traced call had made one, so it comes from the program's own "
				"code or data"},
		[NAN_RETURNED] =
			{"nan-output", "returned",
			 "; it may have been handed one, since an input could not be scanned"},
	};
	if (detector->counts[state] == 0)
		return;
	const struct call *call = &detector->first[state].call;
	char *message = format_text("%s %s %s in %s%s", call->function->routine->name,
				    words[state].verb, call->nan.is_infinite ? "Inf" : "NaN",
				    call->nan.argument ? call->nan.argument : "an operand",
				    words[state].cause);
	struct finding *finding =
		finding_add(list, words[state].kind,
			    state == NAN_MADE ? SEVERITY_ERROR : SEVERITY_WARNING, call, message);
	finding->count = detector->counts[state];
	finding->is_numbered = true;
}

void nan_detector_report(const struct nan_detector *detector, struct finding_list *list)
{
	report(detector, list, NAN_MADE);
	if (comes_before(detector, NAN_RETURNED, NAN_MADE))
		report(detector, list, NAN_RETURNED);
	if (comes_before(detector, NAN_HANDED, NAN_MADE) &&
	    comes_before(detector, NAN_HANDED, NAN_RETURNED))
		report(detector, list, NAN_HANDED);
}
