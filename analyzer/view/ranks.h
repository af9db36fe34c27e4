/* How a job's ranks compare, in each format. */
#ifndef DIAGTRACE_VIEW_RANKS_H
#define DIAGTRACE_VIEW_RANKS_H

#include "base/json.h"
#include "common/call/profile_text.h"
#include "model/rank_profile.h"

#define SPREAD_CSV_HEADINGS ",rank_min_ns,rank_mean_ns,rank_max_ns,slowest_rank"

/* Such as 0-3,7, for the ranks that are among the inputs or for those that are not. The caller
 * frees it. */
char *present_ranks_text(const struct balance *balance);
char *missing_ranks_text(const struct balance *balance);

/* The lines about the whole job. There are none without ranks. */
void print_balance_text(FILE *out, const struct balance *balance);

struct profile_columns spread_columns(const struct rank_profile *ranks);

cJSON *balance_json(const struct balance *balance);
cJSON *spread_json(struct spread spread);

/* Four cells, each after a comma. They are empty if no rank made the call. */
void print_spread_cells(FILE *out, struct spread spread);

#endif
