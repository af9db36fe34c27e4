/* Completing a call's scalar arguments from the catalog's defaults. */
#ifndef DIAGTRACE_BENCH_JOB_DEFAULTS_H
#define DIAGTRACE_BENCH_JOB_DEFAULTS_H

#include "bench/base/problem.h"
#include "common/call/call_draft.h"

/* Whether the field, which may be NULL, is an input that the draft has no value for. */
bool is_unknown_input(const struct call_draft *draft, const struct field *field);

/* Sets argument `index` from the value of a catalog expression, which may stand for a letter or an
 * enumerator. */
bool set_from_number(struct call_draft *draft, unsigned index, double number);

/* Gives a bit for each input word that it set. */
uint64_t apply_defaults(struct call_draft *draft);

/* The same for an input of text, since the catalog's defaults are all numbers. `text` must be a
 * literal: unlike a text that a worker has interned, the process that prints the outcome can read
 * that. It does nothing if the function has no such input. */
uint64_t apply_default_text(struct call_draft *draft, const char *name, const char *text);

/* Fails, naming them, if inputs that the call needs are unknown. An input whose word has a bit in
 * `spared` may be unknown. */
bool check_arguments(const struct call_draft *draft, uint64_t spared, struct problem *problem);

#endif
