/* What the two kinds of check share. */
#ifndef DIAGTRACE_BENCH_VERIFY_CHECK_H
#define DIAGTRACE_BENCH_VERIFY_CHECK_H

#include "bench/host/replay.h"
#include "bench/job.h"

#include <complex.h>

/* The worst of the errors that one kind of check found, each relative to its operand's size. */
struct assessment {
	char checked[96]; /* the names of what it covered, each after a space */
	char worst[32];
	double error;
	double tolerance;
	struct problem obstacle; /* empty unless something could not be checked */
};

void assessment_add(struct assessment *assessment, const char *name, double error,
		    double tolerance);

static inline bool assessment_is_wrong(const struct assessment *assessment)
{
	return assessment->error > assessment->tolerance;
}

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

/* A call as the reference can make it. For a batch, or a product of narrow or packed factors, that
 * is the ordinary routine, once for each member. */
struct plain_call {
	struct invocation call;
	size_t members;
};

/* It borrows the replay's operands. */
bool plain_call_of(const struct replay *replay, struct plain_call *plain, struct problem *problem);

struct member {
	struct invocation call;
	struct operand operands[CATALOG_MAX_ARGS];
};

/* Narrows a plain call's operands to those of one member. */
void take_member(const struct plain_call *plain, size_t index, struct member *member);

void check_residuals(const struct invocation *call, struct assessment *assessment);

bool has_comparable_results(const struct catalog_function *function);

/* Asks the reference's process to run compare_with_own. */
void check_against_reference(const struct job *job, const struct plain_call *plain,
			     struct assessment *assessment);

/* Makes the call with this process's library on the inputs of `theirs`, and compares. */
void compare_with_own(const struct job *job, const struct plain_call *theirs,
		      struct assessment *assessment);

#endif
