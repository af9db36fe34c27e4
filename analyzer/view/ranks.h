/* How a job's ranks compare, in each format. */
#ifndef DIAGTRACE_VIEW_RANKS_H
#define DIAGTRACE_VIEW_RANKS_H

#include "common/call/profile_text.h"
#include "model/rank_profile.h"
#include "view/table.h"

/* The ranks that have a trace among the inputs, and those that have none, as in 0-3,7. The caller
 * frees the text. */
char *present_ranks_text(const struct balance *balance);
char *missing_ranks_text(const struct balance *balance);

/* Prints how the time is spread over the ranks, and which are missing. Prints nothing for a run
 * without ranks. */
void print_balance_text(FILE *out, const struct balance *balance);

/* The columns of a `struct spread`. Other tables end with these by calling it. */
void describe_spread(struct table *table, const void *row);

/* The same columns, for the text of a profile. */
struct profile_columns spread_columns(const struct rank_profile *ranks);

cJSON *balance_json(const struct balance *balance);
cJSON *spread_json(struct spread spread);

#endif
