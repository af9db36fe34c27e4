/* The parts of a system's description as text. */
#ifndef DIAGTRACE_VIEW_SYSTEM_TEXT_H
#define DIAGTRACE_VIEW_SYSTEM_TEXT_H

#include "base/json.h"

/* Any item as one line of plain words, not yet escaped. The caller frees it. */
char *system_item_text(const cJSON *item);

/* A row for each fact: its section, key and value, and then `row_end`. */
void print_system_csv(FILE *out, const cJSON *system, const char *row_end);

#endif
