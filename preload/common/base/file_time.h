/* When a file was last modified. */
#ifndef DIAGTRACE_COMMON_BASE_FILE_TIME_H
#define DIAGTRACE_COMMON_BASE_FILE_TIME_H

#include <stdint.h>
#include <sys/stat.h>

static inline uint64_t modified_ns_of(const struct stat *status)
{
	return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

#endif
