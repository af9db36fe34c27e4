#include "base/json.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

cJSON *json_text(const char *text)
{
	return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

cJSON *json_measure(double number)
{
	return isfinite(number) ? cJSON_CreateRaw(real_text((float)number, true).text)
				: cJSON_CreateNull();
}

cJSON *json_count(uint64_t count)
{
	return json_value((struct value){VALUE_UNSIGNED, .integer = (int64_t)count});
}

cJSON *json_time(uint64_t ns, bool measured)
{
	return ns || measured ? json_count(ns) : cJSON_CreateNull();
}

/* JSON has no NaN or infinity, so they become strings. null would say that the value is unknown. */
static cJSON *json_real(double real, bool single_precision)
{
	if (isfinite(real))
		return cJSON_CreateRaw(real_text(real, single_precision).text);
	return cJSON_CreateString(isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
}

static cJSON *json_list(const char *integers)
{
	char *text = format_text("[%s]", integers);
	cJSON *list = cJSON_CreateRaw(text);
	free(text);
	return list;
}

cJSON *json_value(struct value value)
{
	struct short_text buffer;
	switch (value.kind) {
	case VALUE_UNKNOWN:
		return cJSON_CreateNull();
	case VALUE_SIGNED:
	case VALUE_UNSIGNED:
		return cJSON_CreateRaw(value_text(&value, &buffer));
	case VALUE_REAL:
		return json_real(value.real, value.single_precision);
	case VALUE_COMPLEX: {
		cJSON *pair = cJSON_CreateArray();
		cJSON_AddItemToArray(pair, json_real(value.real, value.single_precision));
		cJSON_AddItemToArray(pair, json_real(value.imaginary, value.single_precision));
		return pair;
	}
	default:
		return value.is_list && !isnan(list_product(value.text))
			       ? json_list(value.text)
			       : json_text(value_text(&value, &buffer));
	}
}

cJSON *json_shape_arguments(const struct routine *routine, const uint64_t *inputs)
{
	cJSON *args = cJSON_CreateObject();
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field))
			json_add(args, field->name,
				 json_value(field_value(routine, field, inputs)));
	return args;
}

cJSON *json_add(cJSON *object, const char *key, cJSON *item)
{
	cJSON_AddItemToObject(checked(object), key, checked(item));
	return item;
}

cJSON *json_append_object(cJSON *list)
{
	cJSON *object = checked(cJSON_CreateObject());
	cJSON_AddItemToArray(list, object);
	return object;
}

void json_add_device_time(cJSON *object, uint64_t device_ns)
{
	if (device_ns > 0)
		json_add(object, "device_ns", json_count(device_ns));
}

void json_print(FILE *out, cJSON *item)
{
	char *text = checked(cJSON_PrintUnformatted(item));
	print_json_safely(out, text);
	free(text);
	cJSON_Delete(item);
}

void json_print_element(FILE *out, size_t index, cJSON *item)
{
	fputs(index ? ",\n" : "\n", out);
	json_print(out, item);
}

cJSON *json_address(uint64_t address)
{
	return json_value((struct value){VALUE_ADDRESS, .integer = (int64_t)address});
}

cJSON *setting_json(const char *setting)
{
	cJSON *object = checked(cJSON_CreateObject());
	const char *equals = setting ? strchr(setting, '=') : NULL;
	if (equals) {
		char *name = checked(strndup(setting, (size_t)(equals - setting)));
		cJSON_AddItemToObject(object, name, json_text(equals + 1));
		free(name);
	}
	return object;
}
