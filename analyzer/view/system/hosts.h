/* How the hosts of a run differ. */
#ifndef DIAGTRACE_VIEW_SYSTEM_HOSTS_H
#define DIAGTRACE_VIEW_SYSTEM_HOSTS_H

#include "base/json.h"
#include "view/view.h"

/* The groups of hosts that are alike, the largest first, each with its `names`, `ranks` and
 * `differences`. NULL if there is only one host. */
cJSON *hosts_json(const struct inputs *inputs);

/* The groups of hosts in a system's description, or NULL. */
const cJSON *hosts_of(const cJSON *system);

#endif
