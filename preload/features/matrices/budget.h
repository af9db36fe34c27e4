/* The shares of the process's age that may go on looking at matrices. They add up to 0.85%. */
#ifndef DIAGTRACE_FEATURES_MATRICES_BUDGET_H
#define DIAGTRACE_FEATURES_MATRICES_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* A sample reads a few elements of a call, in some microseconds. New sites have a share of their
 * own, so that one loop cannot use up what the next needs. */
enum sampling_share {
	FOR_NEW_SITES,
	FOR_KNOWN_SITES,
	SAMPLING_SHARE_COUNT
};

/* Samples are allowed in bursts, since a loop shows only in consecutive calls. */
bool budget_allows_sample(enum sampling_share share, uint64_t now);

/* Charges the time since `start`, less any that went on whole matrices. */
void budget_charge_sample(enum sampling_share share, uint64_t start);

/* For reading whole matrices. */
bool budget_allows_reading(uint64_t bytes);
void budget_charge_reading(uint64_t start, uint64_t bytes);

void budget_after_fork(void);

#endif
