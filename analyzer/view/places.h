/* Places in the program's code, as JSON. */
#ifndef DIAGTRACE_VIEW_PLACES_H
#define DIAGTRACE_VIEW_PLACES_H

#include "base/json.h"

cJSON *place_json(const struct call *call, struct code_address address);

/* Adds nothing unless the program's stack was kept. */
void add_stack_json(cJSON *object, const struct call *call);

#endif
