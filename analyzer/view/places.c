#include "view/places.h"

#include "common/base/allocate.h"
#include "source/call_source.h"
#include "source/sites.h"

#include <string.h>

cJSON *place_json(const struct call *call, struct code_address address)
{
	const struct source_place unknown = {0};
	bool is_known = code_address_is_known(address);
	const struct source_place *place = is_known ? source_place_of(call, address) : &unknown;
	cJSON *object = cJSON_CreateObject();
	json_add(object, "object", json_text(address.object ? address.object->path : NULL));
	json_add(object, "offset", is_known ? json_address(address.offset) : cJSON_CreateNull());
	json_add(object, "function", json_text(place->function));
	json_add(object, "file", json_text(place->file));
	json_add(object, "line", place->file ? json_count(place->line) : cJSON_CreateNull());
	return object;
}

cJSON *stack_json(const struct call *call)
{
	if (!call->stack)
		return NULL;
	cJSON *stack = checked(cJSON_CreateArray());
	for (size_t i = 0; i < call->stack->count; i++)
		cJSON_AddItemToArray(stack, place_json(call, call->stack->frames[i]));
	return stack;
}

cJSON *source_json(const struct source_line *source)
{
	if (!source)
		return NULL;
	cJSON *object = cJSON_CreateObject();
	json_add(object, "file", json_text(source->file->path));
	json_add(object, "line", source->line ? json_count(source->line) : cJSON_CreateNull());
	json_add(object, "function", json_text(source->function));
	json_add(object, "language", json_text(source_language_name(source)));
	return object;
}

int python_package_of(const char *path, const char **package)
{
	*package = strstr(path, "-packages/");
	*package = *package ? *package + strlen("-packages/") : "";
	return strchr(*package, '/') ? (int)strcspn(*package, "/.") : 0;
}
