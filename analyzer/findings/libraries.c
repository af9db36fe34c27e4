#include "findings/libraries.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/call/call_text.h"
#include "common/client/bench_line.h"
#include "findings/system.h"
#include "input/inputs.h"
#include "model/coverage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TINY_NS 2000
#define FEWEST_IN_FLOOD 10000
#define FLOOD_SHARE 4 /* as one part in so many of the traced time */
/* Operations are counted only for calls that are long enough to hide the cost of counting. */
#define COUNTED_NS 10000
#define HEAVY_FLOPS 1e8
#define COSTLY_DRIVER_FLOPS 1e7

_Static_assert(REPEAT_LIMIT_NS <= TINY_NS, "a sum of repeats must be judged as each of them is");

struct library_use {
	bool is_identified;
	const struct implementation *implementation;
};

/* A leaf is a call with no traced call beneath it. */
struct function_use {
	const struct function *function;
	const struct implementation *implementation; /* of its library, or NULL */
	bool has_leaf;
	double leaf_flops;
	double largest_leaf_flops;
	uint64_t leaf_ns;
	struct call_copy largest_leaf;
	uint64_t tiny_calls;
	uint64_t tiny_ns;
	struct call_copy first_tiny;
};

static const struct implementation *library_implementation(struct library_detector *detector,
							   const struct object_file *library)
{
	if (!library)
		return NULL;
	struct library_use *use = hash_table_obtain(&detector->libraries,
						    hash_word(0, (uintptr_t)library), sizeof *use);
	if (!use->is_identified)
		*use = (struct library_use){true, implementation_of(detector->process, library)};
	return use->implementation;
}

static struct function_use *use_of(struct library_detector *detector,
				   const struct function *function)
{
	uint64_t key = hash_word(0, (uintptr_t)function);
	struct function_use *use = hash_table_find(&detector->functions, key, NULL, NULL);
	if (!use) {
		use = allocate(sizeof *use);
		use->function = function;
		use->implementation = library_implementation(detector, function->library);
		hash_table_add(&detector->functions, key, use);
		APPEND(detector->uses, detector->use_count, use);
	}
	return use;
}

static void add_leaf(struct function_use *use, const struct call *call)
{
	use->has_leaf = true;
	if (call->elapsed_ns < COUNTED_NS * call->count || call_failed(call))
		return;
	double flops = routine_flops(call->function->routine, call->inputs);
	if (!(flops > 0))
		return;
	use->leaf_flops += flops * (double)call->count;
	use->leaf_ns += call->elapsed_ns;
	if (flops > use->largest_leaf_flops) {
		use->largest_leaf_flops = flops;
		copy_call(&use->largest_leaf, call);
	}
}

/* Work on a device is tiny if launching it takes longer than doing it. */
static bool is_tiny(const struct call *call)
{
	if (!call->function->routine->is_gpu)
		return call->elapsed_ns < TINY_NS * call->count;
	struct timed_calls timed = call_timed_on_device(call);
	return timed.count > 0 && timed.device_ns / timed.count < call->elapsed_ns / call->count;
}

void library_detector_add(struct library_detector *detector, struct finding_list *list,
			  const struct call *call)
{
	if (call->thread->process != detector->process) {
		library_detector_report(detector, list);
		detector->process = call->thread->process;
	}
	if (call->ending != ENDED_BY_RETURN || call->count == 0 || !call_has_bench_line(call))
		return;
	struct function_use *use = use_of(detector, call->function);
	/* In a summary, the callees of calls that failed are with those that did not. */
	if (call->nested_ns == 0 && !call->function->routine->is_gpu &&
	    !(call->totals && call_failed(call)))
		add_leaf(use, call);
	if (!is_programs_call(call))
		return;
	detector->traced_ns += cost_ns(call->elapsed_ns, call->device_ns);
	if (!is_tiny(call))
		return;
	if (use->tiny_calls == 0)
		copy_call(&use->first_tiny, call);
	use->tiny_calls += call->count;
	use->tiny_ns += call->elapsed_ns;
}

static bool has_leaves_of(const struct function_use *use, const char *family, const char *wrapper)
{
	const char *own = use->function->routine->family;
	return use->has_leaf && use->function->library &&
	       (strcmp(own, family) == 0 || strcmp(own, wrapper) == 0);
}

static bool computes_blas(const struct function_use *use)
{
	return has_leaves_of(use, "blas", "cblas");
}

/* Processes that earn the same advice about the same subject make one finding. */
static void advise(struct finding_list *list, const char *kind, enum severity severity,
		   const void *subject, const struct call_copy *example, char *message)
{
	struct call call = example->call;
	call.count = 1;
	struct finding *finding =
		finding_repeat(list, hash_word((uintptr_t)kind, (uintptr_t)subject), &call);
	if (!finding) {
		free(message);
		return;
	}
	finding->kind = kind;
	finding->severity = severity;
	finding->message = message;
}

static void report_flood(const struct library_detector *detector, struct finding_list *list)
{
	const struct function_use *commonest = NULL;
	uint64_t calls = 0;
	uint64_t ns = 0;
	for (size_t i = 0; i < detector->use_count; i++) {
		const struct function_use *use = detector->uses[i];
		calls += use->tiny_calls;
		ns += use->tiny_ns;
		if (!commonest || use->tiny_calls > commonest->tiny_calls)
			commonest = use;
	}
	if (!commonest || calls < FEWEST_IN_FLOOD || ns < detector->traced_ns / FLOOD_SHARE)
		return;
	const char *name = commonest->function->routine->name;
	advise(list, "tiny-calls", SEVERITY_NOTE, name, &commonest->first_tiny,
	       format_text("%" PRIu64 " tiny calls, chiefly to %s, took %s of the %s in traced "
			   "calls; fewer and larger calls, or batched ones, would lose less",
			   calls, name, duration_text(ns).text,
			   duration_text(detector->traced_ns).text));
}

static void report_reference_blas(const struct library_detector *detector,
				  struct finding_list *list)
{
	const struct function_use *busiest = NULL;
	double flops = 0;
	uint64_t ns = 0;
	for (size_t i = 0; i < detector->use_count; i++) {
		const struct function_use *use = detector->uses[i];
		if (!computes_blas(use) || !is_reference(use->implementation))
			continue;
		flops += use->leaf_flops;
		ns += use->leaf_ns;
		if (!busiest || use->leaf_flops > busiest->leaf_flops)
			busiest = use;
	}
	if (!busiest || flops < HEAVY_FLOPS)
		return;
	const char *path = busiest->function->library->path;
	advise(list, "reference-blas", SEVERITY_NOTE, path, &busiest->largest_leaf,
	       format_text(
		       "%s is the unoptimised reference BLAS, and worked for %s at %.1f GFLOP/s; "
		       "OpenBLAS, BLIS or MKL would be much faster",
		       path, duration_text(ns).text, flops / (double)ns));
}

static bool may_lack_callees(const struct process *process, const struct call *call)
{
	return process->pooled_calls > 0 || process_was_filtered(process) ||
	       process_deepest_level(process) <= call_level(call);
}

static void report_hidden_calls(const struct library_detector *detector, struct finding_list *list)
{
	const struct function_use *costliest = NULL;
	for (size_t i = 0; i < detector->use_count; i++) {
		const struct function_use *use = detector->uses[i];
		if (has_leaves_of(use, "lapack", "lapacke") &&
		    use->largest_leaf_flops >= COSTLY_DRIVER_FLOPS &&
		    !is_reference(use->implementation) &&
		    (!costliest || use->leaf_ns > costliest->leaf_ns))
			costliest = use;
	}
	if (!costliest || may_lack_callees(detector->process, &costliest->largest_leaf.call))
		return;
	const char *path = costliest->function->library->path;
	advise(list, "hidden-calls", SEVERITY_NOTE, path, &costliest->largest_leaf,
	       format_text("nothing shows beneath %s: %s calls its own routines directly, so their "
			   "time counts as the caller's",
			   costliest->function->routine->name, path));
}

static size_t folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? (size_t)(slash - path) : 0;
}

/* As the files of one OpenBLAS or one MKL are. */
static bool is_one_installation(const struct function_use *a, const struct function_use *b)
{
	const char *ours = a->function->library->path;
	const char *theirs = b->function->library->path;
	size_t length = folder_length(ours);
	return (a->implementation == b->implementation || !a->implementation ||
		!b->implementation) &&
	       length == folder_length(theirs) && strncmp(ours, theirs, length) == 0;
}

/* A front library always has a call beneath it, so it does not count as a BLAS of its own. */
static void report_blas_libraries(const struct library_detector *detector,
				  struct finding_list *list)
{
	const struct function_use *first = NULL;
	struct hash_table asked = {0};
	for (size_t i = 0; i < detector->use_count; i++) {
		const struct function *function = detector->uses[i]->function;
		uint64_t key = hash_word(0, (uintptr_t)function->library);
		if (function->library && !function->routine->is_gpu &&
		    !hash_table_find(&asked, key, NULL, NULL)) {
			hash_table_add(&asked, key, detector->uses[i]);
			report_threads(list, detector->process, function->library,
				       detector->uses[i]->implementation);
		}
		if (!computes_blas(detector->uses[i]))
			continue;
		first = first ? first : detector->uses[i];
		if (!is_one_installation(first, detector->uses[i]))
			finding_add_for_process(
				list, "two-blas", SEVERITY_NOTE, detector->process,
				format_text("two BLAS libraries work in one process, %s and %s; "
					    "their thread pools can compete for the cores",
					    first->function->library->path,
					    function->library->path));
	}
	hash_table_free(&asked, NULL);
}

void library_detector_report(struct library_detector *detector, struct finding_list *list)
{
	report_blas_libraries(detector, list);
	report_reference_blas(detector, list);
	report_flood(detector, list);
	report_hidden_calls(detector, list);
	hash_table_free(&detector->functions, free);
	hash_table_free(&detector->libraries, free);
	free(detector->uses);
	*detector = (struct library_detector){0};
}
