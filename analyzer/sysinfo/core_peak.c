#include "sysinfo/core_peak.h"

#include "input/trace/trace.h"
#include "model/facts.h"

#include <stdlib.h>

/* Two units each multiply and add four doubles in a cycle. */
#define AVX2_FLOPS_PER_CYCLE 16

static bool has_feature(const struct process *process, const char *feature)
{
	const struct fact *list = fact_of(process, "hardware", "features");
	for (size_t at = 0; list && at < list->length; at += strlen(list->value + at) + 1)
		if (strcmp(list->value + at, feature) == 0)
			return true;
	return false;
}

/* Only some model names give the clock, but the time stamp counter ticks at that rate too. */
static double clock_ghz(const struct inputs *inputs, const struct process *process,
			const char *model)
{
	const char *at = strstr(model, " @ ");
	if (at)
		return strtod(at + strlen(" @ "), NULL);
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs_process(inputs, i) == process)
			return 0x1p32 / (double)inputs->traces[i]->header.ns_per_tick;
	return 0;
}

struct core_peak core_peak_of(const struct inputs *inputs, const struct process *process)
{
	const struct fact *model = fact_of(process, "hardware", "cpu");
	if (!model || !has_feature(process, "avx2") || !has_feature(process, "fma"))
		return (struct core_peak){0};
	double ghz = clock_ghz(inputs, process, model->value);
	/* A trace that counts in nanoseconds would pass for 1 GHz. */
	if (!(ghz > 1.01 && ghz < 10))
		return (struct core_peak){0};
	struct core_peak peak = {.avx2_gflops = AVX2_FLOPS_PER_CYCLE * ghz,
				 .has_avx512 = has_feature(process, "avx512vl")};
	/* AMD's Zen 4 runs each AVX-512 instruction in two halves. */
	bool is_twice_as_wide = peak.has_avx512 && !strstr(model->value, "AMD");
	peak.gflops = peak.avx2_gflops * (is_twice_as_wide ? 2 : 1);
	return peak;
}
