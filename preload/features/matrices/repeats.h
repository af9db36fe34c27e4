/* Finding the calls whose matrix an earlier call had too. */
#ifndef DIAGTRACE_FEATURES_MATRICES_REPEATS_H
#define DIAGTRACE_FEATURES_MATRICES_REPEATS_H

#include "features/matrices/uses.h"

/* `task` stands for what the call does with the matrix; only calls with the same task match. */
void repeats_sample(struct use *use, const struct operand *matrix, uint64_t task,
		    bool is_worth_reading);

void repeats_after_fork(void);

#endif
