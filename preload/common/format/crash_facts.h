/* The facts in which the preload leaves evidence of why a call went wrong. */
#ifndef DIAGTRACE_COMMON_FORMAT_CRASH_FACTS_H
#define DIAGTRACE_COMMON_FORMAT_CRASH_FACTS_H

/* A section about the thread that ran off its stack, and its keys. */
#define STACK_OVERFLOW "stack_overflow"
#define OVERFLOW_TID "tid"
#define OVERFLOW_STACK_BYTES "stack_bytes"
#define OVERFLOW_FREE_BYTES "free_bytes" /* when the program's call began */
#define OVERFLOW_THREAD "thread"	 /* one of the next three */
#define MAIN_THREAD "main"
#define OPENMP_THREAD "openmp"
#define OTHER_THREAD "other"

/* In the section `run`: the smallest stack of a thread that made calls, if it is under 1 MiB. */
#define SMALL_STACK_BYTES "small_stack_bytes"

/* Sections whose keys are the names of functions that return a complex number. The first has those
 * that return it through a hidden first argument. The second has those whose first caller expected
 * the other convention, with the integers that it meant to pass. */
#define HIDDEN_RESULTS "hidden_results"
#define SHIFTED_ARGUMENTS "shifted_arguments"

#endif
