/* What must be checked in a call that is only counted: its sizes on entry, and on return its status
 * and one real value. */
#ifndef DIAGTRACE_RECORD_COUNTING_RULE_H
#define DIAGTRACE_RECORD_COUNTING_RULE_H

#include "arch/machine.h"
#include "record/arg_spec.h"

/* Fills in `spec->counting`. It needs the critical section. */
void counting_rule_prepare(struct arg_spec *spec);

/* Loads the arguments that `spec->counting.sizes` lists. Gives false if one cannot be read. */
bool load_sizes(const struct arg_spec *spec, const struct saved_call *saved, int64_t *sizes);

static inline bool size_marks_query(const struct arg_spec *spec, unsigned index)
{
	return spec->aggregate_rule.query_words >> spec->counting.sizes[index] & 1;
}

/* Says whether a call that has returned failed, or gave a NaN or an Inf. */
bool has_gone_wrong(const struct arg_spec *spec, const struct saved_call *saved);

static inline bool is_poll(const struct arg_spec *spec)
{
	return spec->function->flags & CATALOG_POLLS;
}

/* Says whether the function is a poll (see polls.h) whose calls no observer needs to see one by
 * one. */
bool poll_may_be_counted(const struct arg_spec *spec);

#endif
