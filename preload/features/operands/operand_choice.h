/* DIAGTRACE_CAPTURE and DIAGTRACE_CHECK: which calls have their operands saved or searched. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_OPERAND_CHOICE_H
#define DIAGTRACE_FEATURES_OPERANDS_OPERAND_CHOICE_H

#include "common/catalog/catalog.h"

/* What the setting asks for one function. */
struct operand_choice {
	uint32_t items; /* a bit for each GLOB that matches it */
	bool on_error;
	bool on_nan;
};

/* Parsers for the two variables. CAPTURE may switch on the check, so CHECK must be read first. */
const char *nan_check_parse(const char *value);
const char *operand_choice_parse(const char *value);

bool nan_check_is_wanted(void);

/* Needs the critical section. */
struct operand_choice operand_choice_for(const struct catalog_function *function);

/* Counts a call, sets `number` to its place among the function's calls, and says whether a GLOB or
 * GLOB@N selects it. */
bool operand_choice_count(struct operand_choice choice, const struct catalog_function *function,
			  bool is_query, uint64_t *number);

/* True only the first time that it is asked of a function. */
bool operand_choice_takes_handed_nan(const struct catalog_function *function);

/* In the child of a fork, whose trace counts from 1. */
void operand_choice_after_fork(void);

#endif
