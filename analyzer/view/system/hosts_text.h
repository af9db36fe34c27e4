/* Text for a system whose hosts differ: what they share, and then each group of them. */
#ifndef DIAGTRACE_VIEW_SYSTEM_HOSTS_TEXT_H
#define DIAGTRACE_VIEW_SYSTEM_HOSTS_TEXT_H

#include "base/json.h"

/* Replaces each fact that differs between the hosts by a word that says so, and drops the libraries
 * that differ. */
void blank_what_varies(cJSON *system);

/* Starts every line but the first with `indent`. In brief, it takes a dozen lines or so. */
void print_hosts(FILE *out, const cJSON *hosts, const char *indent, bool in_brief);

#endif
