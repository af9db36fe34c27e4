/* Places in the program's code, as JSON. */
#ifndef DIAGTRACE_VIEW_PLACES_H
#define DIAGTRACE_VIEW_PLACES_H

#include "base/json.h"

cJSON *place_json(const struct call *call, struct code_address address);

/* The program's stack at the call, or NULL if it was not recorded. */
cJSON *stack_json(const struct call *call);

/* Gives NULL for NULL. */
cJSON *source_json(const struct source_line *source);

/* Gives the length of the name of the installed Python package that has the file, or 0. */
int python_package_of(const char *path, const char **package);

#endif
