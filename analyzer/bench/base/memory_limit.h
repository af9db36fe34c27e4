/* How much memory the operands may take. */
#ifndef DIAGTRACE_BENCH_BASE_MEMORY_LIMIT_H
#define DIAGTRACE_BENCH_BASE_MEMORY_LIMIT_H

/* The bytes that this process can use without being killed: what the machine has free, or the limit
 * of its container or batch job if that is less. Infinite if neither is known. */
double available_memory(void);

#endif
