#include "view/system/text.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"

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

static void visit_rows(const char *section, const char *key, const cJSON *item,
		       system_row_visitor *visit, void *context)
{
	const cJSON *part;
	size_t index = 0;
	cJSON_ArrayForEach(part, item) {
		char *inner = part->string
				      ? format_text("%s%s%s", key, *key ? "." : "", part->string)
				      : format_text("%s%s%zu", key, *key ? "." : "", index++);
		visit_rows(section, inner, part, visit, context);
		free(inner);
	}
	if (item->valuestring)
		visit(context, &(struct system_row){section, key, item->valuestring});
}

void for_each_system_row(const cJSON *system, system_row_visitor *visit, void *context)
{
	const cJSON *section;
	cJSON_ArrayForEach(section, system)
		visit_rows(section->string, "", section, visit, context);
}
