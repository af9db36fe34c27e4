/* The parts of a system's description as text. */
#ifndef DIAGTRACE_VIEW_SYSTEM_TEXT_H
#define DIAGTRACE_VIEW_SYSTEM_TEXT_H

#include "base/json.h"

/* Any item as one line of plain words, not yet escaped. The caller frees it. */
char *system_item_text(const cJSON *item);

/* One fact, for CSV. The key of a nested fact is its path, such as 0.version. */
struct system_row {
	const char *section;
	const char *key;
	const char *value;
};

typedef void system_row_visitor(void *context, const struct system_row *row);

void for_each_system_row(const cJSON *system, system_row_visitor *visit, void *context);

#endif
