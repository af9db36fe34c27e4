/* One number that shows whether two runs of a call gave the same bits. */
#ifndef DIAGTRACE_BENCH_CHECKSUM_H
#define DIAGTRACE_BENCH_CHECKSUM_H

#include "bench/invocation.h"

/* An array that the call writes, other than a workspace. */
bool is_checksummed(const struct invocation *call, unsigned index);

/* The CRC-32 of those arrays one after another, as zlib.crc32 gives it in Python. */
uint32_t output_checksum(const struct invocation *call);

#endif
