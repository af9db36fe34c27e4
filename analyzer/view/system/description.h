/* Turning the facts of some inputs into a JSON object, with one member for each section. */
#ifndef DIAGTRACE_VIEW_SYSTEM_DESCRIPTION_H
#define DIAGTRACE_VIEW_SYSTEM_DESCRIPTION_H

#include "base/json.h"
#include "view/view.h"

/* Describes this machine if there are no inputs. Takes over `hosts`, which may be NULL. */
cJSON *describe_system(const struct inputs *inputs, cJSON *hosts);

#endif
