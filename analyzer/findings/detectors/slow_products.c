/* Large matrix products that run far below the core's peak, through the library's fault. */
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/words.h"
#include "common/call/call_text.h"
#include "common/catalog/lists.h"
#include "common/probe/library_probe.h"
#include "findings/detector.h"
#include "findings/dialect.h"
#include "findings/rerun_command.h"
#include "model/facts.h"
#include "sysinfo/core_peak.h"
#include "sysinfo/library_facts.h"
#include "sysinfo/thread_pools.h"

#include <math.h>
#include <stdlib.h>

/* A product with a shorter side than this waits for memory, whatever the library. */
#define SHORTEST_SIDE 128
#define SHORTEST_CALL_NS 100000
_Static_assert(SHORTEST_CALL_NS >= LONG_CALL_NS, "shorter calls are not given to this detector");
#define LEAST_TOTAL_NS 50000000
/* Libraries do not give a thread much less work than this. */
#define FLOPS_FOR_A_THREAD 2e7
/* With more waiting than this, threads spin for each other, and their speed says nothing. */
#define MOST_WAITING_SHARE 0.2

/* Shares of the peak. A kernel without AVX cannot pass a quarter of it, but seems to when the core
 * runs above its nominal clock. */
#define SLOW 0.25
#define SLOW_WITHOUT_AVX 0.4
#define HEALTHY 0.75

static const struct finding_kind slow_products = {.id = "slow-products",
						  .severity = SEVERITY_WARNING};

/* The large products of one library in one process. `work` is flops, with single precision counted
 * as half. */
struct products {
	const struct object_file *library;
	const struct implementation *implementation;
	double threads;
	double flops;
	double work;
	uint64_t ns;
	double thread_ns;
	double best_rate; /* of work, for one thread */
	struct call_copy longest;
};

struct function_use {
	bool is_known;
	struct products *products; /* NULL if it is no product */
};

struct process_products {
	struct hash_table by_function;
	struct hash_table by_library;
};

static double threads_of(const struct process *process, const struct products *products)
{
	size_t count;
	struct thread_pool *pools = thread_pools_of(process, &count);
	struct thread_pool own = {.library = products->library,
				  .implementation = products->implementation};
	long threads = 1;
	for (size_t i = 0; i < count; i++)
		if (pools[i].threads > threads && is_one_installation(pools[i], own))
			threads = pools[i].threads;
	free(pools);
	long cores = core_limit_of(process).cores;
	return (double)(cores > 0 && cores < threads ? cores : threads);
}

static struct products *products_of(struct process_products *seen, const struct call *call)
{
	const struct function *function = call->function;
	struct function_use *use = hash_table_obtain(
		&seen->by_function, hash_word(0, (uintptr_t)function), sizeof *use);
	if (use->is_known)
		return use->products;
	use->is_known = true;
	if (!function->library || !list_has(catalog_products, span_of(function->routine->name)))
		return NULL;
	struct products *products = hash_table_obtain(
		&seen->by_library, hash_word(0, (uintptr_t)function->library), sizeof *products);
	if (!products->library) {
		products->library = function->library;
		products->implementation =
			implementation_of(call->thread->process, function->library);
		products->threads = threads_of(call->thread->process, products);
	}
	return use->products = products;
}

/* What each of its flops counts for, or 0 if the product is not large or has nothing to do. */
static double weight_of(const struct call *call)
{
	double weight = 1;
	FOR_EACH_FIELD(field, call->function->routine) {
		struct value value = call_value(call, field);
		if (list_has("m n k", span_of(field->name)) && value.integer < SHORTEST_SIDE)
			return 0;
		if (strcmp(field->name, "alpha") != 0)
			continue;
		if (value.real == 0 && value.imaginary == 0)
			return 0;
		weight = value.single_precision ? 0.5 : 1;
	}
	return weight;
}

/* Only the innermost call counts, so that a library which forwards calls is not blamed. */
static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	if (call->count == 0 || call->elapsed_ns < SHORTEST_CALL_NS * call->count ||
	    call->nested_ns > 0 || call->has_counted_calls || call->is_estimated ||
	    call->ending != ENDED_BY_RETURN)
		return;
	struct products *products = products_of(state, call);
	if (!products)
		return;
	double weight = weight_of(call);
	double flops = weight > 0 ? routine_flops(call->function->routine, call->inputs) : 0;
	if (!(flops > 0) || call_failed(call))
		return;
	double threads = call->is_on_worker
				 ? 1
				 : fmax(1, fmin(products->threads, flops / FLOPS_FOR_A_THREAD));
	double shortest_ns = (double)(call->totals ? call->totals->min_ns : call->elapsed_ns);
	products->flops += flops * (double)call->count;
	products->work += weight * flops * (double)call->count;
	products->ns += call->elapsed_ns;
	products->thread_ns += threads * (double)call->elapsed_ns;
	products->best_rate = fmax(products->best_rate, weight * flops / (threads * shortest_ns));
	if (call->elapsed_ns > products->longest.call.elapsed_ns)
		copy_call(&products->longest, call);
}

static double waiting_share(const struct process *process)
{
	double wait_ns = (double)process->cpu_wait_ns;
	return wait_ns / fmax((double)process->cpu_ns + wait_ns, 1);
}

/* For one core while it had the work. Each estimate can only be too low, so the higher counts. */
static double rate_of(const struct products *products, const struct process *process)
{
	double core_ns =
		fmin(products->thread_ns * (1 - waiting_share(process)), (double)process->cpu_ns);
	return fmax(products->best_rate, products->work / core_ns);
}

/* What is known of the kernel that a library chose, and of why. */
struct kernel {
	const char *name; /* or NULL */
	bool lacks_avx;
	const char *wanted;	   /* the value that selects this core's kernel, or NULL */
	const struct fact *set[2]; /* the variables that ask for another */
	size_t set_count;
};

static struct kernel kernel_of(const struct products *products, const struct process *process,
			       struct core_peak peak)
{
	const struct fact *name = library_fact(process, LIBRARY_KERNELS, products->library);
	const struct implementation *known = products->implementation;
	struct kernel kernel = {.name = name ? name->value : NULL};
	if (!known)
		return kernel;
	kernel.lacks_avx =
		name && list_has(catalog_text(known->slow_kernels), span_of(name->value));
	if (known->avx2_kernel)
		kernel.wanted =
			catalog_text(peak.has_avx512 ? known->avx512_kernel : known->avx2_kernel);
	char variable[WORD_SIZE];
	for (const char *list = catalog_text(known->kernel_variables);
	     kernel.set_count < 2 && copy_next_word(&list, variable);) {
		const struct fact *fact = fact_of(process, "environment", variable);
		if (fact && *fact->value &&
		    !(kernel.wanted && strcasecmp(fact->value, kernel.wanted) == 0))
			kernel.set[kernel.set_count++] = fact;
	}
	return kernel;
}

/* A library that chose a good kernel by itself is not at fault, however slowly it ran. */
static bool is_too_slow(const struct products *products, const struct process *process,
			const struct kernel *kernel, struct core_peak peak)
{
	bool is_certain = kernel->lacks_avx && kernel->set_count > 0;
	if (products->threads > 1 && waiting_share(process) > MOST_WAITING_SHARE && !is_certain)
		return false;
	double rate = rate_of(products, process);
	/* All of the process's waiting may have fallen in its products. */
	if (!is_certain)
		rate = fmax(rate,
			    products->work /
				    fmax(products->thread_ns - (double)process->cpu_wait_ns, 1));
	if (kernel->lacks_avx)
		return rate < SLOW_WITHOUT_AVX * peak.gflops;
	if (kernel->set_count > 0)
		return rate < SLOW * peak.gflops;
	return !kernel->name && rate < SLOW * peak.avx2_gflops;
}

static const char *name_of(const struct products *products)
{
	const struct implementation *known = products->implementation;
	return known && !known->catch_all ? catalog_text(known->name) : products->library->path;
}

static char *message_of(const struct products *products, const struct kernel *kernel, double rate,
			struct core_peak peak)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	double flops_per_work = products->flops / products->work;
	fprintf(out,
		"large products took %s at %.1f GFLOP/s a core, where the peak is about %.0f: %s ",
		duration_text(products->ns).text, rate * flops_per_work,
		peak.gflops * flops_per_work, name_of(products));
	if (kernel->name)
		fprintf(out, "uses its %s kernel, which %s", kernel->name,
			kernel->lacks_avx ? "has no AVX" : "is for older CPUs");
	else
		fputs("makes poor use of this CPU", out);
	for (size_t i = 0; i < kernel->set_count; i++)
		fprintf(out, "%s %s=%s", i ? " and" : ", under", kernel->set[i]->key,
			kernel->set[i]->value);
	return memstream_close(&text);
}

/* Interned NAME=VALUE, or NULL if no one variable would do. */
static const char *setting_of(const struct products *products, const struct kernel *kernel)
{
	if (!kernel->wanted || kernel->set_count > 1 ||
	    (kernel->set_count == 0 &&
	     !(kernel->name && products->implementation->obeys_any_kernel)))
		return NULL;
	char *text = format_text("%s=%s",
				 kernel->set_count
					 ? kernel->set[0]->key
					 : catalog_text(products->implementation->kernel_variables),
				 kernel->wanted);
	const char *setting = intern_text(text);
	free(text);
	return setting;
}

static char *fix_of(const struct kernel *kernel, const char *setting, const struct process *process,
		    const struct inputs *inputs)
{
	static const char *const replacements[DIALECT_COUNT] = {
		[DIALECT_COMPILED] = "Link with a recent OpenBLAS or MKL.",
		[DIALECT_NUMPY] = "Install the latest NumPy and SciPy from PyPI or conda-forge.",
		[DIALECT_R] = "Have R use a recent OpenBLAS; sessionInfo() shows its BLAS.",
		[DIALECT_JULIA] = "Use a recent Julia's own OpenBLAS; see BLAS.get_config().",
		[DIALECT_OCTAVE] = "Have Octave use a recent OpenBLAS; see version('-blas').",
	};
	if (setting && kernel->set_count)
		return format_text("Unset %s, or set %s.%s", kernel->set[0]->key, setting,
				   how_to_try_setting(inputs));
	if (setting)
		return format_text("Set %s, or update the library, which did not recognise this "
				   "CPU.%s",
				   setting, how_to_try_setting(inputs));
	if (kernel->set_count)
		return format_text("Unset %s%s%s.", kernel->set[0]->key,
				   kernel->set_count > 1 ? " and " : "",
				   kernel->set_count > 1 ? kernel->set[1]->key : "");
	return format_text("%s", replacements[dialect_of_process(process)]);
}

static void judge(const struct products *products, const struct detector_context *context,
		  const struct process *process)
{
	/* The reference BLAS has a finding of its own. */
	if (products->ns < LEAST_TOTAL_NS || is_reference(products->implementation) ||
	    !process->knows_cpu_time || !process->knows_cpu_wait)
		return;
	struct core_peak peak = core_peak_of(context->inputs, process);
	struct kernel kernel = kernel_of(products, process, peak);
	if (!is_too_slow(products, process, &kernel, peak))
		return;
	double rate = rate_of(products, process);
	double wall_ns = fmin((double)products->ns, (double)process_lifetime_ns(process));
	struct finding *finding =
		finding_advise(context->list, &slow_products, (uintptr_t)name_of(products),
			       &products->longest.call,
			       (uint64_t)(wall_ns * (1 - rate / (HEALTHY * peak.gflops))));
	if (!finding)
		return;
	finding->message = message_of(products, &kernel, rate, peak);
	finding->setting = setting_of(products, &kernel);
	finding->fix = fix_of(&kernel, finding->setting, process, context->inputs);
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	struct process_products *seen = state;
	for (size_t i = 0; i < seen->by_library.capacity; i++)
		if (seen->by_library.entries[i].item)
			judge(seen->by_library.entries[i].item, context, process);
	hash_table_free(&seen->by_function, free);
	hash_table_free(&seen->by_library, free);
	*seen = (struct process_products){0};
}

const struct detector slow_products_detector = {
	.kinds = {&slow_products},
	.state_size = sizeof(struct process_products),
	.call_classes = LONG_CALLS,
	.add_call = add_call,
	.end_process = end_process,
};
