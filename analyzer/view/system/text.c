#include "view/system/text.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"

#include <stdlib.h>

static void print_item(FILE *out, const cJSON *item)
{
	if (!cJSON_IsArray(item) && !cJSON_IsObject(item)) {
		fputs(item && item->valuestring ? item->valuestring : "unknown", out);
		return;
	}
	const char *separator = "";
	const cJSON *part;
	cJSON_ArrayForEach(part, item) {
		if (cJSON_IsNull(part))
			continue;
		fprintf(out, "%s%s%s", separator, part->string ? part->string : "",
			part->string ? "=" : "");
		print_item(out, part);
		separator = cJSON_IsObject(item) ? " " : ", ";
	}
}

char *system_item_text(const cJSON *item)
{
	struct memstream text;
	print_item(memstream_open(&text), item);
	return memstream_close(&text);
}

static void print_csv_rows(FILE *out, const char *section, const char *key, const cJSON *item,
			   const char *row_end)
{
	const cJSON *part;
	size_t index = 0;
	cJSON_ArrayForEach(part, item) {
		char *inner = part->string
				      ? format_text("%s%s%s", key, *key ? "." : "", part->string)
				      : format_text("%s%s%zu", key, *key ? "." : "", index++);
		print_csv_rows(out, section, inner, part, row_end);
		free(inner);
	}
	if (!item->valuestring)
		return;
	print_csv_cell(out, section);
	fputc(',', out);
	print_csv_cell(out, key);
	fputc(',', out);
	print_csv_cell(out, item->valuestring);
	fputs(row_end, out);
}

void print_system_csv(FILE *out, const cJSON *system, const char *row_end)
{
	const cJSON *section;
	cJSON_ArrayForEach(section, system)
		print_csv_rows(out, section->string, "", section, row_end);
}
