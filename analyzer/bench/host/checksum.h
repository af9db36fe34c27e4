/* One number that shows whether two runs of a call gave the same bits. */
#ifndef DIAGTRACE_BENCH_HOST_CHECKSUM_H
#define DIAGTRACE_BENCH_HOST_CHECKSUM_H

#include "bench/host/invocation.h"

/* How many elements of an argument are checksummed: the documented extent of an array that the call
 * writes, and 0 for a workspace or any other argument. */
size_t checksummed_elements(const struct invocation *call, unsigned index);

/* The CRC-32 of those arrays one after another, as zlib.crc32 gives it in Python. */
uint32_t output_checksum(const struct invocation *call);

#endif
