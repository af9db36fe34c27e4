#include "summaries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rows {
	char **lines;
	size_t count;
};

static void add_rows(struct rows *rows, const char *path, const cJSON *list)
{
	static const char *const steady[] = {"name",	"kernel",    "query", "args",
					     "calls",	"device_ns", "kind",  "severity",
					     "message", "call",	     "count", "command"};
	const cJSON *item;

	cJSON_ArrayForEach(item, list) {
		char *line = formatted("%s", path);

		if (json_find(item, "severity") &&
		    strcmp(json_string(item, "severity"), "note") == 0)
			continue;
		for (size_t i = 0; i < COUNT(steady); i++)
			if (json_find(item, steady[i]))
				line = formatted("%s %s=%s", line, steady[i],
						 cJSON_PrintUnformatted(json_at(item, steady[i])));
		rows->lines = reallocarray(rows->lines, rows->count + 1, sizeof *rows->lines);
		cr_assert_not_null(rows->lines);
		rows->lines[rows->count++] = line;
		if (json_find(item, "children"))
			add_rows(rows, formatted("%s/%s", path, json_string(item, "name")),
				 json_at(item, "children"));
	}
}

char *untimed_rows(const char *command, const char *input)
{
	struct outcome outcome = analyze(command, "--format", "json", input);
	struct rows rows = {0};
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	add_rows(&rows, "",
		 json_at(parse_json(outcome.out),
			 strcmp(command, "check") == 0 ? "findings" : command));
	if (rows.count > 0)
		qsort(rows.lines, rows.count, sizeof *rows.lines, by_text);
	for (size_t i = 0; i < rows.count; i++)
		fprintf(out, "%s\n", rows.lines[i]);
	fclose(out);
	free(rows.lines);
	return text;
}
