/* Reading the arguments and results of a call that has been made. */
#ifndef DIAGTRACE_BENCH_VERIFY_CALL_VALUES_H
#define DIAGTRACE_BENCH_VERIFY_CALL_VALUES_H

#include "bench/host/invocation.h"

#include <complex.h>

double epsilon_of(enum catalog_type type);
double complex element_of(const void *data, enum catalog_type type, size_t index);

/* What an operand held when the call began, if the call reads it. */
static inline const void *input_data(const struct operand *operand)
{
	return operand->saved ? operand->saved : operand->data;
}

/* As routine_numbers, with the call's scalar outputs too. */
void numbers_after(const struct invocation *call, double numbers[CATALOG_MAX_ARGS]);

/* The argument of that name, or -1. */
int argument_index(const struct invocation *call, const char *name);

#endif
