/* What state rules, and the builtins that they call, work on. */
#ifndef DIAGTRACE_FEATURES_STATE_RULE_VALUE_H
#define DIAGTRACE_FEATURES_STATE_RULE_VALUE_H

#include "arch/machine.h"
#include "record/arg_spec.h"

struct rule_call {
	const struct arg_spec *spec;
	const struct saved_call *saved;
};

struct rule_value {
	int64_t number;
	bool known;
};

#define UNKNOWN_VALUE ((struct rule_value){0, false})
#define KNOWN_VALUE(number) ((struct rule_value){(int64_t)(number), true})

/* A builtin is called only if its operand is known. It may load a library only from an on-entry or
 * on-success rule. */
typedef struct rule_value builtin_function(const struct rule_call *call, int64_t operand);

#endif
