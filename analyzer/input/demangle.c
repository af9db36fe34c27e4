#include "input/demangle.h"

#include "common/intern.h"
#include "common/prefix.h"

#include <stdlib.h>

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

const char *demangled(const char *text)
{
	char *readable = has_prefix(text, "_Z") ? __cxa_demangle(text, NULL, NULL, NULL) : NULL;
	text = readable ? intern_text(readable) : text;
	free(readable);
	return text;
}
