/* Completing a call's scalar arguments. */
#ifndef DIAGTRACE_BENCH_HOST_ARGUMENTS_H
#define DIAGTRACE_BENCH_HOST_ARGUMENTS_H

#include "bench/host/invocation.h"

/* A number as the catalog's expressions give it: a letter's code, an enumerator or itself. */
bool set_from_number(struct call_draft *draft, unsigned index, double number);

/* Gives a bit for each input word that it set. */
uint64_t apply_defaults(struct call_draft *draft);

/* Asks the library for the workspace sizes that are still unknown, and adds their bits. */
bool query_workspace(struct invocation *invocation, uint64_t *queried, struct problem *problem);

/* Fails, naming them, if inputs that the call needs are unknown. `spared` ones may be. */
bool check_arguments(const struct call_draft *draft, uint64_t spared, struct problem *problem);

#endif
