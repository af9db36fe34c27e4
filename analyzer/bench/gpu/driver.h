/* NVIDIA's driver and libraries, loaded at run time and called without their headers. */
#ifndef DIAGTRACE_BENCH_GPU_DRIVER_H
#define DIAGTRACE_BENCH_GPU_DRIVER_H

#include "bench/base/problem.h"
#include "common/catalog/catalog.h"

#define CUDA_OUT_OF_MEMORY 2

/* Each function gives a CUresult. Only the null stream is used. `start` and `stop` are events. */
struct driver {
	int (*allocate)(uint64_t *address, size_t size);
	int (*release)(uint64_t address);
	int (*upload)(uint64_t to, const void *from, size_t size);
	int (*download)(void *to, uint64_t from, size_t size);
	int (*copy)(uint64_t to, uint64_t from, size_t size, void *stream);
	int (*record)(void *event, void *stream);
	int (*wait)(void *event);
	int (*elapsed)(float *ms, void *start, void *stop);
	void *start;
	void *stop;
};

/* Loads the driver and makes a context on the first device, once in a process. NULL on failure. */
const struct driver *driver_start(struct problem *problem);

/* Fails unless `status` is 0, naming it and what the driver was `doing`. */
bool driver_check(int status, const char *doing, struct problem *problem);

/* The library that has this function: one from `list`, as --lib gives it, else on the loader's
 * path, else in CUDA_HOME, else in /usr/local/cuda. Gives a handle for dlsym and sets the file's
 * real path, or gives NULL. */
void *gpu_library_with(const struct catalog_function *function, const char *list, const char **path,
		       struct problem *problem);

#endif
