/* Hexadecimal digits, for places where printf is too slow: at start-up, and in a traced call. */
#ifndef DIAGTRACE_RUNTIME_HEXADECIMAL_H
#define DIAGTRACE_RUNTIME_HEXADECIMAL_H

#include <stdint.h>

/* Gives the end of the digits. It adds no terminating zero. */
static inline char *put_hexadecimal(char *out, uint64_t number)
{
	for (int shift = (63 - __builtin_clzll(number | 1)) / 4 * 4; shift >= 0; shift -= 4)
		*out++ = "0123456789abcdef"[number >> shift & 15];
	return out;
}

#endif
