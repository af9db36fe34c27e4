/* Heavy work in the unoptimised reference BLAS. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "findings/detector.h"
#include "findings/rerun_command.h"
#include "sysinfo/implementation.h"

#include <stdlib.h>

#define HEAVY_FLOPS 1e8

static const struct finding_kind reference_blas = {.id = "reference-blas",
						   .severity = SEVERITY_NOTE};

struct reference_work {
	double flops;
	uint64_t ns;
	double largest_flops;
	struct call_copy largest;
};

struct library_verdict {
	bool is_known;
	bool is_reference;
};

struct reference_use {
	/* Of the process whose calls are being read. */
	struct hash_table libraries; /* of struct library_verdict */
	struct reference_work work;
};

static bool is_in_reference_blas(struct reference_use *use, const struct call *call)
{
	const struct object_file *library = call->function->library;
	if (!library)
		return false;
	struct library_verdict *verdict = hash_table_obtain(
		&use->libraries, hash_word(0, (uintptr_t)library), sizeof *verdict);
	if (!verdict->is_known)
		*verdict = (struct library_verdict){
			true, is_reference(implementation_of(call->thread->process, library))};
	return verdict->is_reference &&
	       catalog_interface_of(call->function->routine->family) == INTERFACE_BLAS;
}

/* A call with another beneath it only passes the work on, as cblas_dgemm does to dgemm. */
static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct reference_use *use = state;
	if (call->count == 0 || call->nested_ns > 0 || call->has_counted_calls ||
	    call->is_estimated || call->ending != ENDED_BY_RETURN ||
	    !is_in_reference_blas(use, call) || call_failed(call))
		return;
	double flops = routine_flops(call->function->routine, call->inputs);
	if (!(flops > 0))
		return;
	use->work.flops += flops * (double)call->count;
	use->work.ns += call->elapsed_ns;
	if (flops > use->work.largest_flops) {
		use->work.largest_flops = flops;
		copy_call(&use->work.largest, call);
	}
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)process;
	struct reference_use *use = state;
	const struct reference_work *work = &use->work;
	struct finding *finding = work->flops >= HEAVY_FLOPS
					  ? finding_advise(context->list, &reference_blas, 0,
							   &work->largest.call, work->ns)
					  : NULL;
	if (finding) {
		finding->message = format_text(
			"%s is the unoptimised reference BLAS, and worked for %s at %.1f GFLOP/s",
			work->largest.call.function->library->path, duration_text(work->ns).text,
			work->flops / (double)work->ns);
		const char *command = rerun_command(context->inputs);
		finding->fix = format_text(
			"Install OpenBLAS, BLIS or MKL.%s%s",
			command ? " To measure one: diag-analyze tune --lib LIBRARY -- " : "",
			command ? command : "");
	}
	hash_table_free(&use->libraries, free);
	*use = (struct reference_use){0};
}

const struct detector reference_blas_detector = {
	.kinds = {&reference_blas},
	.state_size = sizeof(struct reference_use),
	.call_classes = LONG_CALLS, /* since working out flops is slow */
	.add_call = add_call,
	.end_process = end_process,
};
