/* How the hosts of a run differ. */
#ifndef DIAGTRACE_VIEW_HOSTS_H
#define DIAGTRACE_VIEW_HOSTS_H

#include "view/json.h"
#include "view/view.h"

/* The groups of hosts that are alike, the largest first, each with its `names`, `ranks` and
 * `differences`. NULL if there is only one host. */
cJSON *hosts_json(const struct inputs *inputs);

/* Those groups in a system, or NULL. */
const cJSON *hosts_of(const cJSON *system);

/* Puts a word in place of each fact of a system that is not true of all its hosts, and
 * drops such libraries. */
void blank_what_varies(cJSON *system);

/* Starts every line but the first with `indent`. In brief, it takes a dozen lines or so. */
void print_hosts(FILE *out, const cJSON *hosts, const char *indent, bool in_brief);

#endif
