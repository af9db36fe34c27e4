#include "common/call/enumerators.h"

#include "common/base/intern.h"
#include "common/base/span.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_COMBINATION 255

/* The names come from the trace, so they may be of any length. */
static const char *combination_text(const struct enumeration *enumeration, int64_t bits)
{
	char text[LONGEST_COMBINATION + sizeof "9223372036854775807"];
	char *end = text;
	for (size_t i = enumeration->count; i-- > 0;) {
		const struct enumerator *member = &enumeration->members[i];
		if (member->value <= 0 || (bits & member->value) != member->value)
			continue;
		size_t length = strlen(member->name);
		if ((size_t)(end - text) + length >= LONGEST_COMBINATION)
			return NULL;
		end = mempcpy(end, member->name, length);
		*end++ = '|';
		bits &= ~member->value;
	}
	if (end == text)
		return NULL;
	if (bits == 0)
		end[-1] = '\0';
	else
		snprintf(end, sizeof text - (size_t)(end - text), "%" PRId64, bits);
	return intern_text(text);
}

const char *enumerator_text(const struct enumeration *enumeration, bool is_bit_set, int64_t number)
{
	for (size_t i = 0; enumeration && i < enumeration->count; i++)
		if (enumeration->members[i].value == number)
			return enumeration->members[i].name;
	return enumeration && number > 0 && is_bit_set ? combination_text(enumeration, number)
						       : NULL;
}

static bool find_member(const struct enumeration *enumeration, struct span name, int64_t *number)
{
	for (size_t i = 0; enumeration && i < enumeration->count; i++) {
		if (span_is_in_any_case(name, enumeration->members[i].name)) {
			*number = enumeration->members[i].value;
			return true;
		}
	}
	return false;
}

bool enumerator_parse(const struct enumeration *enumeration, bool is_bit_set, struct span text,
		      int64_t *number)
{
	if (!is_bit_set)
		return find_member(enumeration, text, number);
	*number = 0;
	for (size_t at = 0; at <= text.length;) {
		const char *bar = memchr(text.start + at, '|', text.length - at);
		struct span part = {text.start + at,
				    (bar ? (size_t)(bar - text.start) : text.length) - at};
		int64_t bits;
		if (!find_member(enumeration, part, &bits) && !span_to_integer(part, &bits))
			return false;
		*number |= bits;
		at += part.length + 1;
	}
	return true;
}
