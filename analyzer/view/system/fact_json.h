/* Facts as the members of a JSON object. */
#ifndef DIAGTRACE_VIEW_SYSTEM_FACT_JSON_H
#define DIAGTRACE_VIEW_SYSTEM_FACT_JSON_H

#include "base/json.h"
#include "common/probe/system_probe.h"

/* A fact_sink whose context is a cJSON object. It does nothing if that is NULL. Of facts with one
 * key, the first counts. */
void add_fact_member(void *owner, const struct fact *given);

#endif
