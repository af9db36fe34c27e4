/* Learning, for each site, the sizes at which its calls are tiny. */
#ifndef DIAGTRACE_RECORD_COUNTING_RANGES_H
#define DIAGTRACE_RECORD_COUNTING_RANGES_H

#include "record/counting/paths.h"

/* A counted call that turns out to take this long is recorded after all. */
uint64_t long_call_ticks(void);

/* The site's next calls are recorded, until it has shown itself tiny and frequent again. */
void ranges_forget(struct path_site *site);

bool ranges_include(const struct path_site *site, const int64_t *sizes);

/* False if a call of these sizes may be long, however quickly another one returned. */
bool sizes_are_small(const struct arg_spec *spec, const int64_t *sizes);

/* Widens the ranges to take in a call that took `ticks`, if all the calls in them are then likely
 * to be short. `path` is the call's own. */
bool ranges_widen(struct path_site *site, struct call_path *path, const int64_t *sizes,
		  uint64_t ticks);

/* Each failure in a row doubles the number of calls until the next trial. */
void ranges_note_failed_trial(struct path_site *site);

#endif
