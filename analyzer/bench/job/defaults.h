/* Completing a call's scalar arguments. */
#ifndef DIAGTRACE_BENCH_JOB_DEFAULTS_H
#define DIAGTRACE_BENCH_JOB_DEFAULTS_H

#include "bench/base/problem.h"
#include "common/call/call_draft.h"

/* Whether the field, which may be NULL, is an input that the draft has no value for. */
bool is_unknown_input(const struct call_draft *draft, const struct field *field);

/* A number as the catalog's expressions give it: a letter's code, an enumerator or itself. */
bool set_from_number(struct call_draft *draft, unsigned index, double number);

/* Gives a bit for each input word that it set. */
uint64_t apply_defaults(struct call_draft *draft);

/* Fails, naming them, if inputs that the call needs are unknown. `spared` ones may be. */
bool check_arguments(const struct call_draft *draft, uint64_t spared, struct problem *problem);

#endif
