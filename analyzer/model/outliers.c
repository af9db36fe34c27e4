#include "model/outliers.h"

#include "base/process.h"

#include <math.h>
#include <string.h>

/* A scheduler keeps a thread waiting for tens of milliseconds. Much longer is news in any case. */
#define LONGEST_OUTLIER_NS 250000000
#define FEWEST_TO_COMPARE_WITH 3
#define TIMES_THE_USUAL 20

/* More than any library takes, with cold caches. */
#define SLOWEST_START_NS 1e6
#define SLOWEST_FLOP_NS 100

/* Functions are listed in the order of first use. */
bool is_first_of_its_library(const struct call *call)
{
	const struct process *process = call->thread->process;
	for (size_t i = 0; i < process->function_count; i++)
		if (process->functions[i]->library == call->function->library)
			return process->functions[i] == call->function;
	return true;
}

/* Outside BLAS and LAPACK, equal arguments do not mean equal work. */
bool may_have_been_preempted(const struct call *call, uint64_t ns)
{
	const struct routine *routine = call->function->routine;
	if (call->is_logged || routine->is_gpu || routine->is_region || ns > LONGEST_OUTLIER_NS)
		return false;
	const struct process *process = call->thread->process;
	return process->knows_cpu_wait && process->cpu_wait_ns >= ns / 4 * 3 &&
	       routine->is_linear_algebra;
}

/* Without a formula, the work is taken to grow as the cube of the largest integer. NaN for a call
 * whose sizes are not among its arguments. */
static double most_flops(const struct equal_calls *shape)
{
	double flops = routine_flops(shape->routine, shape->inputs);
	if (flops > 0)
		return flops;
	double largest = 0;
	bool has_size = false;
	FOR_EACH_FIELD(field, shape->routine) {
		if (!field_is_in_shape(shape->routine, field) || field->enumeration)
			continue;
		struct value value = field_value(shape->routine, field, shape->inputs);
		if (value.kind != VALUE_SIGNED)
			continue;
		has_size |= strcmp(field->name, "n") == 0;
		largest = fmax(largest, (double)value.integer);
	}
	return has_size ? 10 * largest * largest * largest : NAN;
}

bool longest_is_outlier(const struct equal_calls *shape)
{
	double longest_ns = (double)shape->max_ns;
	double others_ns = (double)(shape->total_ns - shape->max_ns);
	uint64_t others = shape->calls - 1;
	if (longest_ns < 2 * others_ns || longest_ns * (double)others < TIMES_THE_USUAL * others_ns)
		return false;
	/* If the slow one is the first of many, it is far more likely to have set something up. */
	if (others >= FEWEST_TO_COMPARE_WITH)
		return !shape->longest_was_first;
	return longest_ns > SLOWEST_START_NS + SLOWEST_FLOP_NS * most_flops(shape);
}
