#include "bench/job/expected_time.h"

#include "bench/job/defaults.h"

#include <math.h>

/* A core that is between a tuned library and the reference one. */
#define NS_PER_CALL 50
#define NS_PER_FLOP 0.1
#define NS_PER_ELEMENT 0.5
#define LONGEST_NS 1e15

static double element_count(const struct routine *routine, const uint64_t *inputs)
{
	double numbers[CATALOG_MAX_ARGS];
	double count = 0;
	routine_numbers(routine, inputs, numbers);
	for (unsigned i = 0; i < routine->catalog->arg_count; i++) {
		catalog_expression extent = catalog_args_of(routine->catalog)[i].extent;
		if (extent != CATALOG_NO_EXPRESSION)
			count += fmax(catalog_evaluate(extent, numbers), 0);
	}
	return count;
}

double expected_call_ns(const struct job *job)
{
	struct call_draft line = job->line;
	const struct routine *routine = line.function->routine;
	apply_defaults(&line);
	if (routine_is_queried(routine, line.inputs))
		return NS_PER_CALL;
	double elements = element_count(routine, line.inputs);
	double flops = routine_flops(routine, line.inputs);
	/* With no count of operations, take a LAPACK routine for a dense factorisation. Too high a
	 * guess only gets a line measured, and too low a one gets it missed. */
	if (!(flops > 0))
		flops = catalog_interface_of(routine->family) == INTERFACE_LAPACK
				? elements * sqrt(elements)
				: elements;
	/* An extent includes the gaps of a leading dimension or a stride, which no call reads. */
	return fmin(NS_PER_CALL + NS_PER_FLOP * flops + NS_PER_ELEMENT * fmin(elements, flops),
		    LONGEST_NS);
}
