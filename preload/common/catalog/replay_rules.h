/* What the catalog knows about repeating a call: values for arguments that a line leaves out, and
 * how to make operands that the function accepts. */
#ifndef DIAGTRACE_COMMON_CATALOG_REPLAY_RULES_H
#define DIAGTRACE_COMMON_CATALOG_REPLAY_RULES_H

#include "common/catalog/catalog.h"

/* A rule's expression finds `index`, the position of an array's element from 0, in this slot of the
 * values. */
#define CATALOG_INDEX_SLOT (CATALOG_MAX_ARGS - 1)

/* In these, "our" means of the function that is being repeated. */
enum catalog_rule_kind {
	RULE_END,
	RULE_DEFAULT,  /* `first` is the value of `arg` */
	RULE_VALUES,   /* `first` is each element of `arg`, and is linear in the index */
	RULE_DOMINANT, /* `arg` has `first` diagonal elements, and `second` is where each lies */
	RULE_BEFORE,   /* the function `other` is called first if `first` holds */
	RULE_BIND,     /* its scalar `arg` is `first`, an expression over ours */
	RULE_SHARE,    /* its array `arg` is our array `other` */
	RULE_COMPARE,  /* `first` says whether the function defines each element of `arg` */
	RULE_RESIDUAL, /* `first` is the number of the equation that `arg` satisfies */
	RULE_REFUSE,   /* no replay if `first` holds; `second` is the reason, for catalog_text */
	RULE_BATCH,    /* the call has `first` members */
	/* Each member has `first` elements of `arg`, and starts `second` elements after the member
	 * before it. */
	RULE_MEMBERS,
	RULE_SIZED,   /* the function `other` gives the bytes in `arg`; RULE_BIND follows */
	RULE_VARIANT, /* if `first` holds, each member gives what the function `other` would */
	RULE_SAME,    /* that function's argument `arg` is our argument `other` */
	/* For the rest, CATALOG_INDEX_SLOT holds the call's status. */
	RULE_MEANS,	/* if `first` holds, `second` says what went wrong, for catalog_text */
	RULE_TOLERATE,	/* if `first` holds, nothing went wrong */
	RULE_COMPLAINS, /* libraries call this function to report an illegal argument */
};

struct catalog_rule {
	catalog_expression first;
	catalog_expression second;
	uint16_t other;
	uint8_t kind;
	uint8_t arg;
};

extern const struct catalog_rule catalog_rules[];
extern const uint32_t catalog_first_rules[];

static inline const struct catalog_rule *catalog_rules_of(const struct catalog_function *function)
{
	return &catalog_rules[catalog_first_rules[function - catalog_functions]];
}

/* The first rule of a kind, or NULL. */
static inline const struct catalog_rule *catalog_find_rule(const struct catalog_function *function,
							   enum catalog_rule_kind kind)
{
	for (const struct catalog_rule *rule = catalog_rules_of(function); rule->kind; rule++)
		if (rule->kind == kind)
			return rule;
	return NULL;
}

static inline bool catalog_is_error_handler(const struct catalog_function *function)
{
	return function && (function->flags & CATALOG_NO_BENCH) &&
	       catalog_find_rule(function, RULE_COMPLAINS);
}

#endif
