/* See "Mangling" in the Itanium C++ ABI. */
#include "common/base/cxx_name.h"

#include "common/base/prefix.h"
#include "common/base/span.h"

#include <string.h>

struct output {
	char *text;
	size_t length;
	size_t size;
};

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

/* Takes a length and that many characters. The result is empty if they are not all there. */
static struct span take_identifier(const char **at, const char *end)
{
	size_t length = 0;
	while (is_digit(**at) && length <= (size_t)(end - *at))
		length = length * 10 + (size_t)(*(*at)++ - '0');
	if (length > (size_t)(end - *at))
		length = 0;
	*at += length;
	return (struct span){*at - length, length};
}

static bool append(struct output *out, const char *prefix, struct span part)
{
	const char *separator = out->length ? "::" : "";
	if (part.length == 0 ||
	    out->length + strlen(separator) + strlen(prefix) + part.length >= out->size)
		return false;
	char *next = stpcpy(stpcpy(out->text + out->length, separator), prefix);
	memcpy(next, part.start, part.length);
	next[part.length] = '\0';
	out->length = (size_t)(next - out->text) + part.length;
	return true;
}

bool cxx_qualified_name(const char *symbol, char *name, size_t size)
{
	const char *at = symbol;
	if (!skip_prefix(&at, "_Z") || size == 0)
		return false;
	const char *end = at + strlen(at);
	name[0] = '\0';
	struct output out = {name, 0, size};
	bool is_nested = skip_prefix(&at, "N");
	at += is_nested ? strspn(at, "rVKRO") : 0;
	if (skip_prefix(&at, "St") && !append(&out, "", span_of("std")))
		return false;
	struct span last = {0};
	while (is_digit(*at)) {
		last = take_identifier(&at, end);
		if (!append(&out, "", last))
			return false;
		if (!is_nested)
			return true;
		while (skip_prefix(&at, "B")) /* an ABI tag */
			take_identifier(&at, end);
	}
	if (*at == 'C' || *at == 'D')
		return append(&out, *at == 'D' ? "~" : "", last);
	if (*at >= 'a' && *at <= 'z')
		return append(&out, "", span_of("operator"));
	return last.length > 0;
}
