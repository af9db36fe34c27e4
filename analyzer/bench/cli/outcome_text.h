/* The parts of an outcome as text, for both a single result and a comparison table. */
#ifndef DIAGTRACE_BENCH_CLI_OUTCOME_TEXT_H
#define DIAGTRACE_BENCH_CLI_OUTCOME_TEXT_H

#include "bench/job/outcome.h"

/* `inputs` has a bit for each input word that is wanted. `outputs` chooses all outputs or none. */
static inline bool is_chosen(const struct field *field, bool outputs, uint64_t inputs)
{
	return field->role == FIELD_INPUT ? inputs >> field->word & 1 : outputs;
}

/* Prints NAME=VALUE for each chosen field that is known. `separator` comes before the first. */
void print_values(FILE *out, const char *separator, const struct routine *routine,
		  const uint64_t *words, bool outputs, uint64_t inputs);

const char *state_name(const struct outcome *outcome);
const char *verdict_name(const struct verdict *verdict);

/* NAME=VALUE after a space, for each known input whose word has a bit in `chosen`. */
void print_inputs(FILE *out, const struct routine *routine, const uint64_t *inputs,
		  uint64_t chosen);

/* The file that served the call, and the BLAS beneath it. */
void print_libraries_used(FILE *out, const struct outcome *outcome);

#endif
