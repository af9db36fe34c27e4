/* Advice on the libraries that a process used: their speed, the size of the calls
 * made to them, and the calls inside them that could not be seen. */
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/call/call_text.h"
#include "common/client/bench_line.h"
#include "findings/detector.h"
#include "model/coverage.h"
#include "sysinfo/thread_pools.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TINY_NS 2000
#define FEWEST_IN_FLOOD 10000
#define FLOOD_SHARE 4 /* tiny calls must take a quarter of the traced time */
/* Working out flops is slow for the analyzer, so it is done only for calls at least this long. */
#define COUNTED_NS 10000
#define FEWEST_FLOPS_OF_WORK 10
#define HEAVY_FLOPS 1e8
#define COSTLY_DRIVER_FLOPS 1e7

_Static_assert(REPEAT_LIMIT_NS <= TINY_NS, "a sum of repeats must be judged as each of them is");

static const struct finding_kind two_blas = {.id = "two-blas", .severity = SEVERITY_NOTE};
static const struct finding_kind reference_blas = {.id = "reference-blas",
						   .severity = SEVERITY_NOTE};
static const struct finding_kind tiny_calls = {.id = "tiny-calls", .severity = SEVERITY_NOTE};
static const struct finding_kind hidden_calls = {
	.id = "hidden-calls", .severity = SEVERITY_NOTE, .subject = ABOUT_THE_PROFILE};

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

/* Of the process whose calls are being read. */
struct process_uses {
	struct hash_table functions; /* of struct function_use */
	struct hash_table libraries; /* of struct library_use */
	struct function_use **uses;  /* in the order of their first calls */
	size_t use_count;
	struct function_use *latest; /* saves a look-up when a function is called again */
	uint64_t traced_ns;
};

static const struct implementation *library_implementation(struct process_uses *seen,
							   const struct process *process,
							   const struct object_file *library)
{
	if (!library)
		return NULL;
	struct library_use *use =
		hash_table_obtain(&seen->libraries, hash_word(0, (uintptr_t)library), sizeof *use);
	if (!use->is_identified)
		*use = (struct library_use){true, implementation_of(process, library)};
	return use->implementation;
}

static struct function_use *use_of(struct process_uses *seen, const struct call *call)
{
	const struct function *function = call->function;
	if (seen->latest && seen->latest->function == function)
		return seen->latest;
	uint64_t key = hash_word(0, (uintptr_t)function);
	struct function_use *use = hash_table_find(&seen->functions, key, NULL, NULL);
	if (!use) {
		use = allocate(sizeof *use);
		use->function = function;
		use->implementation =
			library_implementation(seen, call->thread->process, function->library);
		hash_table_add(&seen->functions, key, use);
		APPEND(seen->uses, seen->use_count, use);
	}
	seen->latest = use;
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

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct process_uses *seen = state;
	if (call->ending != ENDED_BY_RETURN || call->count == 0 || !call_has_bench_line(call))
		return;
	struct function_use *use = use_of(seen, call);
	/* A summary puts the callees of failed calls under the calls that succeeded, so its failed
	 * calls would all look like leaves. */
	if (call->nested_ns == 0 && !call->function->routine->is_gpu &&
	    !(call->totals && call_failed(call)))
		add_leaf(use, call);
	if (!is_programs_call(call))
		return;
	seen->traced_ns += cost_ns(call->elapsed_ns, call->device_ns);
	if (!is_tiny(call))
		return;
	if (use->tiny_calls == 0)
		copy_call(&use->first_tiny, call);
	use->tiny_calls += call->count;
	use->tiny_ns += call->elapsed_ns;
}

static bool has_leaves_of(const struct function_use *use, enum catalog_interface interface)
{
	return use->has_leaf && use->function->library &&
	       catalog_interface_of(use->function->routine->family) == interface;
}

static bool computes_blas(const struct function_use *use)
{
	return has_leaves_of(use, INTERFACE_BLAS);
}

/* Processes that earn the same advice about the same subject make one finding. */
static void advise(struct finding_list *list, const struct finding_kind *kind, const void *subject,
		   const struct call_copy *example, char *message)
{
	struct call call = example->call;
	call.count = 1;
	struct finding *finding = finding_repeat(list, kind, (uintptr_t)subject, &call);
	if (finding)
		finding->message = message;
	else
		free(message);
}

static void report_flood(const struct process_uses *seen, struct finding_list *list)
{
	const struct function_use *commonest = NULL;
	uint64_t calls = 0;
	uint64_t ns = 0;
	for (size_t i = 0; i < seen->use_count; i++) {
		const struct function_use *use = seen->uses[i];
		calls += use->tiny_calls;
		ns += use->tiny_ns;
		if (!commonest || use->tiny_calls > commonest->tiny_calls)
			commonest = use;
	}
	if (!commonest || calls < FEWEST_IN_FLOOD || ns < seen->traced_ns / FLOOD_SHARE)
		return;
	const char *name = commonest->function->routine->name;
	advise(list, &tiny_calls, name, &commonest->first_tiny,
	       format_text("%" PRIu64 " tiny calls, chiefly to %s, took %s of the %s in traced "
			   "calls; fewer and larger calls, or batched ones, would lose less",
			   calls, name, duration_text(ns).text,
			   duration_text(seen->traced_ns).text));
}

static void report_reference_blas(const struct process_uses *seen, struct finding_list *list)
{
	const struct function_use *busiest = NULL;
	double flops = 0;
	uint64_t ns = 0;
	for (size_t i = 0; i < seen->use_count; i++) {
		const struct function_use *use = seen->uses[i];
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
	advise(list, &reference_blas, path, &busiest->largest_leaf,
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

static void report_hidden_calls(const struct process_uses *seen, const struct process *process,
				struct finding_list *list)
{
	const struct function_use *costliest = NULL;
	for (size_t i = 0; i < seen->use_count; i++) {
		const struct function_use *use = seen->uses[i];
		if (has_leaves_of(use, INTERFACE_LAPACK) &&
		    use->largest_leaf_flops >= COSTLY_DRIVER_FLOPS &&
		    !is_reference(use->implementation) &&
		    (!costliest || use->leaf_ns > costliest->leaf_ns))
			costliest = use;
	}
	if (!costliest || may_lack_callees(process, &costliest->largest_leaf.call))
		return;
	const char *path = costliest->function->library->path;
	advise(list, &hidden_calls, path, &costliest->largest_leaf,
	       format_text("nothing shows beneath %s: %s calls its own routines directly, so their "
			   "time counts as the caller's",
			   costliest->function->routine->name, path));
}

static struct thread_pool pool_of(const struct function_use *use)
{
	return (struct thread_pool){.library = use->function->library,
				    .implementation = use->implementation};
}

/* A library that forwards to another BLAS, as FlexiBLAS does, makes no leaf calls, so it does not
 * count as a second BLAS. */
static void report_blas_libraries(const struct process_uses *seen, const struct process *process,
				  struct finding_list *list)
{
	const struct function_use *first = NULL;
	for (size_t i = 0; i < seen->use_count; i++) {
		const struct function *function = seen->uses[i]->function;
		/* Importing NumPy makes one tiny call, which is not work. */
		bool is_on_import = process->has_interpreter &&
				    seen->uses[i]->leaf_flops < FEWEST_FLOPS_OF_WORK &&
				    seen->uses[i]->tiny_calls <= 1;
		if (!computes_blas(seen->uses[i]) || is_on_import)
			continue;
		first = first ? first : seen->uses[i];
		if (!is_one_installation(pool_of(first), pool_of(seen->uses[i])))
			finding_add_for_process(
				list, &two_blas, process,
				format_text("two BLAS libraries work in one process, %s and %s; "
					    "their thread pools can compete for the cores",
					    first->function->library->path,
					    function->library->path));
	}
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	struct process_uses *seen = state;
	struct finding_list *list = context->list;
	report_blas_libraries(seen, process, list);
	report_reference_blas(seen, list);
	report_flood(seen, list);
	report_hidden_calls(seen, process, list);
	hash_table_free(&seen->functions, free);
	hash_table_free(&seen->libraries, free);
	free(seen->uses);
	*seen = (struct process_uses){0};
}

const struct detector libraries_detector = {
	.kinds = {&two_blas, &reference_blas, &tiny_calls, &hidden_calls},
	.state_size = sizeof(struct process_uses),
	.call_classes = TRACED_CALLS,
	.add_call = add_call,
	.end_process = end_process,
};
