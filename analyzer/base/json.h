/* Building JSON that holds 64-bit integers exactly, and is valid whatever bytes a trace holds. */
#ifndef DIAGTRACE_BASE_JSON_H
#define DIAGTRACE_BASE_JSON_H

#include "common/call/call.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* Each of these gives null for NULL or NaN. */
cJSON *json_text(const char *text);
cJSON *json_measure(double number);

cJSON *json_count(uint64_t count);
/* A time of 0 gives null, as for a log that has no times, unless it was `measured`. */
cJSON *json_time(uint64_t ns, bool measured);

cJSON *json_value(struct value value);
cJSON *json_address(uint64_t address);
cJSON *json_shape_arguments(const struct routine *routine, const uint64_t *inputs);

/* Gives the item back. */
cJSON *json_add(cJSON *object, const char *key, cJSON *item);

/* Gives the new, empty object. */
cJSON *json_append_object(cJSON *list);

/* These give NULL if there is no such member, or no object. */
static inline cJSON *json_member(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const char *json_member_text(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(json_member(object, key));
}

/* Adds `device_ns` if any was measured. */
void json_add_device_time(cJSON *object, uint64_t device_ns);

/* Prints the item with no newline, and deletes it. Only this function repairs text that is not
 * valid UTF-8, so do not print with cJSON's own. */
void json_print(FILE *out, cJSON *item);

/* Prints one element of an array that is too long to build, on a line of its own. */
void json_print_element(FILE *out, size_t index, cJSON *item);

/* Turns NAME=VALUE into an object with that one member, and NULL into an empty one. */
cJSON *setting_json(const char *setting);

#endif
