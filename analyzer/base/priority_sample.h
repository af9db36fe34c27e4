/* Priority sampling (Duffield, Lund and Thorup, 2007), to estimate a sum from some of its terms.
 * The items are put in a random order that favours the large ones. Every prefix of that order is a
 * sample, so the caller can stop whenever its time is up. */
#ifndef DIAGTRACE_BASE_PRIORITY_SAMPLE_H
#define DIAGTRACE_BASE_PRIORITY_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sample_item {
	size_t id;
	uint32_t kind;	 /* the sample is spread evenly over the kinds */
	double size;	 /* a guess at its term, in any unit; above 0 */
	double cost;	 /* a guess at what measuring it takes, in any unit; above 0 */
	bool has_failed; /* it was taken but could not be measured, so its term is 0 */
	double priority; /* set by sample_order */
	double weight;	 /* set by sample_weigh */
};

/* Sorts the items into the order in which to measure them. The smallest item of each kind goes
 * first, unless there are more than `most_kinds_first` kinds. */
void sample_order(struct sample_item *items, size_t count, uint64_t seed, size_t most_kinds_first);

/* Weighs the first `taken` items, so that the sum of weight times term estimates the sum over all
 * the items. No weight is under 1, and all are 1 if every item was taken. */
void sample_weigh(struct sample_item *items, size_t count, size_t taken);

#endif
