#include "bench/base/address_limit.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB 0x1p20
/* The address space that Debian's OpenBLAS for x86-64 takes: a buffer and a stack for each thread,
 * and its code. */
#define OPENBLAS_THREAD_SIZE (137 * MIB)
#define OPENBLAS_CODE_SIZE (48 * MIB)

double address_space_left(void)
{
	struct rlimit limit;
	char pages[32] = "";
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
		return INFINITY;
	FILE *sizes = fopen("/proc/self/statm", "re");
	if (sizes) {
		if (!fgets(pages, sizeof pages, sizes))
			*pages = '\0';
		fclose(sizes);
	}
	return (double)limit.rlim_cur - strtod(pages, NULL) * getpagesize();
}

bool reserve_buffers(void *library, double room, struct problem *problem)
{
	static bool reserved;
	void *(*take)(int) = (void *(*)(int))dlsym(library, "blas_memory_alloc");
	void (*release)(void *) = (void (*)(void *))dlsym(library, "blas_memory_free");
	const int *threads = dlsym(library, "blas_cpu_number");
	if (reserved || isinf(room) || !take || !release || !threads)
		return true;
	double needed = OPENBLAS_CODE_SIZE + *threads * OPENBLAS_THREAD_SIZE;
	if (room < needed)
		return FAIL(
			problem,
			"not enough memory: OpenBLAS needs %.0f MiB of addresses at --threads %d, "
			"which `ulimit -v` does not leave",
			needed / MIB, *threads);
	release(take(0));
	reserved = true;
	return true;
}
