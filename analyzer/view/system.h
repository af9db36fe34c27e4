/* The description of a run and its machine, as a JSON object that every format is printed from. */
#ifndef DIAGTRACE_VIEW_SYSTEM_H
#define DIAGTRACE_VIEW_SYSTEM_H

#include "view/json.h"
#include "view/view.h"

/* Of this machine if there are no inputs. */
cJSON *system_json(const struct inputs *inputs);

/* Any item as one line of plain words, not yet escaped. The caller frees it. */
char *system_item_text(const cJSON *item);

/* A row for each fact: its section, key and value, and then `row_end`. */
void print_system_csv(FILE *out, const cJSON *system, const char *row_end);

#endif
