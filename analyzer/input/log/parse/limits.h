/* The limits on text input. diagtrace-logs(7) and diag-bench(1) state them. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_LIMITS_H
#define DIAGTRACE_INPUT_LOG_PARSE_LIMITS_H

/* Past these, a line is skipped or is not understood. */
#define LOG_LONGEST_LINE ((size_t)1 << 20)
#define LOG_LONGEST_NAME 1024
#define LOG_LONGEST_VALUE 4096
#define LOG_MAX_DEPTH 64
#define LOG_LARGEST_SUM ((uint64_t)INT64_MAX) /* of calls, and of nanoseconds */

/* Past these, the input is refused. */
#define LOG_MOST_IDLE_BYTES ((uint64_t)1 << 30) /* with no record among them */
#define LOG_MOST_IDLE_LINES 20000000
#define LOG_MOST_WRITERS 100000	    /* ranks or threads in one log */
#define LOG_MOST_HELD_LINES 4000000 /* in blocks that have not ended */
#define LOG_MOST_NAMES 100000	    /* of functions and arguments that the catalog lacks */
#define MOST_BENCH_LINES 500000

#endif
