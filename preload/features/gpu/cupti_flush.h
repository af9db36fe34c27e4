/* When to ask CUPTI for its records. By itself it hands back only full buffers, and a process that
 * is killed loses the rest. */
#ifndef DIAGTRACE_FEATURES_GPU_CUPTI_FLUSH_H
#define DIAGTRACE_FEATURES_GPU_CUPTI_FLUSH_H

#include "features/state/rule_value.h"
#include <stdbool.h>
#include <stdint.h>

/* Takes the loader's lock, so it must not run in the critical section. */
void cupti_flush_begin(int (*flush_all)(uint32_t flags));
void cupti_flush_end(void);

/* For _exit and exec, outside the critical section. It is safe in a signal handler, provided that
 * the signal mask is still as the program left it. */
void cupti_before_leaving(void);

/* A thread has entered, or left, a driver call that gives a device work. */
void cupti_note_launch(bool has_entered);

/* The program has waited for a device, given 0. Given 1 it is about to destroy a context, whose
 * records must be fetched first, whatever that costs. */
builtin_function cuda_waited;

#endif
