/* How fast one core of the machine that ran a process can multiply. */
#ifndef DIAGTRACE_SYSINFO_CORE_PEAK_H
#define DIAGTRACE_SYSINFO_CORE_PEAK_H

#include "input/inputs.h"

struct core_peak {
	/* In double precision, at the nominal clock. 0 unless it is an x86 core with AVX2. */
	double gflops;
	double avx2_gflops; /* without AVX-512, which some cores run at half speed */
	bool has_avx512;
};

struct core_peak core_peak_of(const struct inputs *inputs, const struct process *process);

#endif
