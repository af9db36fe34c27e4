/* Running tests/e2e/features/programs/controlled.c, and reading a profile's table. */
#ifndef DIAGTRACE_TEST_LIVE_SUPPORT_H
#define DIAGTRACE_TEST_LIVE_SUPPORT_H

#include <stdlib.h>
#include <string.h>

#include "common/base/version.h"
#include "support/subjects.h"

#define LIVE_HEADER "# diagtrace " DIAGTRACE_VERSION " live log\n"

#define controlled(words, ...) \
	run_ok(COMMAND(.argv = steps("controlled", words), .env = LIST(__VA_ARGS__), \
		       .traced = true))

/* Each row of the tables in the text as its calls and its indented name, and a heading as a dash.
 */
static inline char *profile_rows(const char *text)
{
	char *rows = "";
	size_t name_column = 0;
	char *rest = formatted("%s", text);
	for (const char *line; (line = strsep(&rest, "\n"));) {
		const char *heading = strstr(line, " nested ") ? strstr(line, "function") : NULL;
		if (heading) {
			name_column = heading - line;
			rows = formatted("%s-\n", rows);
		} else if (name_column && strlen(line) > name_column) {
			rows = formatted("%s%ld %s\n", rows, strtol(line, NULL, 10),
					 line + name_column);
		}
	}
	return rows;
}

#endif
