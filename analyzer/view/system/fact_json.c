#include "view/system/fact_json.h"

#include "common/base/allocate.h"
#include "common/probe/process.h"
#include "input/trace/command_line.h"

#include <stdlib.h>
#include <string.h>

static cJSON *list_json(const struct fact *fact)
{
	cJSON *list = cJSON_CreateArray();
	for (size_t at = 0; at < fact->length; at += strlen(fact->value + at) + 1)
		cJSON_AddItemToArray(list, json_text(fact->value + at));
	return list;
}

static cJSON *command_json(const struct fact *argv)
{
	char *command = command_line_text(argv);
	cJSON *item = json_text(command);
	free(command);
	return item;
}

/* A key such as devices.0.name is a member of an element of a list. Elements come in order. */
static cJSON *owner_of(cJSON *section, const char **key)
{
	const char *dot = strchr(*key, '.');
	char *member = NULL;
	long index = dot ? strtol(dot + 1, &member, 10) : 0;
	if (!section || !dot || *member != '.' || index < 0)
		return section;
	char *name = checked(strndup(*key, dot - *key));
	cJSON *list = json_member(section, name);
	list = list ? list : json_add(section, name, cJSON_CreateArray());
	free(name);
	if (!cJSON_IsArray(list) || index > cJSON_GetArraySize(list))
		return NULL;
	if (index == cJSON_GetArraySize(list))
		cJSON_AddItemToArray(list, cJSON_CreateObject());
	*key = member + 1;
	cJSON *element = cJSON_GetArrayItem(list, (int)index);
	return cJSON_IsObject(element) ? element : NULL;
}

void add_fact_member(void *owner, const struct fact *given)
{
	struct fact fact = *given;
	cJSON *section = owner_of(owner, &fact.key);
	if (!section || json_member(section, fact.key) ||
	    strcmp(fact.key, LAUNCH_COMMAND_FACT) == 0)
		return;
	char *value = memcpy(allocate(given->length + 1), given->value, given->length);
	fact.value = value;
	if (fact.kind == FACT_LIST && strcmp(fact.key, "argv") == 0)
		json_add(section, "command", command_json(&fact));

	if (fact.kind == FACT_NUMBER) {
		json_add(section, fact.key, json_count(strtoull(value, NULL, 10)));
	} else if (fact.kind == FACT_LIST) {
		json_add(section, fact.key, list_json(&fact));
	} else if (fact.kind == FACT_FAILURE) {
		char *key = format_text("%s_error", fact.key);
		json_add(section, fact.key, cJSON_CreateNull());
		json_add(section, key, json_text(value));
		free(key);
	} else {
		json_add(section, fact.key, json_text(value));
	}
	free(value);
}
