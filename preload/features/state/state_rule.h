/* Running the catalog's state rules on a live call. */
#ifndef DIAGTRACE_FEATURES_STATE_STATE_RULE_H
#define DIAGTRACE_FEATURES_STATE_STATE_RULE_H

#include "common/catalog/state_rules.h"
#include "features/state/rule_value.h"

/* At start-up. The table must last. */
void state_rules_use(builtin_function *const table[BUILTIN_COUNT]);

struct rule_value state_rule_run(catalog_state_rule rule, const struct rule_call *call);

/* Whether a rule depends only on attributes and on one argument: on its value if `count` is 0, and
 * otherwise on the first `count` integers that it points to. */
bool state_rule_follows_from(catalog_state_rule rule, size_t index, int32_t count);

/* An integer or a pointer, as a state rule sees it. */
struct rule_value state_rule_argument(size_t index, const struct rule_call *call);

#endif
