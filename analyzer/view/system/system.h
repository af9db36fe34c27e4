/* The description of a run and its machine, as a JSON object that every format is printed from. */
#ifndef DIAGTRACE_VIEW_SYSTEM_SYSTEM_H
#define DIAGTRACE_VIEW_SYSTEM_SYSTEM_H

#include "base/json.h"
#include "view/view.h"

/* Of this machine if there are no inputs. */
cJSON *system_json(const struct inputs *inputs);

#endif
