/* The small part of cudart that each stand-in library has linked into it, as the real ones do. */
#ifndef DIAGTRACE_STANDIN_RUNTIME_H
#define DIAGTRACE_STANDIN_RUNTIME_H

#include <cuda.h>
#include <library_types.h>
#include <stdbool.h>

#include "device.h"

#pragma GCC visibility push(hidden)

/* Finds the driver, initialises it and loads the library's one kernel, the first time. */
bool runtime_start(const struct kernel *kernel);

/* Three getter calls and a launch. False if one fails. */
bool runtime_launch(CUstream stream, void *parameter);
bool runtime_launch_ex(CUstream stream, void *parameter);

static inline int version_part(libraryPropertyType part, int major, int minor, int patch)
{
	if (part == MAJOR_VERSION)
		return major;
	return part == MINOR_VERSION ? minor : patch;
}

#pragma GCC visibility pop

#endif
