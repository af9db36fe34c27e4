/* Running the catalog's state rules on a live call. */
#ifndef DIAGTRACE_FEATURES_STATE_STATE_RULE_H
#define DIAGTRACE_FEATURES_STATE_STATE_RULE_H

#include "common/catalog/state_rules.h"
#include "features/state/rule_value.h"

/* At start-up. The table must last. */
void state_rules_use(builtin_function *const table[BUILTIN_COUNT]);

struct rule_value state_rule_run(catalog_state_rule rule, const struct rule_call *call);

/* Whether a rule only looks up attributes, and reads no argument but this one. */
bool state_rule_follows_from(catalog_state_rule rule, size_t index);

/* An integer or a pointer, as a state rule sees it. */
struct rule_value state_rule_argument(size_t index, const struct rule_call *call);

#endif
