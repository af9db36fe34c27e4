/* A thread that ran off the end of its stack inside a call. */
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/format/crash_facts.h"
#include "findings/causes.h"
#include "findings/detector.h"
#include "model/facts.h"

#include <inttypes.h>
#include <stdlib.h>

#define KIB 1024U
#define ADVISED_MIB 64

static const struct finding_kind stack_overflow = {
	.id = "stack-overflow", .severity = SEVERITY_ERROR, .cannot_be_repeated = true};

static const char *evidence(const struct call *call, const char *key)
{
	const struct fact *fact = fact_of(call->thread->process, STACK_OVERFLOW, key);
	return fact ? fact->value : "";
}

static uint64_t number(const struct call *call, const char *key)
{
	return strtoull(evidence(call, key), NULL, 10);
}

static bool is_on(const struct call *call, const char *thread)
{
	return strcmp(evidence(call, OVERFLOW_THREAD), thread) == 0;
}

static char *message_for(const struct call *call)
{
	uint64_t size = number(call, OVERFLOW_STACK_BYTES) / KIB;
	uint64_t room = number(call, OVERFLOW_FREE_BYTES) / KIB;
	const char *thread = is_on(call, MAIN_THREAD)	  ? "the main thread"
			     : is_on(call, OPENMP_THREAD) ? "an OpenMP thread"
							  : "its thread";
	char *cause = room < size / 2 ? format_text(", and the program had left only %" PRIu64
						    " KiB of it free",
						    room)
				      : NULL;
	char *message = format_text(
		"the process died of a stack overflow in %s: %s has a stack of %" PRIu64 " KiB%s",
		call->function->routine->name, thread, size, cause ? cause : "");
	free(cause);
	return message;
}

static void advise(struct finding *finding, const struct call *call)
{
	uint64_t size = number(call, OVERFLOW_STACK_BYTES) / KIB / KIB;
	uint64_t mib = 2 * size > ADVISED_MIB ? 2 * size : ADVISED_MIB;
	free(finding->fix);
	finding->setting = NULL;
	if (is_on(call, OPENMP_THREAD)) {
		char *setting = format_text("OMP_STACKSIZE=%" PRIu64 "M", mib);
		finding_advise_setting(finding, intern_text(setting), "");
		free(setting);
	} else if (is_on(call, MAIN_THREAD)) {
		finding->fix = format_text("Run `ulimit -s %" PRIu64
					   "` in the shell that starts the program. If that is "
					   "refused, an earlier `ulimit -s` or the system has set "
					   "a lower hard limit, which `ulimit -Hs` shows.",
					   mib * KIB);
	} else if (call->source && call->source->file->language == SOURCE_PYTHON) {
		finding->fix = format_text("Call threading.stack_size(%" PRIu64
					   " << 20) before starting the thread.",
					   mib);
	} else {
		finding->fix = format_text("Give the thread %" PRIu64
					   " MiB with pthread_attr_setstacksize (in Java, -Xss). "
					   "The default size comes from `ulimit -s`.",
					   mib);
	}
}

/* On a worker thread, the outermost call lies under a stand-in for another thread's. */
static bool is_outermost_of_thread(const struct call *call)
{
	return is_programs_call(call) ||
	       (is_library_call(call) && call->caller->function->routine->is_proxy);
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)state;
	if (call->thread->tid != number(call, OVERFLOW_TID) || !is_outermost_of_thread(call))
		return;
	explain_failure(context->list, call);
	struct finding *finding = finding_repeat(context->list, &stack_overflow,
						 (uintptr_t)call->function->routine->name, call);
	if (!finding)
		return;
	finding->message = message_for(call);
	finding->is_numbered = true;
	advise(finding, call);
}

const struct detector stack_overflow_detector = {
	.kinds = {&stack_overflow},
	.call_classes = UNFINISHED_CALLS,
	.add_call = add_call,
};
